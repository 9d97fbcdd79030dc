"""Word histograms, over the whole image or a spatial pyramid."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from claimbench_reference.bovw.sift import Located


def level_weights(levels: int) -> list[float]:
    """The weights of Lazebnik, Schmid and Ponce (2006), coarsest level first.

    >>> level_weights(3)
    [0.25, 0.25, 0.5]
    """
    return [2.0 ** (max(level, 1) - levels) if levels > 1 else 1.0 for level in range(levels)]


def regions(image: Located, side: int) -> NDArray[np.intp]:
    """Which region of a ``side`` x ``side`` grid holds each keypoint, in reading order."""
    row, column = (image.places * side).astype(np.intp).T
    return np.asarray(row * side + column)


class Histograms(TransformerMixin, BaseEstimator):
    """Count each image's words in 1x1, 2x2, 4x4, ... regions.

    Counts are divided by the image's total and weighted by level, so every row sums to 1. Columns
    run by level, then region, then word.

    Parameters
    ----------
    k : int, optional
        The number of words. By default it is that of the `Codebook` that made them.
    levels : int, default 1
        1 is the plain bag of words, and 3 the usual spatial pyramid.
    per_region : bool, default False
        Divide each region's counts by its own total instead.

    Examples
    --------
    >>> image = Located(np.array([0, 0, 0, 1]), np.zeros((4, 2), np.float32))
    >>> Histograms(k=3).transform([image]).tolist()
    [[0.75, 0.25, 0.0]]
    """

    def __init__(self, k: int | None = None, levels: int = 1, per_region: bool = False) -> None:
        self.k = k
        self.levels = levels
        self.per_region = per_region

    def fit(self, images: Sequence[Located], y: object = None) -> Self:
        return self

    def transform(self, images: Sequence[Located]) -> NDArray[np.float64]:
        """One row for each image's words."""
        k = self.k or (images[0].vocabulary_size if images else 1)
        if k is None:
            raise ValueError("These words are not from a Codebook, so Histograms needs its own k.")
        width = k * sum(4**level for level in range(self.levels))
        rows = (self._pyramid(image, k) for image in images)
        return np.fromiter(rows, (np.float64, (width,)), len(images))

    def _pyramid(self, image: Located, k: int) -> NDArray[np.float64]:
        words = image.values.astype(np.intp)
        if words.max(initial=0) >= k:
            raise ValueError(f"Word {words.max()} is outside a vocabulary of k={k}.")
        parts = []
        for level, weight in enumerate(level_weights(self.levels)):
            side = 2**level
            bins = regions(image, side) * k + words if level else words
            counts = np.bincount(bins, minlength=side * side * k).reshape(-1, k)
            total = counts.sum(axis=1, keepdims=True) if self.per_region else len(words)
            parts.append(counts * (weight / np.maximum(total, 1)))
        return np.concatenate(parts, axis=None)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
