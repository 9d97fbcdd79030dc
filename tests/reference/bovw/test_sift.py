import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from claimbench import checks
from claimbench_reference.bovw import DenseSift, dense_sift, opencv_sift, unit_rows

rngs = st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def images(draw):
    height, width = draw(st.integers(24, 90)), draw(st.integers(24, 90))
    block = draw(st.sampled_from([1, 3, 8]))
    coarse = draw(rngs).integers(256, size=(90, 90), dtype=np.uint8)
    return coarse.repeat(block, axis=0).repeat(block, axis=1)[:height, :width]


@given(images(), st.integers(3, 12), st.sampled_from([5, 8, 16]))
def test_dense_sift_matches_opencv(image, step, size):
    expected = opencv_sift(image, step, size, angle=0)
    checks.check_close(dense_sift(image, step, size), expected, rtol=0, atol=1)


def test_an_image_wider_than_one_strip_matches_opencv():
    image = np.random.default_rng(0).integers(256, size=(30, 600), dtype=np.uint8)
    for turned in (image, image.T.copy()):
        checks.check_close(dense_sift(turned), opencv_sift(turned, angle=0), rtol=0, atol=1)


def test_dense_sift_is_close_to_the_articles_turned_keypoints(scenes):
    image = scenes.x_test[0]
    assert np.vecdot(unit_rows(dense_sift(image)), unit_rows(opencv_sift(image))).min() > 0.995


@given(images())
def test_descriptors_are_128_wide_and_512_long(image):
    descriptors = dense_sift(image)
    rows, columns = (len(range(0, length - 16, 6)) for length in image.shape)
    assert descriptors.shape == (rows * columns, 128)
    checks.check_row_norms(descriptors, 512, rtol=0.01)


def test_blank_tiny_and_colour_images():
    assert not unit_rows(dense_sift(np.zeros((40, 40), np.uint8))).any()
    assert dense_sift(np.zeros((16, 40), np.uint8)).shape == (0, 128)
    with pytest.raises(ValueError, match="grey uint8"):
        dense_sift(np.zeros((40, 40, 3), np.uint8))


def test_capped_descriptors_keep_their_places(scenes):
    whole, capped = (
        DenseSift(max_descriptors=n).transform(scenes.x_test[:1])[0] for n in (6000, 50)
    )
    rows = cdist(capped.places, whole.places).argmin(axis=1)
    assert len(set(rows)) == 50
    assert np.array_equal(capped.values, whole.values[rows])


def test_a_window_of_16_is_opencvs_keypoint_of_a_sixth_that_size(drawings):
    grid = range(8, 152, 20)
    keypoints = [cv2.KeyPoint(x, y, 16 / 6, 0) for y in grid for x in grid]
    expected = cv2.SIFT.create().compute(drawings[0], keypoints)[1]
    np.testing.assert_allclose(dense_sift(drawings[0], step=20, window=16), expected, atol=1)


def test_blur_is_opencvs_base_scale_less_the_cameras(drawings):
    keypoint = cv2.KeyPoint(8, 8, 16, 0)
    expected = cv2.SIFT.create(sigma=np.hypot(0.5, 0.5)).compute(drawings[0], [keypoint])[1]
    np.testing.assert_allclose(dense_sift(drawings[0], step=200, blur=0.5), expected, atol=1)


def test_a_window_too_small_for_its_bins_is_refused():
    with pytest.raises(ValueError, match="2 pixels wide"):
        dense_sift(np.zeros((40, 40), np.uint8), window=2)
