"""Rows in plain lists and loops, and in arrays that are filled piece by piece."""

from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass, replace
from itertools import islice
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.arrays import is_indexer, table_behind
from claimbench.leaks.adapters.sketches import sketch
from claimbench.leaks.adapters.values import Rows, form, index_of, is_array, row_count
from claimbench.leaks.tracking.lineage import by_label, select
from claimbench.leaks.tracking.sources import LEAST_ROWS, Sources
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.statistics import after_store
from claimbench.leaks.tracking.tags import Tag
from claimbench.leaks.tracking.trace import POSITION_BITS, UNKNOWN

MOST_MEMBERS = 5000


class Containers:
    """Tags the items of lists and loops, and the collections that are built from them."""

    def __init__(self, state: RunState, sources: Sources) -> None:
        self.state, self.tags, self.sources = state, state.tags, sources

    def collect(self, operation: Operation, value: Any, depth: int = 2) -> None:
        """Add an operand, and what it contains, to the operation's inputs."""
        is_list = form(value) == "list"
        tag = self.examine(operation, value) if is_list else self.tags.get(value)
        if tag:
            operation.inputs.append((value, tag))
        if depth and (isinstance(value, dict) or (is_list and not (tag and tag.has_rows))):
            for member in islice(members_of(value), MOST_MEMBERS):
                self.collect(operation, member, depth - 1)

    def examine(self, operation: Operation, items: Any) -> Tag | None:
        """A list's tag. One of data that nothing is known about becomes a source."""
        tag, size = self.tags.get(items), len(items)
        is_current = tag and (tag.examined == size or (tag.row is not None and tag.examined < 0))
        if tag and (is_current or size == row_count(tag.rows)):
            return tag
        rows = self.rows_of_items(items, tag)
        if rows is None and size < LEAST_ROWS:
            return None if tag and tag.has_rows else tag
        members = list(filter(None, map(self.tags.get, islice(items, MOST_MEMBERS))))
        found = self.state.combine_tags(operation.site.id, [*members, *filter(None, [tag])])
        found.rows, found.examined, found.appended = rows, size, tag.appended if tag else None
        found.merge_equal_rows()
        is_new = 2 * found.basis < size and not found.scores and not found.predictions
        holds_tables = any(member.rows is not None for member in members)
        if rows is None and is_new and not holds_tables and _are_examples(items):
            found = self.sources.add(operation, items)[1]
        self.tags.set(items, found)
        return found

    def rows_of_items(self, items: Any, tag: Tag | None = None) -> Rows | None:
        if not len(items):
            return None
        if tag and tag.appended and len(tag.appended) == len(items):
            rows = np.array(tag.appended)
        elif self.row_of(items[0]) == self.row_of(items[-1]) == UNKNOWN:
            return None
        else:
            rows = np.array([self.row_of(item) for item in items])
        source = self.state.trace.source_of(int(rows.max()))
        if source is None or (rows == UNKNOWN).mean() > 0.5:
            return None
        is_wording = form(items[0]) == "text" or 2 * source.size <= len(rows)
        return None if source.is_lookup and is_wording else rows

    def row_of(self, value: Any) -> int:
        """The row of a value, or of the record that it is."""
        if (tag := self.tags.get(value)) and tag.row is not None:
            return tag.row
        tags = map(self.tags.get, islice(members_of(value), 64))
        rows = {tag.row for tag in tags if tag and tag.row is not None}
        if len(rows) > 2 or len({row >> POSITION_BITS for row in rows}) < len(rows):
            return UNKNOWN  # several examples, and no record
        return max(sorted(rows), key=self._width, default=UNKNOWN)

    def _width(self, row: int) -> int:
        source = self.state.trace.source_of(row)
        return source.width if source else 0

    def mark_row(self, value: Any, tag: Tag, row: int, depth: int = 2) -> None:
        """Tag one item of a collection that has ``tag``, and the fields of a record."""
        known = self.tags.get(value)
        if known is None or form(value) in ("text", "number") or not known.has_rows:
            self.tags.set(value, tag.for_row(row))
        for member in islice(members_of(value), 64) if depth else ():
            self.mark_row(member, tag, row, depth - 1)

    def each(self, items: Iterable[Any], tag: Tag) -> Iterator[Any]:
        """The items of a collection that has ``tag``, each tagged with its row as it comes."""
        outer, source = self.state.loop, self.state.source_of(tag)
        rows = iter(() if tag.rows is None else tag.rows.tolist())
        is_data, size = source is not None and not source.is_lookup, row_count(tag.rows)
        try:
            for count, item in enumerate(items):
                row = next(rows, tag.row)
                last = item[-1] if type(item) is tuple and item else item
                if tag.is_indirect and tag.predictions and is_array(last) and len(last) == size:
                    stage = replace(tag.for_rows(tag.rows), variant=(count,))
                    self.tags.set(last, stage)
                elif tag.is_indirect and tag.index is not None and _is_group(item):
                    self.tags.set(item[1], tag.for_rows(by_label(item[1], tag), item[1].index))
                elif row is not None and row != UNKNOWN:
                    self.mark_row(item, tag, row)
                    self.state.loop = (row, self.state.time) if is_data else outer
                yield item
        finally:
            self.state.loop = outer

    def row_in_hand(self, value: Any) -> int:
        """The row of a value, taking one that was made afresh in a loop to belong to its row."""
        row, tag = self.row_of(value), self.tags.get(value)
        if row != UNKNOWN or self.state.loop is None:
            return row
        source = tag and self.state.source_of(tag)
        return self.state.loop[0] if not source or source.time > self.state.loop[1] else UNKNOWN

    def grow(self, operation: Operation, tag: Tag, old: Tag | None) -> None:
        """After ``append``, ``extend`` or ``+=`` on a list, whose new tag is ``tag``."""
        items, added = operation.operands[:2]
        added_tag, size = self.tags.get(added), row_count(added) or 0
        if operation.name == "append":
            rows = [self.row_in_hand(added)]
            if rows != [UNKNOWN]:
                self.mark_row(added, tag, rows[0], depth=0)
                if added_tag and added_tag.rows is not None:
                    self.tags.set(added, added_tag.for_row(rows[0]))
        elif added_tag and added_tag.rows is not None and len(added_tag.rows) == size:
            rows = added_tag.rows.tolist()
        else:
            rows = [self.row_in_hand(added)] * size
        before = len(items) - len(rows)
        if old and old.appended is not None and len(old.appended) == before:
            tag.appended = old.appended
        elif old and old.rows is not None and len(old.rows) == before:
            tag.appended = old.rows.tolist()
        else:
            tag.appended = [self.row_of(item) for item in items[:before]]
        tag.appended += rows

    def store(self, operation: Operation) -> None:
        """After ``target[key] = value``."""
        target, key, value = operation.operands
        owner = target.obj if is_indexer(target) else target
        if (whole := table_behind(owner)) is not None:  # as in table[i][j] = value
            offset = np.lib.array_utils.byte_bounds(owner)[0] - whole.ctypes.data
            target = owner = whole
            key = offset // whole.strides[0]
        old, new, size = self.tags.get(owner), self.tags.get(value), row_count(owner)
        tag = self.state.combine(operation, old)
        tag.statistics = after_store(owner, key, old, tag, new)
        if isinstance(owner, pd.DataFrame):  # it may have columns that no model gets
            tag.transformers = ()
        self.tags.set(owner, tag)
        if old:
            tag.rows, tag.row, tag.index = old.rows, old.row, old.index
            tag.filled_at, tag.appended = old.filled_at, old.appended
        row, rows = self.row_in_hand(value), new.rows if new and not new.is_indirect else None
        if self.state.loop and tag.filled_at is not None and row == tag.row:
            row = self.state.loop[0]  # the value was read from the target, as in `+=`
        if size is None or (row == UNKNOWN and rows is None):
            return
        tag.index = index_of(owner)
        view = Tag(tag.site, is_indirect=target is not owner, index=tag.index)
        places = select(target, view, key, np.arange(size)) if form(key) != "text" else None
        places = np.arange(size) if places is None else places
        if not is_array(places):
            self._store_row(tag, int(places), row, size)
        elif rows is not None and len(rows) == len(places) and tag.row is None:
            if tag.rows is None or len(tag.rows) != size:
                tag.rows = np.full(size, UNKNOWN)
            known = tag.rows[places]
            self.state.link(known, rows)
            if (known == UNKNOWN).any():
                tag.rows = tag.rows.copy()
                tag.rows[places] = np.where(known == UNKNOWN, rows, known)

    def _store_row(self, tag: Tag, place: int, row: int, size: int) -> None:
        """An array that only ever takes one row's values is that row's, not a table."""
        if row == UNKNOWN:
            return
        if not tag.has_rows:
            tag.row, tag.filled_at = row, place
        elif tag.filled_at is not None and tag.row not in (None, row):
            tag.rows = np.full(size, UNKNOWN)
            tag.rows[[tag.filled_at, place]], tag.row = (tag.row, row), None
        elif tag.rows is not None and len(tag.rows) == size and tag.rows[place] == UNKNOWN:
            tag.rows[place] = row


def _are_examples(items: Any) -> bool:
    item = items[0]
    if is_array(item) and not np.ptp(sketch(items[:100]).numbers):  # blanks, to be filled in
        return False
    if isinstance(item, str):
        return not item.startswith("{")  # JSON is data once it is parsed
    return form(item) != "other" or isinstance(item, dict | PurePath) or is_dataclass(item)


def members_of(value: Any) -> Iterable[Any]:
    if is_dataclass(value) and not isinstance(value, type):
        return getattr(value, "__dict__", {}).values()
    return value.values() if isinstance(value, dict) else value if form(value) == "list" else ()


def _is_group(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], pd.DataFrame)
