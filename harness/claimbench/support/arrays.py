"""Arrays from any library, and where two of them differ."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_SHOWN = 5


def as_array(value: Any) -> NDArray[Any]:
    """``np.asarray(value)``, for torch tensors with gradients, on a GPU or in bfloat16 too."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = value.float() if "bfloat" in str(value.dtype) else value
    return np.asarray(value)


def is_sparse(value: Any) -> bool:
    """Whether ``value`` is a SciPy sparse matrix. Asking SciPy would mean importing it."""
    return hasattr(type(value), "tocsr")


def as_dense(value: Any) -> NDArray[Any]:
    """`as_array`, for a ``value`` that may be a sparse matrix or a sparse tensor."""
    if is_sparse(value):
        return np.asarray(value.toarray())
    return as_array(value.to_dense() if hasattr(type(value), "to_dense") else value)


def table_columns(value: Any) -> list[tuple[Any, Any]] | None:
    """The label and values of each column, if ``value`` is a pandas, polars or Arrow table."""
    kind = type(value)
    if hasattr(kind, "iloc") and value.ndim == 2:
        return list(value.items())
    if hasattr(kind, "get_columns"):
        return list(zip(value.columns, value.get_columns(), strict=True))
    if hasattr(kind, "column_names") and hasattr(kind, "columns"):
        return list(zip(value.column_names, value.columns, strict=True))
    return None


def array_differences(
    name: str, expected: NDArray[Any], actual: NDArray[Any], rtol: float, atol: float
) -> list[str]:
    """The count of values outside the tolerance, and the worst of them.

    Parameters
    ----------
    name
        What the first line calls the array.
    expected, actual
        Numbers, in arrays of one shape. NaN equals NaN.
    rtol, atol
        As in `numpy.isclose`. If both are 0, integers of any size are compared exactly.
    """
    if rtol == atol == 0:
        close = (actual == expected) | ((actual != actual) & (expected != expected))
    else:
        close = np.isclose(actual, expected, rtol=rtol, atol=atol, equal_nan=True)
    wrong = np.flatnonzero(np.logical_not(close))
    if not len(wrong):
        return []
    old, new = expected.ravel()[wrong], actual.ravel()[wrong]
    wide = np.result_type(new, old, np.float64)  # unsigned integers would wrap around
    gaps = np.nan_to_num(np.abs(new.astype(wide) - old.astype(wide)), nan=np.inf)
    tolerance = f" (rtol {rtol:g}, atol {atol:g})" if rtol or atol else ""
    lines = [f"{name}: {len(wrong)} of {actual.size} values differ{tolerance}"]
    for worst in np.argsort(-gaps, kind="stable")[:MOST_SHOWN]:
        place = [int(index) for index in np.unravel_index(wrong[worst], actual.shape)]
        lines.append(f"  at {place}: expected {old[worst]}, got {new[worst]}")
    return lines
