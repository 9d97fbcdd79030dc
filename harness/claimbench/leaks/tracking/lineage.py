"""Which rows the result of an operation holds, given those of its operands.

These rules only say which rows to alter and to compare. A leak is shown by the replay.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters import arrays
from claimbench.leaks.adapters.sketches import sketch
from claimbench.leaks.adapters.values import (
    Rows,
    as_pandas,
    form,
    is_array,
    is_mask,
    row_count,
    shape,
)
from claimbench.leaks.tracking.state import Operation
from claimbench.leaks.tracking.tags import Input, Tag
from claimbench.leaks.tracking.trace import UNKNOWN
from claimbench.support.arrays import as_array


def select(data: Any, tag: Tag, key: Any, rows: Rows) -> Any:
    """What ``data[key]`` picks from ``rows``: an array, one row, or None if it picks columns."""
    indexer = data.name if arrays.is_indexer(data) else ""
    if isinstance(key, tuple) and (form(data) != "pandas" or indexer):
        key = key[0] if key else Ellipsis
    if key is Ellipsis or (tag.is_indirect and not indexer):
        return None
    if isinstance(key, range | slice):
        by_label = indexer == "loc" or isinstance(key.start or key.stop, str | pd.Timestamp)
        if not by_label:
            return rows[key]
    elif form(key) in ("tensor", "list", "frame"):
        key = as_array(key)
    if is_mask(key):
        return rows[np.asarray(key, np.bool_)] if shape(key) == rows.shape else None
    if indexer in ("loc", "at") or isinstance(data, pd.Series) or isinstance(key, slice):
        picked = pd.Series(rows, index=tag.index).loc[key]
        return picked.to_numpy() if is_array(picked) else picked
    if isinstance(data, pd.DataFrame) or np.asarray(key).dtype.kind not in "iuf":
        return None
    picked = rows[np.asarray(key, np.intp)]
    return picked if picked.ndim < 2 else picked.reshape(len(picked), -1)[:, -1]


def derive_rows(operation: Operation, result: Any, inputs: Sequence[Input]) -> Rows | None:
    """The rows of a call's or an operator's result. ``inputs`` have rows, the main one first."""
    name, size = operation.name, row_count(result)
    data, main = inputs[0]
    assert main.rows is not None
    if size is None or name.endswith("_like"):
        return None
    is_window = main.is_indirect and main.index is not None  # as in rolling(5).mean()
    if name in arrays.REDUCTIONS and not is_window and not arrays.is_along_rows(operation):
        return None
    if name in arrays.BY_POSITION and operation.package == "numpy" and form(data) != "pandas":
        moved = _by_position(operation, data, main.rows)
        if row_count(moved) == size and is_array(moved):
            return np.asarray(moved)
    if name in arrays.REORDERINGS and (name not in ("apply", "drop") or size != len(main.rows)):
        found = by_label(result, main) if _keeps_index(operation) else None
        found = by_content(result, data, main.rows) if found is None else found
        if found is not None or name in arrays.SORTS:
            return found
    for _, tag in inputs:
        if tag.rows is not None and len(tag.rows) == size:
            return tag.rows
    if name in arrays.JOINS or operation.receiver is np.r_:
        return _joined(operation, inputs, result)
    if name in arrays.RESHAPES and size and len(main.rows):
        if size % len(main.rows) == 0:
            return main.rows.repeat(size // len(main.rows))
        if len(main.rows) % size == 0 and len(np.unique(main.rows)) == size:
            return main.rows[:: len(main.rows) // size]
    return None


def holds_rows_indirectly(operation: Operation, result: Any, size: int | None) -> bool:
    """Whether a result still holds its input's rows, though not along a first axis."""
    if is_array(result):
        return len(shape(result)) > 1 and shape(result)[-1] == size
    if pd.api.types.is_scalar(result):
        return False
    is_view = form(result) == "other" and type(result).__module__.startswith(("pandas", "polars"))
    return is_view or operation.name in arrays.ITERATORS or operation.name.startswith("staged_")


def by_label(result: Any, tag: Tag) -> Rows | None:
    """Match a pandas result's rows by its index."""
    if tag.index is None or tag.rows is None or not isinstance(result, pd.DataFrame | pd.Series):
        return None
    index = result.index
    if index.nlevels > tag.index.nlevels:  # groupby puts its keys in front
        index = index.droplevel(list(range(index.nlevels - tag.index.nlevels)))
    if not tag.index.is_unique or index.nlevels != tag.index.nlevels:
        return None
    positions = tag.index.get_indexer(index)
    return None if (positions < 0).any() else np.asarray(tag.rows[positions])


def by_content(result: Any, data: Any, rows: Rows) -> Rows | None:
    """Match equal rows. Repeats take turns, so that a shuffle keeps them apart."""
    result, data = as_pandas(result), as_pandas(data)
    if isinstance(result, pd.DataFrame) and isinstance(data, pd.DataFrame):
        shared = result.columns.intersection(data.columns)
        result, data = result[shared], data[shared]
    if row_count(data) != len(rows) or shape(result)[1:] != shape(data)[1:] or 0 in shape(data):
        return None
    known: dict[float, list[int]] = {}
    for number, row in zip(sketch(data).numbers.round(9).tolist(), rows.tolist(), strict=True):
        known.setdefault(number, []).append(row)
    found, turns = [], dict.fromkeys(known, 0)
    for number in sketch(result).numbers.round(9).tolist():
        equals = known.get(number)
        found.append(equals[turns[number] % len(equals)] if equals else UNKNOWN)
        turns[number] = turns.get(number, 0) + 1
    matched = np.array(found, np.int64)
    return matched if (matched != UNKNOWN).sum() >= min(len(rows), len(found)) / 2 else None


def _keeps_index(operation: Operation) -> bool:
    return operation.name != "merge" and not operation.keyword("ignore_index")


def _by_position(operation: Operation, data: Any, rows: Rows) -> Any:
    """Make the same call on the row ids."""
    arguments = [argument for argument in operation.arguments if argument is not data]
    if operation.keyword("axis") not in (None, 0):
        return None
    if operation.name == "tile":
        return np.tile(rows, np.ravel(arguments[0])[0])
    try:
        return getattr(np, operation.name)(rows, *arguments, **operation.options)
    except (TypeError, ValueError, IndexError):  # it worked along another axis
        return None


def _joined(operation: Operation, inputs: Sequence[Input], result: Any) -> Rows | None:
    """The rows of pieces laid end to end. A piece that is not tracked has unknown rows."""
    if operation.keyword("axis") in (1, "columns"):  # side by side, aligned on their indexes
        return next(
            (rows for _, tag in inputs if (rows := by_label(result, tag)) is not None), None
        )
    pieces = operation.operands if operation.site.kind == "operator" else operation.arguments
    if operation.name not in ("Add", "append"):
        is_listed = bool(pieces) and form(pieces[0]) == "list"
        pieces = pieces[0] if is_listed else [value for value, _ in inputs]
    tags = {id(value): tag for value, tag in operation.inputs}
    parts = [np.empty(0, np.int64)]
    for piece in pieces:
        tag, size = tags.get(id(piece)), row_count(piece)
        if tag and tag.rows is not None and len(tag.rows) == size:
            parts.append(tag.rows)
        elif size is not None:
            parts.append(np.full(size, UNKNOWN if not tag or tag.row is None else tag.row))
    joined = np.concatenate(parts)
    return joined if len(joined) == row_count(result) else None
