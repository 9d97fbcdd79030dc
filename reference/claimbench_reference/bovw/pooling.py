"""Weighted sums of gradients about every point of a grid, first across the image and then down.

Along one axis, each pair of a grid point and a spatial bin is a row of weights that is zero outside
a short band. Sorted by where the band lies, neighbouring rows cover nearly the same pixels, so a
few at a time make a small dense block.

Across the image, a pixel adds to only a few of the 8 orientations. A compiled loop adds it to just
those, for a whole block of rows with each instruction. Down the image the sums are dense, and BLAS
multiplies them by each block.
"""

from dataclasses import dataclass
from functools import lru_cache

import numba
import numpy as np
from numpy.typing import NDArray

from claimbench_reference.bovw.quantised import Floats
from claimbench_reference.bovw.simd import LANES, add_scaled_vector, aligned_zeros

ORIENTATIONS = 8
BLOCK_ROWS_DOWN = 8
IMAGE_ROWS_AT_ONCE = 8  # the sums of different rows need not wait for each other
SMALL_PRODUCT = 1_000_000  # multiply-adds, up to which OpenBLAS does not repack its operands


@dataclass(frozen=True, eq=False)
class BinWeights:
    """The spatial bins of one axis."""

    weights: NDArray[np.floating]
    """[bin, offset]: the weight of each pixel in each bin. The middle offset is the grid point."""


@dataclass(frozen=True)
class Gradients:
    """Each pixel adds ``amounts[n][y, x]`` to orientation ``first[y, x] + n``, round the circle."""

    first: NDArray[np.uint8]
    amounts: tuple[Floats, ...]


def pool_bins(gradients: Gradients, bins: BinWeights, ys: range, xs: range) -> Floats:
    """The histograms about each grid point: [grid y, grid x, (bin y, bin x, orientation)]."""
    height, width = gradients.first.shape
    across = _banded(bins, xs, width, LANES)
    down = _banded(bins, ys, height, BLOCK_ROWS_DOWN)
    sums = aligned_zeros((height, len(across.blocks) * ORIENTATIONS * LANES), np.float32)
    _add_across(sums, gradients.first, gradients.amounts, across.bands, across.blocks)
    histograms: Floats = _gather(down.times(sums), down.rows, across.rows)
    return histograms


@dataclass(frozen=True)
class _Banded:
    """A matrix with a row for each pair of a grid point and a bin, and a column for each pixel."""

    bands: NDArray[np.intp]
    """[block, 2]: the start and the end of the pixels where each block of rows is not zero."""
    blocks: Floats
    """[block, pixel in its band, row in the block]."""
    rows: NDArray[np.intp]
    """[point, bin]: the row that each pair was sorted to."""

    def times(self, matrix: Floats) -> Floats:
        count, _, block_rows = self.blocks.shape
        product = np.empty((count, block_rows, matrix.shape[1]), np.float32)
        for (start, end), padded, out in zip(
            self.bands.tolist(), self.blocks, product, strict=True
        ):
            block = padded[: end - start].T
            strip = 64 * max(SMALL_PRODUCT // (64 * block.size + 1), 1)
            for left in range(0, matrix.shape[1], strip):
                columns = slice(left, left + strip)
                np.matmul(block, matrix[start:end, columns], out=out[:, columns])
        return product.reshape(count * block_rows, -1)


@lru_cache(maxsize=1024)
def _banded(bins: BinWeights, points: range, length: int, block_rows: int) -> _Banded:
    count, span = bins.weights.shape
    corners = np.array(points) - span // 2
    order = np.argsort(corners[:, None] + bins.weights.argmax(axis=1), axis=None, kind="stable")
    bands, trimmed = [], []
    for first in range(0, len(order), block_rows):
        point, bin_ = np.divmod(order[first : first + block_rows, None], count)
        offsets = np.arange(length) - corners[point]
        inside = (offsets >= 0) & (offsets < span)
        rows = bins.weights[bin_, offsets.clip(0, span - 1)] * inside
        used = np.flatnonzero(rows.any(axis=0))
        start, end = (used[0], used[-1] + 1) if len(used) else (0, 0)
        bands.append((start, end))
        trimmed.append(rows[:, start:end].T)
    blocks = aligned_zeros((len(bands), max(map(len, trimmed)), block_rows), np.float32)
    for block, weights in zip(blocks, trimmed, strict=True):
        block[: len(weights), : weights.shape[1]] = weights
    return _Banded(np.array(bands, np.intp), blocks, np.argsort(order).reshape(-1, count))


@numba.njit(nogil=True, cache=True)
def _add_across(
    sums: Floats,
    first: NDArray[np.uint8],
    amounts: tuple[Floats, ...],
    bands: NDArray[np.intp],
    blocks: Floats,
) -> None:
    """``sums`` is [y, (block, orientation, row in the block)]."""
    height, block_size = len(first), ORIENTATIONS * LANES
    for top in range(0, height, IMAGE_ROWS_AT_ONCE):
        bottom = min(top + IMAGE_ROWS_AT_ONCE, height)
        for block in range(len(blocks)):
            start, end = bands[block]
            for x in range(np.uintp(start), np.uintp(end)):
                weights = (block * blocks.shape[1] + np.intp(x) - start) * LANES
                for y in range(np.uintp(top), np.uintp(bottom)):
                    histograms = np.intp(y) * sums.shape[1] + block * block_size
                    for n in range(len(amounts)):
                        orientation = (first[y, x] + n) % ORIENTATIONS
                        at = histograms + orientation * LANES
                        add_scaled_vector(sums, at, blocks, weights, amounts[n][y, x])


@numba.njit(nogil=True, cache=True)
def _gather(sums: Floats, rows_down: NDArray[np.intp], rows_across: NDArray[np.intp]) -> Floats:
    """Undo the sorting of both axes."""
    bins = rows_down.shape[1]
    histograms = np.empty((len(rows_down), len(rows_across), bins, bins, ORIENTATIONS), np.float32)
    columns = rows_across // LANES * ORIENTATIONS * LANES + rows_across % LANES
    for grid_y in range(len(rows_down)):
        for bin_y in range(bins):
            row = sums[rows_down[grid_y, bin_y]]
            for grid_x in range(len(rows_across)):
                for bin_x in range(bins):
                    for orientation in range(ORIENTATIONS):
                        column = np.uintp(columns[grid_x, bin_x] + orientation * LANES)
                        histograms[grid_y, grid_x, bin_y, bin_x, orientation] = row[column]
    return histograms.reshape(len(rows_down), len(rows_across), -1)
