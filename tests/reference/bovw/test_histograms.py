import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimbench import checks
from claimbench_reference.bovw import Histograms, Located

rngs = st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def images_of_words(draw):
    rng, count = draw(rngs), draw(st.integers(1, 200))
    return Located(rng.integers(7, size=count).astype(np.uint8), rng.random((count, 2), np.float32))


@given(images_of_words(), st.integers(1, 4))
def test_histograms_have_unit_mass(image, levels):
    checks.check_row_sums(Histograms(7, levels).transform([image]))


@given(images_of_words())
def test_pyramid_levels_agree(image):
    whole, halves, quarters = np.split(Histograms(7, 3).transform([image]).reshape(21, 7), [1, 5])
    checks.check_close(4 * whole, Histograms(7).transform([image]))
    checks.check_close(halves.sum(axis=0), whole[0])
    checks.check_close(quarters.reshape(2, 2, 2, 2, 7).sum(axis=(1, 3)).reshape(4, 7), 2 * halves)


def test_the_width_is_the_codebooks_even_if_its_last_words_never_occur():
    words, places = np.array([0, 1]), np.zeros((2, 2), np.float32)
    assert Histograms().transform([Located(words, places, 5)]).shape == (1, 5)
    with pytest.raises(ValueError, match="needs its own k"):
        Histograms().transform([Located(words, places)])
