import numpy as np
import pytest
from scipy.ndimage import correlate
from sklearn.preprocessing import normalize

from claimbench_reference.bovw import paper_sift


def define_patch(image, top, left, blur=0.8, border="constant"):
    """One patch's descriptor before it is normalised, computed the slow way."""
    bell = np.exp(-(np.arange(-2, 3) ** 2) / (2 * blur**2))
    patch = np.s_[top : top + 16, left : left + 16, None]
    dy, dx = (
        correlate(image / 255, 2 * slope / np.abs(slope).sum(), mode=border)[patch]
        for slope in np.gradient(np.outer(bell, bell))
    )
    cosines = np.cos(np.arctan2(dy, dx) - np.arange(8) * np.pi / 4)
    planes = np.hypot(dy, dx) * np.maximum(cosines, 0) ** 9
    weights = np.maximum(1 - np.abs(np.arange(16) - np.c_[[1.5, 5.5, 9.5, 13.5]]) / 4, 0)
    return np.einsum("iy,jx,yxo->ijo", weights, weights, planes).ravel()


def normalised(raw):
    return normalize(np.minimum(normalize(raw), 0.2))


@pytest.mark.parametrize("contrast", [1, 0.05])
def test_every_patch_of_the_centred_grid_follows_the_definition(drawings, contrast):
    image = (drawings[2][:64, :85] * contrast).astype(np.uint8)
    corners = [(top, left) for top in range(0, 49, 8) for left in range(2, 67, 8)]
    raw = np.array([define_patch(image, *corner) for corner in corners])
    is_faint = np.linalg.norm(raw, axis=1, keepdims=True) <= 1
    assert is_faint.all() == (contrast < 1)
    expected = np.minimum(512 * np.where(is_faint, raw, normalised(raw)), 255)
    described = paper_sift(image)
    np.testing.assert_allclose(described.values, expected, atol=1)
    np.testing.assert_allclose(described.places * image.shape, np.add(corners, 8), atol=1e-4)


def test_the_blur_grid_faint_patches_and_border_can_be_changed():
    image = np.random.default_rng(0).integers(4, size=(32, 37), dtype=np.uint8)
    raw = [define_patch(image, top, left, 1, "reflect") for top in (0, 8) for left in (0, 8, 16)]
    described = paper_sift(image, blur=1, centred=False, faint_length=0, mirrored=True)
    np.testing.assert_allclose(described.values, 512 * normalised(raw), atol=1)


def test_an_image_smaller_than_a_patch_has_no_descriptors():
    described = paper_sift(np.zeros((15, 40), np.uint8))
    assert (described.values.shape, described.places.shape) == ((0, 128), (0, 2))


@pytest.mark.parametrize(
    ("image", "blur", "message"),
    [(np.zeros((20, 20)), 1, "grey uint8"), (np.zeros((20, 20), np.uint8), 0, "positive")],
)
def test_bad_input_is_refused(image, blur, message):
    with pytest.raises(ValueError, match=message):
        paper_sift(image, blur)
