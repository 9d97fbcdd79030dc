"""Which rows the result of an operation holds, given those of its operands.

These rules only say which rows to alter and to compare. A leak is shown by the replay.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.values import (
    Rows,
    as_number,
    form,
    is_array,
    row_count,
    shape,
    sketch,
)
from claimbench.leaks.tracking.scene import Operation
from claimbench.leaks.tracking.tags import Input, Tag
from claimbench.leaks.tracking.trace import UNKNOWN
from claimbench.support.arrays import as_array

REDUCTIONS = {
    "mean", "median", "std", "var", "sum", "min", "max", "nanmean", "nanmedian", "nanstd", "nanmin",
    "nanmax", "average", "ptp", "percentile", "nanpercentile", "quantile", "mode", "value_counts",
    "describe", "nunique", "unique", "bincount", "histogram", "corr", "cov", "corrcoef", "agg",
    "aggregate", "count", "size", "most_common", "columns", "dtypes",
}  # fmt: skip
SELECTIONS = {
    "sample", "sort_values", "sort_index", "take", "permutation", "choice", "dropna", "drop",
    "drop_duplicates", "query", "head", "tail", "nlargest", "nsmallest", "filter", "compress",
}  # fmt: skip
REORDERINGS = SELECTIONS | {
    "reindex", "permuted", "sort", "sorted", "choices", "merge", "join", "apply", "fit_resample",
    "get_group", "explode", "extract", "reversed",
}  # fmt: skip
BY_POSITION = {"delete", "take", "repeat", "tile", "flip", "flipud", "roll"}
JOINS = {
    "concat", "concatenate", "vstack", "hstack", "cat", "append", "extend", "row_stack", "stack",
    "array", "asarray", "Add",
}  # fmt: skip
ITERATORS = {"zip", "enumerate", "map", "iter", "tqdm", "iterrows", "itertuples", "items"}
RESHAPES = {"reshape", "view", "ravel", "flatten"}


def select(data: Any, tag: Tag, key: Any, rows: Rows) -> Any:
    """What ``data[key]`` picks from ``rows``: an array, one row, or None if it picks columns."""
    indexer = getattr(data, "name", "") if tag.hidden and tag.labels is not None else ""
    if isinstance(key, tuple) and (form(data) != "pandas" or indexer):
        key = key[0] if key else Ellipsis
    if key is Ellipsis or (tag.hidden and indexer not in ("loc", "iloc", "at", "iat")):
        return None
    if isinstance(key, range | slice) and indexer != "loc":
        return rows[key]
    if form(key) in ("tensor", "list"):
        key = as_array(key)
    if is_mask(key):
        return rows[np.asarray(key, np.bool_)] if shape(key) == rows.shape else None
    if indexer in ("loc", "at") or isinstance(data, pd.Series):
        picked = pd.Series(rows, index=tag.labels).loc[key]
        return picked.to_numpy() if is_array(picked) else picked
    if isinstance(data, pd.DataFrame) or key is None or isinstance(key, str):
        return None
    picked = rows[np.asarray(key, np.intp)]
    return picked if picked.ndim < 2 else picked.reshape(len(picked), -1)[:, -1]


def is_mask(key: Any) -> bool:
    return is_array(key) and "bool" in str(getattr(key, "dtype", ""))


def derive_rows(operation: Operation, result: Any, inputs: Sequence[Input]) -> Rows | None:
    """The rows of a call's or an operator's result. ``inputs`` have rows, the main one first."""
    name, size = operation.site.name, row_count(result)
    data, tag = inputs[0]
    assert tag.rows is not None
    is_window = tag.hidden and tag.labels is not None  # as in rolling(5).mean()
    if size is None or name.endswith("_like"):
        return None
    if name in REDUCTIONS and not is_window and not _is_along_rows(operation):
        return None
    if name in BY_POSITION and operation.module.startswith("numpy") and form(data) != "pandas":
        moved = _by_position(operation, data, tag.rows)
        if row_count(moved) == size and is_array(moved):
            return np.asarray(moved)
    if name in REORDERINGS and (name not in ("apply", "drop") or size != len(tag.rows)):
        found = by_label(result, tag) if _keeps_labels(operation) else None
        found = by_content(result, data, tag.rows) if found is None else found
        if found is not None or name in ("sort", "sorted", "sort_values", "choice", "permutation"):
            return found
    for _, one in inputs:
        if one.rows is not None and len(one.rows) == size:
            return one.rows
    is_join = name in JOINS or operation.receiver is np.r_
    if is_join and (joined := _joined(operation, inputs)) is not None and len(joined) == size:
        return joined
    if name in RESHAPES and size and len(tag.rows):
        if size % len(tag.rows) == 0:
            return tag.rows.repeat(size // len(tag.rows))
        if len(tag.rows) % size == 0 and len(np.unique(tag.rows)) == size:
            return tag.rows[:: len(tag.rows) // size]
    return None


def hides_rows(operation: Operation, result: Any, size: int | None) -> bool:
    """Whether a result still holds its input's rows, though not along a first axis."""
    if is_array(result):
        return len(shape(result)) > 1 and shape(result)[-1] == size
    is_view = form(result) == "other" and type(result).__module__.startswith("pandas")
    return is_view or operation.site.name in ITERATORS or operation.site.name.startswith("staged_")


