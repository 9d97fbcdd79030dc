"""The containers that data comes in, and small summaries of them to compare between runs."""

import sys
import zlib
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from claimbench.support.arrays import as_array
from claimbench.support.state import fitted_state

Form = Literal["array", "tensor", "pandas", "sparse", "list", "number", "text", "other"]
Rows = NDArray[np.int64]

MOST_PARTS = 2000
MOST_VALUES = 2_000_000
BIG = 1e3  # beyond the arcsinh of any float


@cache
def _form_of(kind: type) -> Form:
    torch = sys.modules.get("torch")
    forms: dict[Form, Any] = {
        "array": np.ndarray,
        "tensor": torch.Tensor if torch else (),
        "pandas": pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray,
        "sparse": scipy.sparse.sparray | scipy.sparse.spmatrix,
        "list": list | tuple,
        "number": int | float | np.number | np.bool_,
        "text": str,
    }
    return next((form for form, kinds in forms.items() if issubclass(kind, kinds)), "other")


def form(value: object) -> Form:
    return _form_of(type(value))  # type: ignore[arg-type]


def shape(value: Any) -> tuple[int, ...]:
    kind = form(value)
    if kind == "list":
        return (len(value),)
    return tuple(value.shape) if kind in ("array", "tensor", "pandas", "sparse") else ()


def row_count(value: object) -> int | None:
    return next(iter(shape(value)), None)


def is_array(value: object) -> bool:
    return form(value) != "list" and bool(shape(value))


def as_number(value: Any) -> float | None:
    if form(value) == "number" or (form(value) in ("array", "tensor") and not shape(value)):
        array = as_array(value)
        return float(array) if array.dtype.kind in "biuf" else None
    return None


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance`, for a class from a library that the script may never have imported."""
    return issubclass(type(value), getattr(sys.modules.get(module), name, ()))


def index_of(value: object) -> Any:
    return value.index if isinstance(value, pd.DataFrame | pd.Series) else None


def take(data: Any, positions: Rows) -> Any:
    if form(data) == "pandas":
        return data.take(positions)
    if form(data) == "sparse":
        return data.tocsr()[positions]
    return data[positions] if is_array(data) else [data[at] for at in positions]


@dataclass(frozen=True)
class Sketch:
    """One number for each row of a value, or for each part of one that has no rows."""

    layout: tuple[int, ...]
    numbers: NDArray[np.float64]
    tolerance: float

    def differs(self, other: "Sketch") -> NDArray[np.bool_]:
        if self.layout != other.layout or len(self.numbers) != len(other.numbers):
            return np.ones(max(len(self.numbers), 1), np.bool_)
        return np.asarray(np.abs(self.numbers - other.numbers) > self.tolerance)


def sketch(value: Any) -> Sketch:
    if not shape(value):
        parts = [sketch(np.ravel(part)) for _, part in islice(fitted_state(value), MOST_PARTS)]
        numbers = np.concatenate([[], *(part.numbers for part in parts)])
        return Sketch((len(parts),), numbers, max((part.tolerance for part in parts), default=0))
    matrix, tolerance = _numeric(value)
    width = matrix.shape[1]
    return Sketch((width,), np.asarray(matrix @ _weights(width)), tolerance * max(width, 1) ** 0.5)


def _numeric(value: Any) -> tuple[Any, float]:
    """A matrix with a row for each row, squashed so that a large column hides no small one."""
    if form(value) == "sparse":
        matrix = scipy.sparse.csr_array(value.reshape(value.shape[0], -1), dtype=float, copy=True)
        matrix.data = np.arcsinh(np.nan_to_num(matrix.data))
        return matrix, 1e-6
    if isinstance(value, pd.DataFrame) and value.shape[1]:
        columns = [_numeric(column.to_numpy()) for _, column in value.items()]
        return np.hstack([one for one, _ in columns]), max(one for _, one in columns)
    array = None if form(value) == "list" else as_array(value)
    if array is not None and array.dtype.kind in "mM":
        array = array.astype(np.int64)
    if array is None or array.dtype.kind not in "biuf":
        items = value if array is None else array.tolist()
        return np.array([_summary(item) for item in items], float).reshape(-1, 1), 1e-5
    flat = array.reshape(len(array), array[:1].size)
    stride = min(flat.size // MOST_VALUES, flat.shape[1] // 128) | 1  # of many pixels, some will do
    flat = flat[:, ::stride].astype(np.float64)
    tolerance = 1e-5 if array.dtype.itemsize < 8 and array.dtype.kind == "f" else 1e-9
    return np.nan_to_num(np.arcsinh(flat), nan=-BIG / 2, posinf=BIG, neginf=-BIG), tolerance


def _summary(item: Any) -> float:
    if form(item) == "number":
        return float(np.nan_to_num(np.arcsinh(float(item)), nan=-BIG / 2))
    if isinstance(item, str | bytes):
        return zlib.crc32(item.encode(errors="replace") if isinstance(item, str) else item) / 2**22
    numbers = sketch(item).numbers
    return float(numbers @ _weights(len(numbers)))


@lru_cache(maxsize=64)
def _weights(count: int) -> NDArray[np.float64]:
    return np.random.default_rng(0).uniform(0.5, 1.5, count)
