"""Decide whether one value has rows, belongs to one row, is a statistic, or is new data."""

from dataclasses import replace
from typing import Any

import numpy as np

from claimbench.leaks.adapters import arrays
from claimbench.leaks.adapters.libraries import is_wrapper
from claimbench.leaks.adapters.roles import MODEL_ROLES
from claimbench.leaks.adapters.values import Rows, form, index_of, is_array, row_count, shape
from claimbench.leaks.tracking.containers import Containers
from claimbench.leaks.tracking.lineage import derive_rows, holds_rows_indirectly, select
from claimbench.leaks.tracking.selections import Selections
from claimbench.leaks.tracking.sources import LEAST_ROWS, Sources
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Input, Tag
from claimbench.leaks.tracking.trace import POSITION_BITS, UNKNOWN, Source
from claimbench.support.arrays import as_array


class Placement:
    """Makes the tag for one result of an operation."""

    def __init__(self, state: RunState, sources: Sources, containers: Containers) -> None:
        self.state, self.tags, self.selections = state, state.tags, Selections(state)
        self.sources, self.containers = sources, containers

    def describe(self, operation: Operation, result: Any) -> tuple[Any, Tag | None]:
        """The result, which a replay may have changed, and its tag."""
        site = operation.site
        if site.kind == "index" and (picked := self._picked(operation, result)):
            return result, picked
        tag, (tables, items) = self.state.combine(operation), self.ranked_inputs(operation)
        is_drawn = arrays.is_random_draw(operation)
        if site.kind == "gather":
            tag = self._gathered(operation, result, tables)
        elif operation.name in ("T", "transpose") and self._is_as_read(operation.receiver):
            tag.basis = 0  # the file has an example in each column
        elif site.is_call and arrays.READER.search(operation.name) and is_array(result):
            tag.basis = 0
        elif items and not is_drawn and (not tables or self._outweighs(items[0], tables[0])):
            tag.row = self._row(operation, items)
        elif stacked := self.stacked(operation, next(iter(operation.arguments), None), result):
            return stacked
        elif tables and is_wrapper(result):
            data = [value for value, _ in tables if shape(value)]
            tag.wrapped = tuple(sorted(data, key=lambda value: shape(value)[1:], reverse=True))
        elif tables:
            result = self._place(operation, result, tag, tables, is_drawn)
        if form(result) == "list":
            tag.merge_equal_rows()
        if is_drawn:
            tag.basis = row_count(tag.rows) or 0
        if not tag.has_rows and self._is_new(operation, result, tag):
            return self.sources.add(operation, result)
        return result, tag if operation.inputs or site.kind == "gather" else None

    def ranked_inputs(self, operation: Operation) -> tuple[list[Input], list[Input]]:
        """Inputs with rows, and with one row. Data that is read, wide and early comes first."""
        name, operands = operation.name, operation.operands
        leading = [operation.receiver] if operation.site.kind == "method" else []
        if name in arrays.BY_POSITION or name in arrays.REORDERINGS:
            leading += operation.arguments[:1]

        def rank(entry: Input) -> tuple[int, ...]:
            value, tag = entry
            if (source := self.state.source_of(tag)) is None:
                return (2,)
            is_leading = any(value is operand for operand in leading)
            return not is_leading, source.is_generated, -source.width, source.time

        inputs = [(value, tag) for value, tag in operation.inputs if tag.has_rows]
        if name in arrays.PRODUCTS:
            inputs = [(value, tag) for value, tag in inputs if value is not operands[-1]]
        inputs = sorted(inputs, key=rank) if len(inputs) > 1 else inputs
        tables = [(value, tag) for value, tag in inputs if tag.row is None]
        return tables, [(value, tag) for value, tag in inputs if tag.row is not None]

    def stacked(self, operation: Operation, pieces: Any, result: Any) -> tuple[Any, Tag] | None:
        """A list of arrays that each became one row: windows, or examples made one at a time."""
        if form(pieces) != "list" or not LEAST_ROWS <= len(pieces) == row_count(result):
            return None
        own, tags = self.tags.get(pieces), [self.tags.get(piece) for piece in pieces]
        parts = [(tag.rows, tag.basis) for tag in tags if tag and tag.rows is not None]
        if (own and own.has_rows) or len(parts) < len(pieces):
            return None
        last_rows = np.array([rows[-1] for rows, _ in parts])
        if len(np.unique(last_rows >> POSITION_BITS)) <= len(parts) / 2:  # windows onto a series
            return result, self.state.combine(operation).for_rows(last_rows)
        was_pooled = any(basis > 2 * len(rows) for rows, basis in parts)
        return self.sources.add(operation, result, is_derived=was_pooled)

    def _place(
        self, operation: Operation, result: Any, tag: Tag, tables: list[Input], is_drawn: bool
    ) -> Any:
        """Give a result the rows that it has from these tables."""
        main, source = tables[0][1], self.state.source_of(tables[0][1])
        # A model keeps its rows in order, though its results may share parts that belong to one.
        goes_by_items = form(result) == "list" and operation.role not in MODEL_ROLES
        rows = self.containers.rows_of_items(result) if goes_by_items else None
        if rows is None:
            rows = derive_rows(operation, result, tables)
        if rows is None and holds_rows_indirectly(operation, result, row_count(main.rows)):
            tag.rows, tag.is_indirect, tag.index = main.rows, True, main.index
        if rows is None or self._is_lookup(operation, rows):
            return result
        is_unselected = any(rows is table.rows for _, table in tables)
        if is_drawn and source and source.is_generated and is_unselected:
            return result  # only the parameters of the draw came from those rows
        result, tag.rows = self.selections.hold_result(operation, tables[0], result, rows)
        tag.index = index_of(result)
        for _, other in tables:
            self.state.link(rows, other.rows)
        return result

    def _is_as_read(self, table: Any) -> bool:
        tag = self.tags.get(table)
        source = tag and self.state.source_of(tag)
        return bool(tag and source and form(table) == "pandas" and source.site == tag.site)

    def _outweighs(self, item: Input, table: Input) -> bool:
        """Whether a table is only noise or weights, applied to one example."""
        mine, theirs = self.state.source_of(item[1]), self.state.source_of(table[1])
        if form(item[0]) == "number" or mine is theirs:
            return False
        return mine is None or theirs is None or theirs.is_generated or mine.is_item

    def _row(self, operation: Operation, items: list[Input]) -> int | None:
        """The row of a result that came from single rows. Pooling several makes a statistic."""
        left = self.tags.get(operation.receiver)
        if left and left.site == operation.site.id and not left.has_rows:  # a running total
            return None
        main, *others = (tag for _, tag in items)
        for other in others:
            sources = self.state.source_of(main), self.state.source_of(other)
            if other.row != main.row and _are_one_data_set(*sources):
                return None
            if sources[0] is not sources[1]:
                self.state.link(main.any_rows, other.any_rows)
        return main.row

    def _picked(self, operation: Operation, result: Any) -> Tag | None:
        """The tag of ``data[key]``, if the key picks rows. Leaves only the inputs that count."""
        data, key = operation.operands
        tag, key_tag = self.tags.get(data), self.tags.get(key)
        if tag is None or tag.rows is None:
            return None
        picked = select(data, tag, key, tag.rows)
        if picked is not None and key_tag and self._is_keyed(operation, tag, key_tag, picked):
            operation.inputs = [(key, key_tag)]
            return None
        # What chooses columns shapes the result. What chooses rows is held still, and so cannot.
        row_key = None if picked is None else key[0] if isinstance(key, tuple) else key
        column_keys = [
            (None, Tag(known.site, statistics=known.statistics))
            for value, known in operation.inputs[1:]
            if picked is None or (isinstance(key, tuple) and value is not row_key)
        ]
        operation.inputs = [(data, tag), *column_keys]
        if picked is None:
            return None
        common = self.state.combine(operation)
        if is_array(picked):
            return common.for_rows(picked, index_of(result))
        self.containers.mark_row(result, common, int(picked))
        return replace(self.tags.get(result) or common.for_row(int(picked)))

    def _is_keyed(self, operation: Operation, table: Tag, key: Tag, picked: Any) -> bool:
        """Whether the key is the data and the table only looked up, as in ``names[labels]``."""
        mine, theirs = self.state.source_of(table), self.state.source_of(key)
        if mine is None or theirs is None or mine is theirs:
            return False
        if not is_array(picked):
            return mine.is_lookup and not theirs.is_lookup
        is_read = not (theirs.is_generated or theirs.is_derived)
        has_repeats = len(np.unique(picked)) < len(picked)
        return self._is_lookup(operation, picked) or (is_read and has_repeats)

    def _is_lookup(self, operation: Operation, rows: Rows) -> bool:
        source = self.state.trace.source_of(int(rows.max(initial=UNKNOWN)))
        is_small = source is not None and source.is_lookup and 2 * source.size <= len(rows)
        return is_small and operation.name in arrays.LOOKUPS

    def _gathered(self, operation: Operation, result: Any, tables: list[Input]) -> Tag:
        """A comprehension has the rows of its items, or else of what it ran over."""
        is_list = form(result) == "list"
        tag = self.state.combine(operation, *map(self.tags.get, result if is_list else ()))
        tag.rows = self.containers.rows_of_items(result) if is_list else None
        if tag.rows is None and tables and not isinstance(result, dict | set):
            source, rows = self.state.source_of(tables[0][1]), tables[0][1].rows
            if source and not source.is_lookup and row_count(result) in (None, row_count(rows)):
                tag.rows, tag.is_indirect = rows, not is_list
        return tag

    def _is_new(self, operation: Operation, result: Any, tag: Tag) -> bool:
        """Whether an array is fresh data, as opposed to a statistic or data that was lost."""
        if not is_array(result) or shape(result)[0] < LEAST_ROWS:
            return False
        if not operation.inputs and (
            form(operation.receiver) == "pandas" or arrays.is_indexer(operation.receiver)
        ):
            return False
        untagged = [
            value for value in operation.operands if is_array(value) and not self.tags.get(value)
        ]
        basis = max([tag.basis, *(shape(value)[0] for value in untagged if _varies(value))])
        if 2 * basis >= shape(result)[0] or tag.scores or tag.model or tag.predictions:
            return False
        return _varies(result) and not getattr(result, "requires_grad", False)


def _are_one_data_set(first: Source | None, second: Source | None) -> bool:
    return first is second or bool(first and second and first.is_item and second.is_item)


def _varies(array: Any) -> bool:
    if form(array) in ("sparse", "pandas", "frame"):
        return True
    values = as_array(array)
    return values.dtype.kind not in "biuf" or bool(values.size and values.min() != values.max())
