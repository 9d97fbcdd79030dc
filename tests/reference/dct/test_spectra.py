import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from claimbench import checks
from claimbench_reference.dct import (
    dct2,
    idct2,
    low_pass,
    normalise,
    render,
    spectra,
)
from claimbench_reference.dct.other_spectra import gabor_spectra, wavelet_spectra

images = arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.floats(0, 1))


@given(images)
def test_orthonormal_dct_keeps_energy(image):
    checks.check_keeps_energy(dct2, image)


@given(images)
def test_the_dct_inverts_and_is_linear(image):
    checks.check_inverts(dct2, idct2, image)
    checks.check_linear(dct2, image, image[::-1] ** 2)


@given(images)
def test_the_dct_is_the_textbook_cosine_matrix_on_each_axis(image):
    def cosines(n):
        k, i = np.ogrid[:n, :n]
        return np.sqrt((2 - (k == 0)) / n) * np.cos(np.pi * k * (2 * i + 1) / (2 * n))

    checks.check_close(dct2(image), cosines(image.shape[0]) @ image @ cosines(image.shape[1]).T)


@given(st.integers(0, 1000), st.sampled_from([0.25, 0.5, 1.0]), st.sampled_from([1, 70]))
def test_fast_spectra_equal_the_plain_steps(seed, keep, count):
    batch = np.random.default_rng(seed).integers(256, size=(count, 16, 24), dtype=np.uint8)
    checks.check_close(
        spectra(batch, keep), normalise(low_pass(dct2(batch / 255), keep)), atol=1e-4
    )


@pytest.mark.parametrize("transform", [spectra, wavelet_spectra, gabor_spectra])
def test_a_blank_image_has_a_finite_spectrum(transform):
    checks.check_finite(transform(render(["", " "])))


def test_gabor_energy_finds_the_direction_of_stripes():
    stripes = np.tile(np.where(np.arange(128) % 5 < 2, 255, 0).astype(np.uint8), (128, 1))
    by_angle = (
        gabor_spectra(np.stack([stripes, stripes.T])).reshape(2, 2, 16, 2, 16).mean(axis=(2, 4))
    )
    assert by_angle.reshape(2, 4).argmax(axis=1).tolist() == [0, 2]
