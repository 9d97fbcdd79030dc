"""Dense SIFT as the spatial pyramid code of Lazebnik, Schmid and Ponce (2006) defines it.

It differs from OpenCV's in four ways: a narrower blur; orientation bins that fall off as the ninth
power of a cosine; no Gaussian window over the patch; and no normalising of a patch of low contrast.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from claimbench_reference.bovw.pooling import ORIENTATIONS, BinWeights, Gradients, pool_bins
from claimbench_reference.bovw.sift import (
    BINS,
    SCALE,
    WIDTH,
    Located,
    grid_places,
    grid_points,
    to_bytes,
)

PATCH, STEP = 16, 8
SMOOTHING = cv2.getGaussianKernel(5, 1).ravel()


def paper_sift(image: NDArray[np.uint8]) -> Located:
    """Describe the 16 x 16 patches of a grey image, 8 pixels apart. Length 1 is scaled to 512."""
    places = grid_places(*image.shape, STEP, PATCH)
    if not len(places):
        return Located(np.empty((0, WIDTH), np.uint8), places)
    ys, xs = (grid_points(length, STEP, PATCH) for length in image.shape)
    raw = pool_bins(_gradients(image), _bin_weights(), ys, xs).reshape(-1, WIDTH)
    is_faint = np.vecdot(raw, raw)[:, None] <= 1
    unnormalised = cv2.convertScaleAbs(raw, alpha=SCALE)
    return Located(np.where(is_faint, unnormalised, to_bytes(raw)), places)


def _gradients(image: NDArray[np.uint8]) -> Gradients:
    slope = np.gradient(SMOOTHING)
    slope *= 2 / np.abs(slope).sum() / 255
    dx, dy = (
        cv2.sepFilter2D(image, cv2.CV_32F, across, down, borderType=cv2.BORDER_CONSTANT)
        for across, down in [(slope, SMOOTHING), (SMOOTHING, slope)]
    )
    angles = np.linspace(0, 2 * np.pi, ORIENTATIONS, endpoint=False, dtype=np.float32)
    along = np.maximum(np.cos(angles)[:, None, None] * dx + np.sin(angles)[:, None, None] * dy, 0)
    cosine = along / (np.hypot(dx, dy) + np.finfo(np.float32).tiny)
    planes = along * np.square(np.square(np.square(cosine)))
    return Gradients(np.zeros(image.shape, np.uint8), tuple(planes))


@cache
def _bin_weights() -> BinWeights:
    """Triangles across the patch, and a last column of zeros to centre them on a grid point."""
    in_bins = (np.arange(PATCH) + 0.5) * BINS / PATCH - 0.5
    triangles = np.maximum(1 - np.abs(in_bins - np.arange(BINS)[:, None]), 0)
    return BinWeights(np.pad(triangles, [(0, 0), (0, 1)]))
