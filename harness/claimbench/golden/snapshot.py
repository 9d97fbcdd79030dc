"""Turn what a golden returns into pieces, so that different outputs never give the same pieces.

Dicts, tables and records are taken apart by name. Text and arrays of numbers are then pieces of
their own kind, and anything else is restated in JSON's types.
"""

import dataclasses
import json
import math
import re
from collections import Counter
from collections.abc import ItemsView, Iterable, KeysView, Mapping, Sequence, Set, ValuesView
from types import SimpleNamespace
from typing import Any

import numpy as np

from claimbench.errors import SuiteError
from claimbench.golden.pieces import Piece, require_small
from claimbench.golden.scalars import SCALAR_TYPES, as_json_scalar
from claimbench.support.arrays import as_dense, is_sparse, table_columns

ROOT = "output"
PLAIN_KEY = re.compile(r'[^.\[\]<>()"]+')


def snapshot(value: Any) -> dict[str, Piece]:
    """The pieces of an output, by name.

    Parameters
    ----------
    value
        Numbers, text, times, arrays and tables, in any nesting of lists, dicts and dataclasses.

    Examples
    --------
    >>> pieces = snapshot({"ids": [7, 9], "best": [{"label": "cat", "score": 0.5}]})
    >>> pieces["ids"].lines, pieces["best"].lines
    (['7', '9'], ['{"label": "cat", "score": 0.5}'])
    """
    if value is None:
        raise SuiteError(f"{ROOT} is None. Return an array, a table, text, or a dict of those.")
    return {} if isinstance(value, Mapping) and not value else _pieces(value, ROOT)


def _pieces(value: Any, name: str) -> dict[str, Piece]:
    value = _unwrapped(value, name)
    if isinstance(value, str):
        return {name: Piece("text", value.split("\n"))}
    if isinstance(value, _Parts) and value:
        prefix = "" if name == ROOT else f"{name}."
        pieces: dict[str, Piece] = {}
        for label, part in value.items():
            pieces |= _pieces(part, f'"{ROOT}"' if prefix + label == ROOT else prefix + label)
        return pieces
    if isinstance(value, np.ndarray):
        return {name: Piece.of_numbers(value)}

    restated = _Restater(name).restate(value)
    if (numbers := _as_numbers(restated)) is not None:
        return {name: Piece.of_numbers(numbers)}
    is_list = isinstance(restated, list)
    lines = list(map(_as_line, restated if is_list else [restated]))
    return {name: Piece("values", lines, [len(lines)] if is_list else [])}


class _Parts(dict[str, Any]):
    """The parts of a value, by labels that are already distinct and safe to join with dots."""


def _unwrapped(value: Any, name: str) -> Any:
    """Reduce a value of any library to a scalar, `_Parts`, a list, a set or an array of numbers."""
    if isinstance(value, complex | np.complexfloating):
        return _Parts(real=value.real, imaginary=value.imag)
    if isinstance(value, (*SCALAR_TYPES, _Parts)):
        return value
    if hasattr(type(value), "iloc") or table_columns(value) is not None:
        return _table_parts(value)
    if (fields := _fields(value)) is not None:
        return _labelled(fields.items())
    if hasattr(value, "to_pylist"):  # an Arrow column
        return value.to_pylist()
    if hasattr(value, "null_count") or hasattr(getattr(value, "dtype", None), "na_value"):
        return _column_values(value)
    if is_sparse(value) or hasattr(value, "__array__") or hasattr(value, "__array_interface__"):
        return _unwrapped_array(value, name)
    if isinstance(value, Sequence | ItemsView | KeysView | ValuesView):
        require_small(name, len(value))
        return list(value)
    if isinstance(value, Set):
        return value
    raise SuiteError(
        f"{name} holds a {type(value).__name__}, which a golden cannot compare. "
        "Return the arrays or tables that matter in it, or its str()."
    )


def _unwrapped_array(value: Any, name: str) -> Any:
    require_small(name, math.prod(np.shape(value)))
    array = as_dense(value)
    if array.dtype.names:
        return _labelled((field, value[field]) for field in array.dtype.names)
    if np.ma.is_masked(value):
        return np.where(value.mask, np.array(None), array).tolist()
    if array.dtype.kind == "c":
        return _Parts(real=array.real, imaginary=array.imag)
    if array.dtype.kind in "biuf":
        return array
    return list(array) if array.ndim else _unwrapped(array[()], name)


def _fields(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, SimpleNamespace) or hasattr(type(value), "model_dump"):  # or pydantic's
        return dict(vars(value))
    return None


def _table_parts(table: Any) -> _Parts:
    is_pandas = hasattr(type(table), "iloc")
    if is_pandas and table.ndim == 1:
        table = table.to_frame()
    columns = table_columns(table) or []
    parts = _Parts(columns=[label for label, _ in columns])
    if is_pandas:
        parts["index"] = _column_values(table.index)
        if any(level is not None for level in table.index.names):
            parts["index names"] = list(table.index.names)
        columns = [(label, _column_values(column)) for label, column in columns]
    parts.update({f"column {label}": column for label, column in _labelled(columns).items()})
    return parts


def _column_values(column: Any) -> Any:
    """A pandas or polars column. numpy would turn integers into floats if one were missing."""
    if hasattr(column, "null_count"):
        if getattr(column.dtype, "time_unit", None) != "ns":
            return column.to_list()
        import pandas as pd  # Python's own times stop at microseconds

        zone, column = getattr(column.dtype, "time_zone", None), pd.Index(column.to_numpy())
        column = column.tz_localize("UTC").tz_convert(zone) if zone else column
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return column.to_numpy()
    if hasattr(column, "levels"):  # a MultiIndex, which has no isna
        return list(column)
    values = column.astype(object)
    return [None if gap else value for value, gap in zip(values, column.isna(), strict=True)]


def _labelled(items: Iterable[tuple[Any, Any]]) -> _Parts:
    """Label values by their keys. A table may have one column name twice."""
    parts, counts = _Parts(), Counter[str]()
    for key, value in items:
        if not isinstance(key, str):
            label = f"<{_as_line(_Restater('A key').restate(key))}>"
        else:
            label = str.__str__(key) if PLAIN_KEY.fullmatch(key) else _as_line(key)
        counts[label] += 1
        parts[label if counts[label] == 1 else f"{label} ({counts[label]})"] = value
    return parts


class _Restater:
    """Restates one piece in JSON's types, and stops as soon as it is too large."""

    def __init__(self, name: str) -> None:
        self._name, self._size = name, 0

    def restate(self, value: Any) -> Any:
        if type(value) not in (str, int, float):
            value = _unwrapped(value, self._name)
        if isinstance(value, _Parts):
            return {label: self.restate(part) for label, part in value.items()}
        if isinstance(value, list):
            return list(map(self.restate, value))
        if isinstance(value, Set):
            return sorted(map(self.restate, value), key=_as_line)
        is_array = isinstance(value, np.ndarray)
        self._size += value.size if is_array else 1
        require_small(self._name, self._size)
        return value.tolist() if is_array else as_json_scalar(value)


def _as_numbers(restated: Any) -> np.ndarray[Any, Any] | None:
    """The array that nested lists make, if they are regular and all integers or all floats."""
    array = np.array(restated, object)
    types = set(map(type, array.flat))
    if types <= {float}:
        return array.astype(np.float64)
    if types <= {int, bool}:
        return np.array(array + 0, object)  # adding zero turns True into 1
    return None


def _as_line(restated: Any) -> str:
    return json.dumps(restated, ensure_ascii=False)
