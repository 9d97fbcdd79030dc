"""The containers that data comes in."""

import sys
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from claimbench.support.arrays import as_array

Form = Literal["array", "tensor", "pandas", "frame", "sparse", "list", "number", "text", "other"]
"""A ``frame`` is a table or column of another library, such as polars, reached through narwhals."""
Rows = NDArray[np.int64]

FRAME_LIBRARIES = ("polars", "pyarrow")
_forms: dict[type, Form] = {}


def form(value: object) -> Form:
    kind = type(value)
    if kind not in _forms:
        _forms[kind] = _find_form(value)
    return _forms[kind]


def _find_form(value: object) -> Form:
    if type(value).__module__.startswith(FRAME_LIBRARIES):
        return "other" if _narwhal(value) is value else "frame"
    torch = sys.modules.get("torch")
    forms: dict[Form, Any] = {
        "array": np.ndarray,
        "tensor": getattr(torch, "Tensor", ()),
        "pandas": pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray,
        "sparse": scipy.sparse.sparray | scipy.sparse.spmatrix,
        "list": list | tuple,
        "number": int | float | np.number | np.bool_,
        "text": str,
    }
    return next((name for name, kinds in forms.items() if issubclass(type(value), kinds)), "other")


def _narwhal(value: Any) -> Any:
    import narwhals

    return narwhals.from_native(value, pass_through=True, eager_only=True, allow_series=True)


def as_pandas(value: Any) -> Any:
    """A frame as a pandas table or column. Anything else is returned as it is."""
    if form(value) != "frame":
        return value
    frame = _narwhal(value)
    if len(frame.shape) == 1:
        return pd.Series(frame.to_numpy(), name=frame.name)
    return pd.DataFrame({name: frame[name].to_numpy() for name in frame.columns})


def as_frame_like(original: Any, table: pd.DataFrame) -> Any:
    """The inverse of `as_pandas`."""
    import narwhals

    frame = _narwhal(original)
    schema = (frame.to_frame() if len(frame.shape) == 1 else frame).schema
    cells = table.astype(object).where(table.notna(), None).to_dict("list")
    made = narwhals.from_dict(cells, backend=frame.implementation).with_columns(
        narwhals.col(name).cast(dtype) for name, dtype in schema.items()
    )
    return (made[frame.name] if len(frame.shape) == 1 else made).to_native()


def shape(value: Any) -> tuple[int, ...]:
    """The shape of an array or table, the length of a list, and otherwise nothing."""
    kind = form(value)
    if kind == "list":
        return (len(value),)
    if kind == "frame":
        return tuple(_narwhal(value).shape)
    return tuple(value.shape) if kind in ("array", "tensor", "pandas", "sparse") else ()


def row_count(value: object) -> int | None:
    return next(iter(shape(value)), None)


def is_array(value: object) -> bool:
    return form(value) != "list" and bool(shape(value))


def has_wide_rows(value: Any) -> bool:
    row_shape = shape(value[0]) if form(value) == "list" and value else shape(value)[1:]
    return bool(np.prod(row_shape) > 1)


def is_mask(key: Any) -> bool:
    return is_array(key) and "bool" in str(getattr(key, "dtype", "")).lower()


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
    """The rows at these positions, in the same kind of container."""
    kind = form(data)
    if kind == "pandas":
        return data.take(positions)
    if kind == "frame":
        return _narwhal(data)[positions].to_native()
    if kind == "sparse":
        return data.tocsr()[positions]
    return data[positions] if hasattr(data, "shape") else [data[at] for at in positions]
