"""Invariants of arrays, and of functions on them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from claimbench.errors import CheckFailed
from claimbench.support.arrays import array_differences, as_array

Transform = Callable[[Any], Any]


def check_close(
    actual: Any, expected: Any, *, rtol: float = 1e-5, atol: float = 1e-6, what: str = "The result"
) -> None:
    """Two arrays have one shape and equal values, such as a fast path's and its oracle's."""
    actual, expected = as_array(actual), as_array(expected)
    if actual.shape != expected.shape:
        raise CheckFailed(f"{what} has shape {actual.shape}, not {expected.shape}.")
    check_finite(actual, what=what)
    if lines := array_differences(what, expected, actual, rtol, atol):
        raise CheckFailed("\n".join(lines))


def check_finite(array: Any, *, what: str = "The result") -> None:
    if count := np.count_nonzero(~np.isfinite(as_array(array))):
        raise CheckFailed(
            f"{what} has {count} NaN or infinite values. Look for log(0) or a division by zero."
        )


def check_row_norms(
    rows: Any, norm: float = 1.0, *, rtol: float = 1e-5, allow_zero: bool = False
) -> None:
    """Every row has this Euclidean length or, with ``allow_zero``, is all zeros."""
    norms = np.linalg.norm(as_array(rows).astype(np.float64), axis=-1)
    expected = np.where(allow_zero & (norms == 0), 0, norm)
    check_close(norms, expected, rtol=rtol, what="The length of each row")


def check_row_sums(rows: Any, total: float = 1.0, *, rtol: float = 1e-5) -> None:
    """Every row is a histogram of this mass: it sums to ``total`` and is nowhere negative."""
    rows = as_array(rows)
    if (rows < 0).any():
        raise CheckFailed("A histogram has negative bins.")
    sums = rows.sum(axis=-1)
    check_close(sums, np.full(sums.shape, total), rtol=rtol, what="The sum of each row")


def check_inverts(forward: Transform, inverse: Transform, x: Any, *, atol: float = 1e-6) -> None:
    check_close(inverse(forward(x)), x, atol=atol, what="inverse(forward(x))")


def check_linear(transform: Transform, x: Any, y: Any, *, atol: float = 1e-6) -> None:
    combined = 2.0 * transform(x) - 0.5 * transform(y)
    check_close(transform(2.0 * x - 0.5 * y), combined, atol=atol, what="f(2x - y/2)")


def check_keeps_energy(transform: Transform, x: Any, *, rtol: float = 1e-5) -> None:
    """The sum of squares is unchanged, as under any orthonormal transform."""
    before, after = (np.sum(np.abs(as_array(one) * 1.0) ** 2) for one in (x, transform(x)))
    check_close(after, before, rtol=rtol, what="The energy (is the transform normalised?)")


def check_warmup_then_decay(rates: Sequence[float], peak_step: int) -> None:
    """Learning rates rise at every step up to ``peak_step``, then fall, and are never negative."""
    steps = np.diff(rates)
    wrong = np.flatnonzero(~np.where(np.arange(len(steps)) < peak_step, steps > 0, steps < 0))
    if len(wrong):
        way = "rise" if wrong[0] < peak_step else "fall"
        raise CheckFailed(f"The rate does not {way} from step {wrong[0]} to {wrong[0] + 1}.")
    if min(rates) < 0:
        raise CheckFailed("The rate goes negative.")
