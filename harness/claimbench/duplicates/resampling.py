"""Cut windows out of stacks of square images, by two matrix products each.

Coordinates run from -0.5 to 0.5 across an image, and come in (down, across) pairs. A window is a
centre and a size; a negative size mirrors it.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Pixels = NDArray[np.uint8]
Rows = NDArray[np.intp]

STEPS = 2048  # of position across an image, in the table of weights
SOFTNESS = 0.6  # in output pixels: the least blur that looks the same at any sub-pixel shift


def grid(side: int) -> Floats:
    """The coordinates of pixel centres along a ``side`` of so many pixels."""
    return ((np.arange(side) + 0.5) / side - 0.5).astype(np.float32)


def cut(
    images: Floats,
    side: int,
    centre: ArrayLike = (0, 0),
    size: ArrayLike = (1, 1),
    softness: float = SOFTNESS,
) -> Floats:
    """Resample a window of each image.

    Parameters
    ----------
    images
        A stack of square images.
    side
        The side of each result, in pixels.
    centre, size
        One window for all images, or one for each.
    softness
        The deviation of the Gaussian that each sample averages over, in the result's pixels.
    """
    positions = np.asarray(centre)[..., None] + np.asarray(size)[..., None] * grid(side)
    steps = ((positions + 0.5) * STEPS).astype(np.intp)
    table = _weights(images.shape[-1], softness / side)
    down, across = (table.take(steps[..., axis, :], axis=0, mode="clip") for axis in (0, 1))
    return np.asarray(down @ images @ np.ascontiguousarray(across.mT))


def blur(images: Floats, pixels: float) -> Floats:
    """Blur ``images`` by a Gaussian with a deviation of so many ``pixels``."""
    return cut(images, images.shape[-1], softness=pixels)


@cache
def _weights(side: int, deviation: float) -> Floats:
    distances = np.abs(grid(STEPS)[:, None] - grid(side)) / deviation
    # Tails are cut to zero, as denormal numbers would slow every product.
    weights = np.where(distances < 4, np.exp(-0.5 * distances**2), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
