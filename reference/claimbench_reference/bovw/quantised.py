"""Points kept as bytes, with one scale for each row.

SIFT gives bytes, and normalising a descriptor only changes its scale. So descriptors are rounded
once, by SIFT itself, and never need to become floats. Anything else is rounded to 255 levels.

The compiled loops here add integers, or add floats in a fixed order, so every processor gets the
same results.
"""

from dataclasses import dataclass
from typing import Self

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SIGNED_ZERO, LARGEST_CODE = 128, 127  # rounded values run from -127 to 127, and are stored plus 128


@dataclass(frozen=True)
class Quantised:
    """Points whose row ``i`` is ``scales[i] * (codes[i] - zero_point)``.

    Parameters
    ----------
    codes : uint8 array of shape (points, width)
    scales : float32 array of shape (points,)
    zero_point : int, default 0
        The code that stands for zero.

    Examples
    --------
    >>> Quantised.unit(np.uint8([[3, 4]])).floats()
    array([[0.6, 0.8]], dtype=float32)
    """

    codes: NDArray[np.uint8]
    scales: Floats
    zero_point: int = 0

    @classmethod
    def rounded(cls, points: Floats) -> Self:
        """The nearest that bytes come to ``points``."""
        largest = np.abs(points).max(axis=1)
        if not np.isfinite(largest).all():
            raise ValueError("A descriptor holds NaN or infinity.")
        scales = np.where(largest > 0, largest / LARGEST_CODE, 1).astype(np.float32)
        codes = np.rint(points / scales[:, None]) + SIGNED_ZERO
        return cls(codes.astype(np.uint8), scales, SIGNED_ZERO)

    @classmethod
    def exact(cls, codes: NDArray[np.uint8]) -> Self:
        """Bytes as they are."""
        return cls(codes, np.ones(len(codes), np.float32))

    @classmethod
    def unit(cls, codes: NDArray[np.uint8]) -> Self:
        """Bytes, scaled to length 1. A row of zeros stays zero."""
        squares = _sums_of_squares(read_only(codes), 0)
        return cls(codes, np.reciprocal(np.sqrt(np.maximum(squares, 1))))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | NDArray[np.integer]) -> Self:
        return type(self)(self.codes[rows], self.scales[rows], self.zero_point)

    def floats(self) -> Floats:
        """The points that the codes stand for."""
        return (self.codes.astype(np.float32) - self.zero_point) * self.scales[:, None]

    def squared_lengths(self) -> Floats:
        """The squared L2 norm of each point."""
        squares: Floats = _sums_of_squares(read_only(self.codes), self.zero_point)
        return squares * self.scales**2

    def add_to(self, sums: Floats, labels: NDArray[np.int32]) -> None:
        """Add each point to the row of ``sums`` that its label names."""
        _add_by_label(sums, labels, read_only(self.codes), self.scales, self.zero_point)


def read_only(codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A contiguous, read-only view. Numba would compile anew for each other kind of array."""
    view = np.ascontiguousarray(codes).view()
    view.flags.writeable = False
    return view


@numba.njit(nogil=True, cache=True)
def _sums_of_squares(codes: NDArray[np.uint8], zero_point: int) -> Floats:
    sums = np.empty(len(codes), np.float32)
    for row in range(len(codes)):
        total = np.int32(0)
        for column in range(codes.shape[1]):
            value = np.int16(codes[row, column] - zero_point)
            total = np.int32(total + value * value)  # Numba would widen it to 64 bits
        sums[row] = total
    return sums


@numba.njit(nogil=True, cache=True)
def _add_by_label(
    sums: Floats,
    labels: NDArray[np.int32],
    codes: NDArray[np.uint8],
    scales: Floats,
    zero_point: int,
) -> None:
    zero = np.float32(zero_point)
    for row in range(len(codes)):
        label, scale = labels[row], scales[row]
        for column in range(codes.shape[1]):
            sums[label, column] += scale * (np.float32(codes[row, column]) - zero)
