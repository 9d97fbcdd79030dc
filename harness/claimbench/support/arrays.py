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
