"""Finding the nearest centres, in 8-bit arithmetic.

Usage
-----
>>> points = Quantised.exact(np.uint8([[0, 0], [0, 1], [9, 9]]))
>>> Search(np.float32([[8, 8], [1, 1]])).nearest(points).tolist()
[1, 1, 0]

Why it is fast
--------------
The centre nearest to ``x`` has the best score ``x . c - |c|^2 / 2``. Points are bytes already, and
each centre is rounded to bytes too. With AVX-512 VNNI, `vnni` multiplies them and keeps the best
score in one pass. Elsewhere BLAS multiplies the same integers as floats, which is exact up to 512
columns, and the other steps are the same operations in the same order. So the answers are the same.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from claimbench_reference.bovw import vnni
from claimbench_reference.bovw.quantised import Floats, Quantised

Labels = NDArray[np.int32]

SCORES_AT_ONCE = 1 << 18  # so that they stay in cache


class Search:
    """Finds the centres nearest to points.

    Parameters
    ----------
    centres : float32 array of shape (centres, width)
    """

    def __init__(self, centres: Floats) -> None:
        rounded = Quantised.rounded(centres)
        self._codes = (rounded.codes - np.uint8(rounded.zero_point)).view(np.int8)
        self._scales, self._half_squares = rounded.scales, rounded.squared_lengths() / np.float32(2)
        self._packed = None
        if vnni.is_available():
            self._packed = vnni.PackedCentres(self._codes, self._scales, self._half_squares)

    def nearest(self, points: Quantised) -> Labels:
        """The index of the centre nearest to each point. A tie goes to the first."""
        return self.best(points)[0]

    def best(self, points: Quantised) -> tuple[Labels, Floats]:
        """`nearest`, and its score. The squared distance is ``|x|^2 - 2 * score``."""
        self._require_width(points)
        if self._packed is not None:
            return self._packed.best(points.codes, points.scales, points.zero_point)
        labels, scores = self._top(points, 1)
        return labels[:, 0].copy(), scores[:, 0]

    def several_nearest(self, points: Quantised, count: int) -> tuple[Labels, Floats]:
        """The ``count`` nearest centres of each point, nearest first, and their distances."""
        self._require_width(points)
        labels, scores = self._top(points, count)
        return labels, np.sqrt(np.maximum(points.squared_lengths()[:, None] - 2 * scores, 0))

    def _top(self, points: Quantised, count: int) -> tuple[Labels, Floats]:
        labels = np.empty((len(points), count), np.int32)
        best = np.empty((len(points), count), np.float32)
        for rows, scores in self._score_blocks(points):
            each = np.arange(len(scores))
            for rank in range(count):  # for a few, repeated argmax beats a partial sort
                labels[rows, rank] = winners = scores.argmax(axis=1)
                best[rows, rank] = scores[each, winners]
                scores[each, winners] = -np.inf
        return labels, best

    def _score_blocks(self, points: Quantised) -> Iterator[tuple[slice, Floats]]:
        height = max(SCORES_AT_ONCE // len(self._codes), 1)
        for start in range(0, len(points), height):
            rows = slice(start, start + height)
            codes = np.subtract(points.codes[rows], points.zero_point, dtype=np.float32)
            scores = codes @ self._float_codes
            scores *= points.scales[rows, None]
            scores *= self._scales
            scores -= self._half_squares
            yield rows, scores

    @cached_property
    def _float_codes(self) -> Floats:
        return self._codes.T.astype(np.float32, order="C")

    def _require_width(self, points: Quantised) -> None:
        found, expected = points.codes.shape[1], self._codes.shape[1]
        if found != expected:
            raise ValueError(f"The descriptors are {found} wide, but the centres are {expected}.")
