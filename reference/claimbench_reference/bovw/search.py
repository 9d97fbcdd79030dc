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

from functools import cached_property

import numba
import numpy as np
from numpy.typing import NDArray

from claimbench_reference.bovw import vnni
from claimbench_reference.bovw.quantised import Floats, Quantised

Labels = NDArray[np.int32]

PRODUCTS_AT_ONCE = 1 << 18  # so that they stay in cache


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
        return labels[0], scores[0]

    def several_nearest(self, points: Quantised, count: int) -> tuple[Labels, Floats]:
        """The ``count`` nearest centres of each point, nearest first, and their distances."""
        self._require_width(points)
        labels, scores = self._top(points, count)
        return labels.T, np.sqrt(np.maximum(points.squared_lengths() - 2 * scores, 0)).T

    def _top(self, points: Quantised, count: int) -> tuple[Labels, Floats]:
        """[rank, point]: the ``count`` best centres and their scores, by way of BLAS."""
        labels = np.empty((count, len(points)), np.int32)
        scores = np.empty((count, len(points)), np.float32)
        size = max(PRODUCTS_AT_ONCE // len(self._codes), 1)
        for start in range(0, len(points), size):
            block = slice(start, start + size)
            codes = points.codes[block].astype(np.float32)
            if points.zero_point:
                codes -= points.zero_point
            products = self._float_codes @ codes.T
            for rank in range(count):  # for a few, repeated passes beat a partial sort
                labels[rank, block], scores[rank, block] = _take_best(
                    products, points.scales[block], self._scales, self._half_squares
                )
        return labels, scores

    @cached_property
    def _float_codes(self) -> Floats:
        return self._codes.astype(np.float32)

    def _require_width(self, points: Quantised) -> None:
        found, expected = points.codes.shape[1], self._codes.shape[1]
        if found != expected:
            raise ValueError(f"The descriptors are {found} wide, but the centres are {expected}.")


@numba.njit(nogil=True, cache=True)
def _take_best(
    products: Floats, point_scales: Floats, centre_scales: Floats, half_squares: Floats
) -> tuple[Labels, Floats]:
    """Each point's best centre and score. That product, at [centre, point], is then struck out."""
    count = products.shape[1]
    labels, best = np.zeros(count, np.int32), np.full(count, -np.inf, np.float32)
    for centre in range(len(products)):
        scale, half_square = centre_scales[centre], half_squares[centre]
        for point in range(count):
            score = products[centre, point] * point_scales[point] * scale - half_square
            label, so_far = labels[point], best[point]
            labels[point] = np.int32(centre) if score > so_far else label
            best[point] = score if score > so_far else so_far
    for point in range(count):
        products[labels[point], point] = -np.inf
    return labels, best
