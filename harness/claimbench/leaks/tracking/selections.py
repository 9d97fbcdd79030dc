"""Which rows go where. The first run records it, and a replay is held to it."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters import arrays
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import (
    Rows,
    form,
    index_of,
    is_array,
    is_mask,
    row_count,
    shape,
    take,
)
from claimbench.leaks.replay.recorder import MOST_RECORDED
from claimbench.leaks.tracking.lineage import derive_rows, select
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Input
from claimbench.leaks.tracking.trace import Filter


class Selections:
    """Holds masks, samples, sorts, splits and folds to those of the first run."""

    def __init__(self, state: RunState) -> None:
        self.state, self.hold = state, state.recorder.hold

    def hold_key(self, operation: Operation, key: Any) -> Any:
        """The key of ``data[key]``, if it picks rows."""
        data = operation.receiver
        tag = self.state.tags.get(data)
        if tag is None or tag.rows is None or operation.count >= MOST_RECORDED:
            return key
        row_key = key[0] if isinstance(key, tuple) and key else key
        if not (shape(row_key) or isinstance(row_key, slice)):
            return key
        if not shape(select(data, tag, key, tag.rows)):
            return key
        if is_mask(row_key):
            row_key = np.array(row_key, bool)
            self.state.trace.filters[operation.execution] = Filter(tag.rows, row_key)
        choice = len(tag.rows), copy.copy(row_key)
        size, held = self.hold((operation.execution, "key"), lambda: choice)
        if not self.state.plan or size != len(tag.rows):
            return key
        if shape(held) == shape(key):
            self.state.tags.set(held, self.state.tags.get(key))
        return (held, *key[1:]) if isinstance(key, tuple) else held

    def hold_result(
        self, operation: Operation, table: Input, result: Any, rows: Rows
    ) -> tuple[Any, Rows]:
        """The rows that a call such as ``df.sample`` or ``df.query`` picked from its input."""
        name, (data, tag) = operation.name, table
        if name == "duplicated":  # altering a row must not bring back its copies
            return self.hold((operation.execution, name), result.copy), rows
        data = data.obj if arrays.is_grouped(data) else data
        picks = name in arrays.SELECTIONS or name in arrays.BY_POSITION
        if not picks or tag.rows is None or not is_array(data):
            return result, rows
        if name in arrays.FILTERS and rows is not tag.rows:
            self.state.trace.filters[operation.execution] = Filter(
                tag.rows, np.isin(tag.rows, rows)
            )
        held, index = self.hold((operation.execution, "rows"), lambda: (rows, index_of(result)))
        is_plain = type(data) is type(result) and shape(data)[1:] == shape(result)[1:]
        if np.array_equal(held, rows) or not is_plain:
            return result, rows
        places = dict(zip(tag.rows.tolist(), range(len(tag.rows)), strict=True))
        if not places.keys() >= set(held.tolist()):
            return result, rows
        result = take(data, np.array([places[row] for row in held.tolist()], np.int64))
        return (result if index is None else result.set_axis(index)), held

    def replacement(
        self, operation: Operation, as_source: Callable[[Any], Any]
    ) -> Callable[..., Any] | None:
        """For a function that splits or shuffles, one that does the same by recorded positions."""
        if operation.role is Role.SPLIT:
            return partial(self._divide, operation, as_source)
        if operation.name in arrays.SELECTIONS and isinstance(operation.receiver, pd.DataFrame):
            return partial(self._select_from_table, operation)
        if operation.role is Role.FOLDS:
            return partial(self._folds, operation)
        if operation.role is Role.SHUFFLE:
            return partial(self._shuffle, operation)
        return None

    def _divide(self, operation: Operation, as_source: Any, /, *data: Any, **options: Any) -> Any:
        function, sizes = operation.callee, {row_count(array) or 0 for array in data}
        if len(sizes) != 1 or 0 in sizes:
            return function(*data, **options)
        address = operation.execution, f"positions of {sizes}"
        parts = self.hold(address, lambda: function(np.arange(max(sizes)), **options))
        operation.parts = parts if isinstance(parts, list) else [parts]
        operation.divided = list(map(as_source, data))
        pieces = [take(array, part) for array in operation.divided for part in operation.parts]
        return pieces if len(pieces) > 1 else pieces[0]

    def _select_from_table(self, operation: Operation, /, *arguments: Any, **options: Any) -> Any:
        """With ``inplace=True``, the rows are picked on a copy, which is then put in place."""
        table = operation.receiver
        tag = self.state.tags.get(table)
        if operation.name == "query":  # its variables are those of the script's frame
            options["level"] = options.get("level", 0) + 1
        if not options.get("inplace") or tag is None or tag.rows is None:
            return operation.callee(*arguments, **options)
        result = operation.callee(*arguments, **options | {"inplace": False})
        rows = derive_rows(operation, result, [(table, tag)])
        if rows is not None:
            result, rows = self.hold_result(operation, (table, tag), result, rows)
        table._update_inplace(result)  # which is how pandas itself ends these methods
        self.state.tags.set(table, tag.for_rows(rows, table.index))
        return None

    def _folds(self, operation: Operation, /, *data: Any, **options: Any) -> Any:
        split = partial(operation.callee, *data, **options)
        folds = self.hold((operation.execution, "folds"), lambda: list(split()))
        return (copy.deepcopy(fold) for fold in folds)

    def _shuffle(self, operation: Operation, data: Any, /, **options: Any) -> None:
        shuffle, tag = operation.callee, self.state.tags.get(data)
        if tag is None or tag.rows is None or options or form(data) not in ("list", "array"):
            shuffle(data, **options)
            return

        def permutation() -> Rows:
            positions = np.arange(len(data))
            shuffle(positions)
            return positions

        order = self.hold((operation.execution, f"order of {len(data)}"), permutation)
        data[:], tag.rows, tag.appended = take(data, order), tag.rows[order], None
