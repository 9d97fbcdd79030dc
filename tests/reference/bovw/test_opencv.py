import numpy as np
import pytest

from claimbench_reference.bovw import (
    detected_orb,
    detected_sift,
)


@pytest.mark.parametrize(("detect", "width"), [(detected_sift, 128), (detected_orb, 256)])
def test_detectors_place_keypoints_by_row_then_column(detect, width):
    image = np.zeros((200, 400), np.uint8)
    assert detect(image).values.shape == (0, width)
    image[50:70, 290:310] = 255
    found = detect(image)
    assert found.values.shape[1] == width
    np.testing.assert_allclose(found.places.mean(axis=0), [0.3, 0.75], atol=0.05)
