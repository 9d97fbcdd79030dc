"""Invariants of arrays, and of functions on them. An empty array passes none: it shows nothing."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from claimbench.errors import CheckFailed
from claimbench.support.arrays import array_differences, as_dense, is_sparse

Transform = Callable[[Any], Any]

FLOAT_RTOL = 1e-5


def check_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float = 1e-6,
    what: str = "The result",
) -> None:
    """Two arrays have one shape and equal, finite values, such as a fast path's and its oracle's.

    Parameters
    ----------
    actual, expected
        Arrays, tensors or sparse matrices.
    rtol, atol
        Values are equal if ``|actual - expected| <= atol + rtol * |expected|``. The default
        ``rtol`` is 1e-5, or 0 if both arrays hold integers.
    what
        What a failure calls ``actual``.

    Examples
    --------
    >>> check_close([0.1 + 0.2], [0.3])
    >>> check_close([40_000_001], [40_000_017], what="The ids")
    Traceback (most recent call last):
    claimbench.errors.CheckFailed: The ids: 1 of 1 values differ
      at [0]: expected 40000017, got 40000001
    """
    actual, expected = _numbers(actual), _numbers(expected)
    if actual.shape != expected.shape:
        raise CheckFailed(f"{what} has shape {actual.shape}, not {expected.shape}.")
    check_finite(actual, what=what)
    are_integers = actual.dtype.kind in "biu" and expected.dtype.kind in "biu"
    if rtol is None:
        rtol = 0 if are_integers else FLOAT_RTOL
    if are_integers:
        atol = np.floor(atol)  # so that large integers are compared exactly, and not as floats
    if lines := array_differences(what, expected, actual, rtol, atol):
        raise CheckFailed("\n".join(lines))


def check_finite(array: Any, *, what: str = "The result") -> None:
    """Nothing is NaN or infinite.

    Parameters
    ----------
    array
        An array, a tensor or a sparse matrix.
    what
        What a failure calls it.
    """
    values = array.tocsr().data if is_sparse(array) else _numbers(array)
    if 0 in (array.shape if is_sparse(array) else values.shape):
        raise CheckFailed(f"{what} is empty, so there is nothing to check.")
    if count := np.count_nonzero(~np.isfinite(values)):
        raise CheckFailed(
            f"{what} has {count} NaN or infinite values. Look for log(0) or a division by zero."
        )


def check_row_norms(
    rows: Any, norm: float = 1.0, *, rtol: float = FLOAT_RTOL, allow_zero: bool = False
) -> None:
    """Every row has the same Euclidean length.

    Parameters
    ----------
    rows
        An array, a tensor or a sparse matrix. The last axis runs along a row.
    norm, rtol
        The length, and its relative tolerance.
    allow_zero
        Let a row be all zeros.

    Examples
    --------
    >>> check_row_norms([[0.6, 0.8], [0.0, 0.0]], allow_zero=True)
    """
    norms = np.sqrt(_row_sums(abs(_wide(rows)) ** 2))
    expected = np.where(allow_zero & (norms == 0), 0.0, norm)
    check_close(norms, expected, rtol=rtol, what="The length of each row")


def check_row_sums(rows: Any, total: float = 1.0, *, rtol: float = FLOAT_RTOL) -> None:
    """Every row is a histogram: it is nowhere negative, and has the same sum.

    Parameters
    ----------
    rows
        An array, a tensor or a sparse matrix. The last axis runs along a row.
    total, rtol
        The sum, and its relative tolerance.
    """
    rows = _wide(rows)
    if (rows < 0).sum():
        raise CheckFailed("A histogram has negative bins.")
    sums = _row_sums(rows)
    check_close(sums, np.full(sums.shape, total), rtol=rtol, what="The sum of each row")


def check_inverts(forward: Transform, inverse: Transform, x: Any, *, atol: float = 1e-6) -> None:
    """``inverse(forward(x))`` is ``x``.

    Parameters
    ----------
    forward, inverse
        Functions of one argument. They may work in place.
    x
        The input.
    atol
        As for `check_close`.

    Examples
    --------
    >>> check_inverts(np.fft.fft, np.fft.ifft, np.array([1.0, 2.0, 4.0]))
    """
    check_close(inverse(forward(_copy(x))), x, atol=atol, what="inverse(forward(x))")


def check_linear(transform: Transform, x: Any, y: Any, *, atol: float = 1e-6) -> None:
    """A function of a weighted sum of two inputs is the same weighted sum of its values.

    Parameters
    ----------
    transform
        The function. It may work in place.
    x, y
        Arrays or tensors of one shape.
    atol
        As for `check_close`.
    """
    combined = 2.0 * transform(_copy(x)) - 0.5 * transform(_copy(y))
    check_close(transform(2.0 * x - 0.5 * y), combined, atol=atol, what="f(2x - y/2)")


def check_keeps_energy(transform: Transform, x: Any, *, rtol: float = FLOAT_RTOL) -> None:
    """The sum of squares is unchanged, as under any orthonormal transform.

    Parameters
    ----------
    transform
        A function of one argument. It may work in place.
    x
        The input.
    rtol
        The relative tolerance of the sum.
    """
    check_finite(x, what="The input")
    before, after = ((abs(_wide(values)) ** 2).sum() for values in (x, transform(_copy(x))))
    underflow = float(np.finfo(np.float32).tiny)
    what = "The energy (is the transform normalised?)"
    check_close(after, before, rtol=rtol, atol=underflow, what=what)


def check_warmup_then_decay(rates: Sequence[float], peak_step: int) -> None:
    """Learning rates rise at every step up to a peak, then fall, and are never negative.

    Parameters
    ----------
    rates
        The rate at each step.
    peak_step
        The index of the highest rate. At least one step must follow it.

    Examples
    --------
    >>> check_warmup_then_decay([0.0, 0.5, 1.0, 0.7, 0.1], peak_step=2)
    """
    if not 0 <= peak_step < len(rates) - 1:
        raise CheckFailed(f"{len(rates)} rates do not show a decay after step {peak_step}.")
    changes = np.diff(rates)
    is_right = np.where(np.arange(len(changes)) < peak_step, changes > 0, changes < 0)
    if not is_right.all():
        step = int(is_right.argmin())
        way = "rise" if step < peak_step else "fall"
        raise CheckFailed(f"The rate does not {way} from step {step} to {step + 1}.")
    if min(rates) < 0:
        raise CheckFailed("The rate goes negative.")


def _numbers(values: Any) -> NDArray[Any]:
    """A table whose columns differ in type comes as an array of objects."""
    array = as_dense(values)
    return np.array(array.tolist()) if array.dtype == object else array


def _wide(values: Any) -> Any:
    """In double precision, where sums neither overflow nor drift. A sparse matrix stays sparse."""
    array = csr_array(values) if is_sparse(values) else _numbers(values)
    return array.astype(np.result_type(array.dtype, np.float64))


def _row_sums(rows: Any) -> NDArray[np.float64]:
    return np.asarray(rows.sum(axis=-1))


def _copy(value: Any) -> Any:
    return value.clone() if hasattr(value, "detach") else copy.deepcopy(value)
