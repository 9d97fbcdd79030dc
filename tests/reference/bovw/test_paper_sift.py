import numpy as np
import pytest
from scipy.ndimage import correlate
from sklearn.preprocessing import normalize

from claimbench_reference.bovw import paper_sift


@pytest.mark.parametrize(("contrast", "is_faint"), [(1, False), (0.05, True)])
def test_paper_sift_follows_its_definition_on_one_patch(drawings, contrast, is_faint):
    image = (drawings[2][:64, :80] * contrast).astype(np.uint8)
    bell = np.exp(-(np.arange(-2, 3) ** 2) / 2)
    dy, dx = (
        correlate(image / 255, 2 * slope / np.abs(slope).sum(), mode="constant")[16:32, 24:40, None]
        for slope in np.gradient(np.outer(bell, bell))
    )
    cosines = np.cos(np.arctan2(dy, dx) - np.arange(8) * np.pi / 4)
    planes = np.hypot(dy, dx) * np.maximum(cosines, 0) ** 9
    weights = np.maximum(1 - np.abs(np.arange(16) - np.c_[[1.5, 5.5, 9.5, 13.5]]) / 4, 0)
    raw = np.einsum("iy,jx,yxo->ijo", weights, weights, planes).reshape(1, -1)
    assert (np.linalg.norm(raw) <= 1) == is_faint
    expected = raw if is_faint else normalize(np.minimum(normalize(raw), 0.2))
    np.testing.assert_allclose(paper_sift(image).values[2 * 8 + 3], 512 * expected[0], atol=1)
