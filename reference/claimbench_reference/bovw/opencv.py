"""Local features straight from OpenCV: the article's dense SIFT, and detected keypoints."""

import cv2
import numpy as np
from numpy.typing import NDArray

from claimbench_reference.bovw.sift import Located, grid_points


def opencv_sift(
    image: NDArray[np.uint8], step: int = 6, size: int = 16, angle: float = -1
) -> NDArray[np.float32]:
    """OpenCV's ``SIFT.compute`` on the article's grid: one row for each grid point.

    Parameters
    ----------
    image, step, size
        As for `dense_sift`.
    angle : float, default -1
        Of each keypoint, in degrees. The article leaves it at OpenCV's default.
    """
    ys, xs = (grid_points(length, step, size) for length in image.shape)
    keypoints = [cv2.KeyPoint(x, y, size, angle) for y in ys for x in xs]
    return np.asarray(cv2.SIFT.create().compute(image, keypoints)[1])


def detected_sift(image: NDArray[np.uint8]) -> Located:
    """SIFT at the keypoints that its own detector finds, with OpenCV's defaults."""
    return _detect(cv2.SIFT.create(), image)


def detected_orb(image: NDArray[np.uint8]) -> Located:
    """ORB with OpenCV's defaults, one bit a column, so that squared distance is Hamming's."""
    packed = _detect(cv2.ORB.create(), image)
    return Located(np.unpackbits(packed.values.astype(np.uint8), axis=1), packed.places)


def _detect(detector: cv2.Feature2D, image: NDArray[np.uint8]) -> Located:
    keypoints, descriptors = detector.detectAndCompute(image, None)
    if not keypoints:
        return Located(np.empty((0, detector.descriptorSize()), np.uint8), np.empty((0, 2), "f4"))
    places = np.array([keypoint.pt[::-1] for keypoint in keypoints]) / image.shape[:2]
    return Located(descriptors.astype(np.uint8), places.astype(np.float32))
