"""Dense SIFT as two passes of weighted sums.

A SIFT descriptor is a 4 x 4 grid of 8-bin histograms of gradient orientation. OpenCV builds each
one pixel by pixel, so a pixel under 400 overlapping windows is visited 400 times.

Usage
-----
>>> image = np.random.default_rng(0).integers(0, 256, (64, 64), dtype=np.uint8)
>>> dense_sift(image).shape
(64, 128)

Why it is fast
--------------
Split the gradient once into 8 orientation planes ``P[y, x, o]``. For an upright keypoint, the
weight of a pixel in spatial bin ``(i, j)`` is a Gaussian window times a triangle on each axis,
which factors as ``w[i, dy] * w[j, dx]``. So::

    D[gy, gx, i, j, o] = sum over dx of w[j, dx] * sum over dy of w[i, dy] * P[gy + dy, gx + dx, o]

is one banded matrix applied across the image, and another down it: see `pooling`. The constants are
OpenCV's, and the result is within one grey level of ``SIFT.compute`` at keypoint angle 0.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import cv2
import numba
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from claimbench_reference.bovw.pooling import ORIENTATIONS, BinWeights, Gradients, pool_bins
from claimbench_reference.bovw.quantised import Floats
from claimbench_reference.images import ImageSource, as_seen
from claimbench_reference.parallel import keep_freed_memory, thread_map

BINS = 4
WIDTH = BINS * BINS * ORIENTATIONS
BLUR = float(np.sqrt(1.6**2 - 0.5**2))  # up to SIFT's base scale, from a camera's assumed 0.5
BIN_WIDTH_PER_SIZE = 1.5
CLIP = 0.2
SCALE = 512
LEAST_LENGTH = np.finfo(np.float32).eps
COLUMNS_AT_ONCE = 44  # of the grid: few, so that the sums stay in cache, and not a power of two


def grid_points(length: int, step: int = 6, size: int = 16) -> range:
    """Keypoint coordinates along an axis of ``length`` pixels, as the article places them.

    >>> list(grid_points(32, step=6, size=16))
    [8, 14, 20]
    """
    return range(size // 2, length - size + size // 2, step)


def dense_sift(
    image: NDArray[np.uint8],
    step: int = 6,
    size: int = 16,
    window: int | None = None,
    blur: float = BLUR,
) -> NDArray[np.uint8]:
    """Describe a grey image at every grid point.

    Parameters
    ----------
    image : uint8 array of shape (height, width)
    step : int, default 6
        The pixels between grid points.
    size : int, default 16
        OpenCV's keypoint size. The grid keeps half of it from the border, and the 4 x 4 bins span
        six times it.
    window : int, optional
        The span of the bins in pixels, in place of ``6 * size``. The grid stays where it is.
    blur : float, default 1.52
        The standard deviation, in pixels, of the Gaussian that smooths the image first.

    Returns
    -------
    uint8 array of shape (grid points, 128)
        In reading order. Each row has a length of about 512, or is zero where the image is flat.
    """
    if image.ndim != 2 or image.dtype != np.uint8:
        raise ValueError(
            f"dense_sift takes a grey uint8 image, not {image.dtype} of shape {image.shape}."
        )
    if step < 1 or size < 1 or blur <= 0:
        raise ValueError(f"step, size and blur must be positive, not {step}, {size} and {blur}.")
    if window is not None and window < BINS:
        raise ValueError(f"A window holds {BINS} bins, so it cannot be {window} pixels wide.")
    ys, xs = (grid_points(length, step, size) for length in image.shape)
    if not (ys and xs):
        return np.empty((0, WIDTH), np.uint8)

    weights = _bin_weights(window / BINS if window else BIN_WIDTH_PER_SIZE * size)
    keep_freed_memory()
    gradients = _gradients(image, blur)
    descriptors = np.empty((len(ys), len(xs), WIDTH), np.uint8)
    for left in range(0, len(xs), COLUMNS_AT_ONCE):
        columns = slice(left, left + COLUMNS_AT_ONCE)
        descriptors[:, columns] = to_bytes(pool_bins(gradients, weights, ys, xs[columns]))
    return descriptors.reshape(-1, WIDTH)


def _gradients(image: NDArray[np.uint8], blur: float) -> Gradients:
    """Share each pixel's gradient magnitude between its two nearest orientations."""
    smooth = np.asarray(cv2.GaussianBlur(image.astype(np.float32), (0, 0), blur), np.float32)
    polar = cv2.cartToPolar(*_differences(smooth), angleInDegrees=True)
    magnitude, angle = (np.asarray(part, np.float32) for part in polar)
    lower, lower_share, upper_share = _split_between_orientations(magnitude, angle)
    return Gradients(lower, (lower_share, upper_share))


@numba.njit(nogil=True, cache=True)
def _differences(smooth: Floats) -> tuple[Floats, Floats]:
    """Rightwards and upwards. As in OpenCV, the border has no gradient."""
    dx, dy = np.zeros_like(smooth), np.zeros_like(smooth)
    for y in range(len(smooth) - 2):
        for x in range(smooth.shape[1] - 2):
            dx[y + 1, x + 1] = smooth[y + 1, x + 2] - smooth[y + 1, x]
            dy[y + 1, x + 1] = smooth[y, x + 1] - smooth[y + 2, x + 1]
    return dx, dy


