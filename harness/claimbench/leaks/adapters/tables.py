"""Data in any form as a table, and a table back in that form."""

import copy
import dataclasses
import re
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.values import Rows, as_frame_like, as_pandas, form, shape
from claimbench.support.arrays import as_array

MOST_COLUMNS = 4096


def as_table(value: Any) -> pd.DataFrame | None:
    """A copy with a row for each example, if the value is a table of modest width."""
    value = as_pandas(value)
    if isinstance(value, pd.DataFrame):
        return value.copy()
    if form(value) == "list":
        separator = _separator_of(value)
        records = [_fields(item, separator) for item in value]
        if any(map(shape, records[0].values())) or len(records[0]) > MOST_COLUMNS:
            return None
        return pd.DataFrame(records).infer_objects()
    if form(value) == "sparse" or np.prod(shape(value)[1:]) > MOST_COLUMNS:
        return None
    if form(value) == "pandas":
        return pd.Series(value).to_frame().copy()
    array = as_array(value)
    return pd.DataFrame(array if array.dtype.names else array.reshape(len(array), -1), copy=True)


def _separator_of(lines: Any) -> str | None:
    """What divides the fields, if these are the lines of a delimited file."""
    if not all(isinstance(line, str) for line in lines):
        return None
    for separator in "\t,;":
        counts = {line.count(separator) for line in lines}
        is_prose = separator != "\t" and any(
            re.search(r"[a-z][,;] [a-z]+ ", line) for line in lines
        )
        if len(counts) == 1 and counts != {0} and not is_prose:
            return separator
    return None


def in_form_of(original: Any, table: pd.DataFrame, rows: Rows) -> Any:
    """The table, in which ``rows`` have changed, in the form that it was made from."""
    if isinstance(original, pd.DataFrame):
        return table
    if isinstance(original, pd.Series):
        return table.iloc[:, 0].rename(original.name)
    if form(original) == "pandas":
        return original
    if form(original) == "frame":
        return as_frame_like(original, table)
    if form(original) == "list":
        items, separator = list(original), _separator_of(original)
        for at, cells in zip(rows, table.iloc[rows].to_dict("records"), strict=True):
            items[at] = _with_fields(items[at], cells, separator)
        return items
    array = as_array(original)
    if array.dtype.names:
        return np.array(list(table.itertuples(index=False, name=None)), array.dtype)
    changed = np.empty_like(array, dtype=object if array.dtype.kind == "U" else None, subok=False)
    changed[...] = table.to_numpy().reshape(array.shape)
    if form(original) == "tensor":
        return original.new_tensor(changed)
    return changed.astype(str) if array.dtype.kind == "U" else changed


def _fields(item: Any, separator: str | None) -> dict[Any, Any]:
    if separator:
        return dict(enumerate(item.rstrip("\n").split(separator)))
    if dataclasses.is_dataclass(item):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    return item if isinstance(item, dict) else dict(enumerate(item if shape(item) else [item]))


def _with_fields(item: Any, cells: dict[Any, Any], separator: str | None) -> Any:
    old = _fields(item, separator)
    new = {name: None if value is None else cells[name] for name, value in old.items()}
    if separator:
        line = separator.join(map(str, new.values()))
        return f"{line}\n" if item.endswith("\n") else line
    if isinstance(item, dict):
        return new
    if dataclasses.is_dataclass(item):
        changed = copy.copy(item)
        for name, value in new.items():
            object.__setattr__(changed, name, value)
        return changed
    if not shape(item):
        return new[0]
    makers = {"array": np.array, "tensor": getattr(item, "new_tensor", None)}
    remake: Any = makers.get(form(item)) or getattr(item, "_make", type(item))
    return remake(list(new.values()))