def join_keys(operation: Operation) -> set[object]:
    """The columns that two tables are merged by: those named, or else those they share."""
    named = [operation.keyword(name) for name in ("on", "left_on", "right_on")]
    keys = {key for one in named for key in (one if form(one) == "list" else [one])} - {None}
    tables = [set(one.columns) for one in operation.operands if isinstance(one, pd.DataFrame)]
    return keys or (set.intersection(*tables) if len(tables) > 1 else set())


def by_label(result: Any, tag: Tag) -> Rows | None:
    if tag.labels is None or tag.rows is None or not isinstance(result, pd.DataFrame | pd.Series):
        return None
    labels = result.index
    if labels.nlevels > tag.labels.nlevels:  # groupby puts its keys in front
        labels = labels.droplevel(list(range(labels.nlevels - tag.labels.nlevels)))
    if not tag.labels.is_unique or labels.nlevels != tag.labels.nlevels:
        return None
    positions = tag.labels.get_indexer(labels)
    return None if (positions < 0).any() else np.asarray(tag.rows[positions])


def by_content(result: Any, data: Any, rows: Rows) -> Rows | None:
    """Match equal rows. Repeats take turns, so that a shuffle keeps them apart."""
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


def _keeps_labels(operation: Operation) -> bool:
    return operation.site.name != "merge" and not operation.keyword("ignore_index")


def _is_along_rows(operation: Operation) -> bool:
    axis = operation.keyword("axis", "dim")
    if axis is None and operation.arguments and "tile" not in operation.site.name:
        axis = operation.arguments[-1]  # the last argument of a percentile is no axis
    axes = axis if isinstance(axis, tuple) else (axis,)
    return axis == "columns" if isinstance(axis, str) else all(as_number(one) for one in axes)


def _by_position(operation: Operation, data: Any, rows: Rows) -> Any:
    """Make the same call on the row ids."""
    arguments = [one for one in operation.arguments if one is not data]
    if operation.keyword("axis") not in (None, 0):
        return None
    if operation.site.name == "tile":
        return np.tile(rows, np.ravel(arguments[0])[0])
    named = zip(operation.keywords, operation.operands, strict=True)
    function = getattr(np, operation.site.name)
    try:
        return function(rows, *arguments, **{name: value for name, value in named if name})
    except (TypeError, ValueError, IndexError):  # it worked along another axis
        return None


def _joined(operation: Operation, inputs: Sequence[Input]) -> Rows | None:
    """The rows of pieces laid end to end. A piece that is not tracked has unknown rows."""
    pieces = operation.operands if operation.site.kind == "operator" else operation.arguments
    if operation.site.name not in ("Add", "append"):
        pieces = pieces[0] if pieces and form(pieces[0]) == "list" else [v for v, _ in inputs]
    tags = {id(value): tag for value, tag in operation.inputs}
    parts = []
    for piece in pieces:
        tag, size = tags.get(id(piece)), row_count(piece)
        if tag and tag.rows is not None and len(tag.rows) == size:
            parts.append(tag.rows)
        elif size is not None:
            parts.append(np.full(size, UNKNOWN if not tag or tag.row is None else tag.row))
    return np.concatenate(parts) if parts else None