@numba.njit(nogil=True, cache=True)
def _split_between_orientations(
    magnitude: Floats, degrees: Floats
) -> tuple[NDArray[np.uint8], Floats, Floats]:
    lower = np.empty(degrees.shape, np.uint8)
    lower_share, upper_share = np.empty_like(magnitude), np.empty_like(magnitude)
    for y in range(len(degrees)):
        for x in range(degrees.shape[1]):
            position = degrees[y, x] * np.float32(ORIENTATIONS / 360)
            whole = np.int32(position)
            upper = magnitude[y, x] * (position - np.float32(whole))
            lower[y, x], lower_share[y, x], upper_share[y, x] = (
                whole,
                magnitude[y, x] - upper,
                upper,
            )
    return lower, lower_share, upper_share


@cache
def _bin_weights(bin_width: float) -> BinWeights:
    """The weight of each pixel offset in each of the 4 bins of one axis."""
    reach = int(bin_width * (BINS + 1) / 2)
    offset = np.arange(-reach, reach + 1) / bin_width
    centres = np.arange(BINS) - (BINS - 1) / 2
    triangles = np.maximum(1 - np.abs(offset - centres[:, None]), 0)
    window = np.exp(-(offset**2) / (2 * (BINS / 2) ** 2))
    return BinWeights(triangles * window)


@numba.njit(nogil=True, cache=True, fastmath=True)
def to_bytes(histograms: Floats) -> NDArray[np.uint8]:
    """Clip strong gradients, rescale to length 512 and round, for each grid point."""
    rows = histograms.reshape(-1, WIDTH)
    descriptors = np.empty(rows.shape, np.uint8)
    for row in range(len(rows)):
        squares = clipped_squares = np.float32(0)
        for column in range(rows.shape[1]):
            squares += rows[row, column] ** 2
        limit = np.float32(CLIP) * np.sqrt(squares)
        for column in range(rows.shape[1]):
            clipped_squares += min(rows[row, column], limit) ** 2
        scale = np.float32(SCALE) / max(np.sqrt(clipped_squares), LEAST_LENGTH)
        for column in range(rows.shape[1]):
            value = np.rint(min(rows[row, column], limit) * scale)
            descriptors[row, column] = np.int32(min(value, np.float32(255)))
    return descriptors.reshape(histograms.shape)


@dataclass(frozen=True)
class Located:
    """One value (a descriptor, or a word) for each keypoint of an image."""

    values: NDArray[np.generic]
    places: NDArray[np.float32]
    """Each keypoint's (y, x), as a share of the image's height and width."""
    vocabulary_size: int | None = None
    """For words from a `Codebook`, its ``k``."""

    def at_most(self, count: int, seed: int | None) -> "Located":
        """A random sample of ``count`` keypoints, or all if there are no more."""
        if len(self.values) <= count:
            return self
        kept = np.sort(np.random.default_rng(seed).choice(len(self.values), count, replace=False))
        return Located(self.values[kept], self.places[kept], self.vocabulary_size)


@cache
def grid_places(height: int, width: int, step: int, size: int) -> NDArray[np.float32]:
    """The ``places`` of a dense grid, shared by all images of one shape."""
    ys, xs = (np.divide(grid_points(length, step, size), length) for length in (height, width))
    places = np.stack(np.meshgrid(ys, xs, indexing="ij"), axis=-1, dtype=np.float32)
    places.flags.writeable = False
    return places.reshape(-1, 2)


class DenseSift(TransformerMixin, BaseEstimator):
    """Turn images into SIFT descriptors on a grid, kept as bytes.

    An image is a path, a Pillow image, or a grey, RGB or RGBA array. Sizes may differ.

    Parameters
    ----------
    step, size, window, blur
        As for `dense_sift`.
    max_descriptors : int or None, default 6000
        An image with more grid points keeps a random sample of so many.
    random_state : int, default 0
        Seeds that sample.

    Examples
    --------
    >>> (described,) = DenseSift().transform([Image.new("RGB", (64, 40))])
    >>> described.values.shape, described.places.shape
    ((32, 128), (32, 2))
    """

    def __init__(
        self,
        step: int = 6,
        size: int = 16,
        max_descriptors: int | None = 6000,
        random_state: int = 0,
        window: int | None = None,
        blur: float = BLUR,
    ) -> None:
        self.step = step
        self.size = size
        self.max_descriptors = max_descriptors
        self.random_state = random_state
        self.window = window
        self.blur = blur

    def fit(self, images: Iterable[ImageSource], y: object = None) -> Self:
        return self

    def transform(self, images: Iterable[ImageSource]) -> list[Located]:
        """The descriptors of each image. Paths are read one at a time, as they are needed."""
        if isinstance(images, str | Path | Image.Image):
            raise TypeError("Give a list of images, even for one: [image].")
        return thread_map(self._describe, images)

    def _describe(self, source: ImageSource) -> Located:
        image = _grey(source)
        if min(image.shape) <= self.size:
            name = source if isinstance(source, str | Path) else "An image"
            raise ValueError(
                f"{name} of shape {image.shape} is too small for a keypoint of {self.size} pixels. "
                "Enlarge it, or check that you gave a list of images and not one array."
            )
        descriptors = dense_sift(image, self.step, self.size, self.window, self.blur)
        described = Located(descriptors, grid_places(*image.shape, self.step, self.size))
        if self.max_descriptors is not None:
            described = described.at_most(self.max_descriptors, self.random_state)
        described.values.flags.writeable = False  # so that callers can share them without a copy
        return described

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def _grey(source: ImageSource) -> NDArray[np.uint8]:
    if isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype == np.uint8:
        return source
    return np.asarray(as_seen(source).convert("L"))
