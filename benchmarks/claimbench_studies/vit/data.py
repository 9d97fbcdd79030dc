"""The study's images: CIFAR-10, and drawn shapes that a report is free to show."""

import numpy as np
from numpy.typing import NDArray

from claimbench import DataSource, Split
from claimbench_studies.data.cifar import SIDE, load_cifar

SHAPES = ("disc", "cross", "bar", "post")
RADIUS = 7


def cifar10(seed: int, profile: str, source: DataSource) -> Split:
    """CIFAR-10 or the user's own images, as [images, 3, 32, 32] bytes."""
    return load_cifar(seed, profile, source)


def draw_shapes(
    count: int, rng: np.random.Generator
) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.bool_]]:
    """A bright shape at a random place on dark noise, for each of ``count`` images.

    Returns
    -------
    images : array, [count, 3, 32, 32]
    labels : array, [count]
        Indices into `SHAPES`, which take turns.
    masks : array, [count, 32, 32]
        True on the shape.
    """
    labels = np.arange(count) % len(SHAPES)
    centre_row, centre_column = rng.integers(RADIUS, SIDE - RADIUS, (2, count, 1, 1))
    down = np.abs(np.arange(SIDE)[:, None] - centre_row)
    across = np.abs(np.arange(SIDE) - centre_column)
    bar, post = (down <= 1) & (across <= RADIUS), (across <= 1) & (down <= RADIUS)
    masks = np.choose(
        labels[:, None, None], [np.hypot(down, across) < RADIUS, bar | post, bar, post]
    )
    colours = rng.integers(150, 256, (count, 3, 1, 1), np.uint8)
    noise = rng.integers(0, 100, (count, 3, SIDE, SIDE), np.uint8)
    return np.where(masks[:, None], colours, noise), labels, masks
