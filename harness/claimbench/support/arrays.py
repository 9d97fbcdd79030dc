"""Arrays from any library, and where two of them differ."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_SHOWN = 5


def as_array(value: Any) -> NDArray[Any]:
    """`np.asarray`, for torch tensors with gradients, on a GPU or in bfloat16 too."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = value.float() if "bfloat" in str(value.dtype) else value
    return np.asarray(value)


def is_sparse(value: Any) -> bool:
    """Whether ``value`` is a SciPy sparse matrix. Asking SciPy would mean importing it."""
    return hasattr(type(value), "tocsr")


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
    """The count of values outside the tolerance, and the worst of them. Shapes must be equal."""
    close = np.isclose(actual, expected, rtol=rtol, atol=atol, equal_nan=True)
    wrong = np.flatnonzero(~close)
    if not len(wrong):
        return []
    old, new = expected.ravel()[wrong], actual.ravel()[wrong]
    gaps = np.nan_to_num(np.abs(new.astype(np.float64) - old), nan=np.inf)
    lines = [f"{name}: {len(wrong)} of {actual.size} values differ (rtol {rtol:g}, atol {atol:g})"]
    for worst in np.argsort(-gaps, kind="stable")[:MOST_SHOWN]:
        place = [int(index) for index in np.unravel_index(wrong[worst], actual.shape)]
        lines.append(f"  at {place}: expected {old[worst]}, got {new[worst]}")
    return lines
