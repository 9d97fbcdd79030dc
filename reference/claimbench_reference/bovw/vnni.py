"""The nearest-centre search as one loop of AVX-512 VNNI instructions.

``vpdpbusd`` multiplies 64 unsigned bytes by 64 signed ones, and adds each run of four products to
one of 16 running sums. Given four columns of one point, repeated, and the same four columns of 16
centres, it therefore advances 16 dot products at once.

A tile of 6 points by 64 centres has 24 such vectors of sums, which fit in the 32 registers beside
their operands. When a tile is complete, each lane keeps its best score so far. No score is ever
written to memory, whereas a matrix product writes them all for ``argmax`` to read.

Numba's own loops do not compile to this instruction, so the tile is written in LLVM's IR.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic
from numpy.typing import NDArray

from claimbench_reference.bovw.quantised import Floats, read_only
from claimbench_reference.bovw.simd import FLOAT, FLOATS, INT, INTS, LANES, Vectors, aligned_zeros

VPDPBUSD = "llvm.x86.avx512.vpdpbusd.512"
GROUP = 4  # the columns that one instruction adds to each sum
TILE_POINTS, TILE_VECTORS = 6, 4
TILE_CENTRES = TILE_VECTORS * LANES


@cache
def is_available() -> bool:
    """Whether Numba compiles for a processor with these instructions."""
    chosen = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
    return "+avx512vnni" in (get_host_cpu_features() if chosen is None else chosen).split(",")


class PackedCentres:
    """Centres in the order in which the loop reads them, padded to whole tiles.

    Parameters
    ----------
    codes : int8 array of shape (centres, width)
    scales, half_squares : float32 arrays of shape (centres,)
        Each centre's scale, and half its squared length.
    """

    def __init__(self, codes: NDArray[np.int8], scales: Floats, half_squares: Floats) -> None:
        count, width = codes.shape
        tiles, groups = math.ceil(count / TILE_CENTRES), math.ceil(width / GROUP)
        padded = np.zeros((tiles * TILE_CENTRES, groups * GROUP), np.int8)
        padded[:count, :width] = codes
        by_group = padded.view(np.int32).reshape(tiles, TILE_CENTRES, groups)
        self._codes = aligned_zeros((tiles, groups, TILE_CENTRES), np.int32)
        self._codes[...] = by_group.transpose(0, 2, 1)
        self._code_sums = padded.sum(axis=1, dtype=np.int32)
        self._scales = np.zeros(len(padded), np.float32)
        self._half_squares = np.full(len(padded), np.inf, np.float32)  # padding can never win
        self._scales[:count], self._half_squares[:count] = scales, half_squares

    def best(
        self, codes: NDArray[np.uint8], scales: Floats, zero_point: int
    ) -> tuple[NDArray[np.int32], Floats]:
        """For each point of a `Quantised`, the first centre with the best score, and that score."""
        if spare := -codes.shape[1] % GROUP:
            codes = np.pad(codes, [(0, 0), (0, spare)])
        labels, scores = np.empty(len(codes), np.int32), np.empty(len(codes), np.float32)
        points = read_only(codes).view(np.int32), np.ascontiguousarray(scales, np.float32)
        centres = self._codes, -zero_point * self._code_sums, self._scales, self._half_squares
        _search((*points, *centres, labels, scores))
        return labels, scores


@numba.njit(nogil=True, cache=True)
def _search(arrays: tuple[NDArray[Any], ...]) -> None:
    for first in range(0, len(arrays[0]), TILE_POINTS):
        _search_tile_row(arrays, first)  # type: ignore[call-arg]


@intrinsic
def _search_tile_row(
    typing_context: Any, arrays: Any, first: Any
) -> tuple[Any, Callable[..., None]]:
    """Compare 6 points, starting at ``first``, with every centre."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values = cgutils.unpack_tuple(builder, arguments[0])
        structs = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(arrays, values, strict=True)
        )
        _emit_search(Vectors(builder), arguments[1], *structs)

    return numba.void(arrays, first), generate


def _emit_search(
    emit: Vectors,
    first: Any,
    points: Any,
    point_scales: Any,
    centres: Any,
    first_sums: Any,
    centre_scales: Any,
    half_squares: Any,
    labels: Any,
    scores: Any,
) -> None:
    """Python's loops here are unrolled, and ``for_range`` makes a loop in the compiled code."""
    builder, index = emit.builder, first.type
    count, groups = cgutils.unpack_tuple(builder, points.shape)
    tiles = builder.extract_value(centres.shape, 0)
    # Past the last point, the tile repeats that point.
    last = builder.sub(count, index(1))
    rows = [emit.smaller(builder.add(first, index(row)), last) for row in range(TILE_POINTS)]
    best_scores = [emit.variable(FLOATS([-np.inf] * LANES)) for _ in rows]
    best_labels = [emit.variable(INTS([0] * LANES)) for _ in rows]

    with cgutils.for_range(builder, tiles) as tile:
        starts = [
            builder.add(builder.mul(tile.index, index(TILE_CENTRES)), index(vector * LANES))
            for vector in range(TILE_VECTORS)
        ]
        sums = [[emit.variable(emit.load(first_sums, at, INTS)) for at in starts] for _ in rows]

        with cgutils.for_range(builder, groups) as group:
            block = builder.add(builder.mul(tile.index, groups), group.index)
            block_start = builder.mul(block, index(TILE_CENTRES))
            centre_codes = [
                emit.load(centres, builder.add(block_start, index(vector * LANES)), INTS)
                for vector in range(TILE_VECTORS)
            ]
            for row, row_sums in zip(rows, sums, strict=True):
                at = builder.add(builder.mul(row, groups), group.index)
                point_codes = emit.repeat(emit.load(points, at, INT))
                for total, codes in zip(row_sums, centre_codes, strict=True):
                    operands = [builder.load(total), point_codes, codes]
                    builder.store(emit.call(VPDPBUSD, INTS, operands), total)

        for vector, start in enumerate(starts):
            lanes = builder.add(emit.repeat(builder.trunc(start, INT)), INTS(list(range(LANES))))
            for point, row in enumerate(rows):
                score = builder.sitofp(builder.load(sums[point][vector]), FLOATS)
                score = builder.fmul(score, emit.repeat(emit.load(point_scales, row, FLOAT)))
                score = builder.fmul(score, emit.load(centre_scales, start, FLOATS))
                score = builder.fsub(score, emit.load(half_squares, start, FLOATS))
                is_better = builder.fcmp_ordered(">", score, builder.load(best_scores[point]))
                emit.assign_where(is_better, best_scores[point], score)
                emit.assign_where(is_better, best_labels[point], lanes)

    for row, lane_scores, lane_labels in zip(rows, best_scores, best_labels, strict=True):
        score = emit.call(
            "llvm.vector.reduce.fmax.v16f32", FLOAT, [builder.load(lane_scores)], fastmath=["nnan"]
        )
        is_worse = builder.fcmp_ordered("<", builder.load(lane_scores), emit.repeat(score))
        emit.assign_where(is_worse, lane_labels, INTS([-1] * LANES))  # the largest, unsigned
        label = emit.call("llvm.vector.reduce.umin.v16i32", INT, [builder.load(lane_labels)])
        emit.store(labels, row, label)
        emit.store(scores, row, score)
