"""Where rows enter a script. In a replay, those that come from no data file are altered here."""

import fnmatch
import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.arrays import GENERATORS, READER
from claimbench.leaks.adapters.columns import FILE_NAME, is_text
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.sketches import sketch
from claimbench.leaks.adapters.tables import as_table, in_form_of
from claimbench.leaks.adapters.values import form, index_of, is_instance, row_count, shape
from claimbench.leaks.replay.alter import alter_item, alter_rows
from claimbench.leaks.runtime.calls import Address
from claimbench.leaks.tracking.data_files import DataFiles, FileTable
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Tag
from claimbench.leaks.tracking.trace import POSITION_BITS, UNKNOWN, Filter, Source, first_row_for
from claimbench.support.fingerprint import digest

LEAST_ROWS = 8
LARGEST_LOOKUP = 20
MOST_KEPT = 16
"""Copies are kept of this many sources from one line, as a line in a loop only makes noise."""


class Sources:
    """Gives rows their ids."""

    def __init__(self, state: RunState, files: DataFiles, test_files: Sequence[str]) -> None:
        self.state, self.files, self.test_files = state, files, test_files
        self.tables: dict[int, pd.DataFrame] = {}
        """The original content of each source."""
        self.generated: dict[Address, tuple[bytes, Source]] = {}
        """Generated values, to be recorded if they turn out to be the data."""
        self.largest = 0
        self._altered: dict[int, tuple[Any, Any]] = {}

    def current(self, value: Any) -> Any:
        """The altered copy of a value, if the script reaches the original a second time."""
        return self._altered.get(id(value), (value, value))[1]

    def is_item(self, operation: Operation, value: Any) -> bool:
        """Whether a call has just read one image, or one of many documents."""
        name, receiver = operation.name, self.state.tags.get(operation.receiver)
        if name in ("read", "read_text"):
            return form(value) == "text" and receiver is not None and receiver.row is not None
        is_opened = name in ("open", "load_img") and is_instance(value, "PIL.Image", "Image")
        return is_opened or (name in ("imread", "imdecode") and form(value) == "array")

    def add_item(self, operation: Operation, value: Any) -> tuple[Any, Tag]:
        origins, self.files.read_back = self.files.read_back, None
        for written in origins or ():
            if written.row is not None:
                return value, self.state.combine(operation, written).for_row(written.row)
        content = value if form(value) == "text" else np.asarray(value)
        first_row = first_row_for(digest(content))
        source = Source(first_row, 1, np.size(content) + 1, operation.site.id, self.state.time)
        source.is_item = True
        self._register(source, operation.paths)
        for _, tag in operation.inputs:
            self.state.link(source.rows, tag.any_rows)
            if tag.row is not None:
                self.state.trace.items_named.append((tag.row, first_row))
        if self.state.plan and len(self.state.plan.positions_in(first_row, 1)):
            value = alter_item(value)
        return value, Tag(operation.site.id, row=first_row, basis=1)

    def add(self, operation: Operation, value: Any, is_derived: bool = False) -> tuple[Any, Tag]:
        """Take a table as a source. A list is altered in place, and anything else as a copy."""
        if shape(value)[0] >= 2**POSITION_BITS:
            raise MemoryError(f"At most {2**POSITION_BITS:,} rows can be followed.")
        is_made = operation.site.kind == "operator" or (
            operation.module.startswith(GENERATORS) and not READER.search(operation.name)
        )
        if not (is_made or is_derived):
            if tag := self._read_back(operation, value):
                return value, tag
            if tag := self._from_file(operation, value):
                return self._hold_query(operation, value, tag)
            is_derived = operation.role is Role.QUERY or self.files.read_back is not None
        return self._add_in_memory(operation, value, is_made or form(value) == "list", is_derived)

    def each_record(self, operation: Operation, items: Iterable[Any]) -> Iterator[Any]:
        """Tag the lines, records or chunks that a loop takes from a data file, as they come."""
        tables, misses = self.files.recent, 0
        for item in items:
            record = item[-1] if type(item) is tuple and len(item) == 2 else item  # by enumerate
            if misses < 3 and self.state.tags.get(record) is None:  # a header is no record
                tag = self._record_tag(operation, record, tables)
                misses = 0 if tag else misses + 1
                is_split = tag and tag.row is not None and not isinstance(record, str)
                fields = record.values() if isinstance(record, dict) else record
                for value in [record, *(fields if is_split else ())]:
                    self.state.tags.set(value, tag)
            yield item

    def _record_tag(self, operation: Operation, record: Any, tables: list[FileTable]) -> Tag | None:
        if len(shape(record)) == 2:
            return self._from_file(operation, record)
        for table in tables if isinstance(record, str | list | dict) else ():
            if (position := table.position_of(record)) is not None:
                self._register_file(operation, table)
                return Tag(operation.site.id, row=table.first_row + position, basis=1)
        return None

    def _read_back(self, operation: Operation, value: Any) -> Tag | None:
        """What the script wrote to a file and now reads again keeps its rows."""
        if operation.role is Role.QUERY:
            return None
        for written in self.files.read_back or ():
            if row_count(written.rows) == row_count(value):
                return self.state.combine(operation, written).for_rows(
                    written.rows, index_of(value)
                )
        return None

    def _from_file(self, operation: Operation, value: Any) -> Tag | None:
        table = as_table(value) if self.files.recent else None
        for candidate in self.files.recent if table is not None else ():
            if (positions := candidate.positions_of(table)) is not None:
                self._register_file(operation, candidate)
                rows = np.where(positions == UNKNOWN, UNKNOWN, candidate.first_row + positions)
                return Tag(operation.site.id, rows, index=index_of(value), basis=len(rows))
        return None

    def _hold_query(self, operation: Operation, value: Any, tag: Tag) -> tuple[Any, Tag]:
        """A query may filter or sort by altered values. It gets back the rows that it first had."""
        source, rows = self.state.source_of(tag), tag.rows
        if operation.role is not Role.QUERY or form(value) == "list" or rows is None or not source:
            return value, tag
        self.state.trace.filters[operation.execution] = Filter(
            source.rows, np.isin(source.rows, rows)
        )
        table: Any = as_table(value)
        held_rows, held = self.state.recorder.hold(
            (operation.execution, "query"), lambda: (rows, table)
        )
        if np.array_equal(held_rows, rows) or not pd.Index(rows).is_unique:
            return value, tag
        places = pd.Index(rows).get_indexer(held_rows)
        own_places = len(table) + np.arange(
            len(held)
        )  # a row that was filtered out stays as it was
        merged = pd.concat([table, held]).iloc[np.where(places < 0, own_places, places)]
        value = in_form_of(value, merged.set_axis(held.index), np.arange(len(held)))
        return value, tag.for_rows(held_rows, index_of(value))

    def _register_file(self, operation: Operation, file: FileTable) -> None:
        if file.first_row not in self.tables:
            self.tables[file.first_row] = table = file.stored.table
            source = Source(
                file.first_row, len(table), table.shape[1], operation.site.id, self.state.time
            )
            self._register(source, [file.path])

    def _add_in_memory(
        self, operation: Operation, value: Any, is_generated: bool, is_derived: bool
    ) -> tuple[Any, Tag]:
        site, original, address = operation.site.id, value, operation.next_address("source")
        if is_generated:  # altering one source must not shift the random numbers of the next
            value = self.state.recorder.restore(address, value)
        first_row = first_row_for(digest(sketch(value).numbers))
        if first_row not in self.state.trace.sources:
            source = Source(first_row, shape(value)[0], 1, site, self.state.time, is_generated)
            source.is_derived = is_derived
            self._describe(source, value, keep=operation.count < MOST_KEPT)
            self._register(source, operation.paths)
            if is_generated and first_row in self.tables and not _holds_paths(value):
                self.generated[address] = pickle.dumps(value), source
        source, plan = self.state.trace.sources[first_row], self.state.plan
        if plan and len(rows := plan.positions_in(first_row, source.size)):
            value = alter_rows(value, rows, plan.alteration, plan.uses_of(first_row))
        if value is not original and isinstance(original, list):
            original[:], value = value, original
        elif value is not original:
            self._altered[id(original)] = original, value
        return value, Tag(site, source.rows, index=index_of(value), basis=source.size)

    def _describe(self, source: Source, value: Any, keep: bool) -> None:
        table = as_table(value) if keep else None
        row_shape = shape(value[0]) if form(value) == "list" else shape(value)[1:]
        source.width, has_text = int(np.prod(row_shape)), False
        if table is not None:
            self.tables[source.first_row], source.width = table, table.shape[1]
            words = table.select_dtypes(exclude="number")
            has_text = any(is_text(column) for _, column in words.items())
        is_small = source.size <= LARGEST_LOOKUP or source.width == 1
        source.is_lookup = (
            source.is_generated and is_small and not (has_text or _holds_paths(value))
        )

    def _register(self, source: Source, paths: Sequence[Path]) -> None:
        source = self.state.trace.sources.setdefault(source.first_row, source)
        self.largest = max(self.largest, source.size)
        for path in paths if self.test_files else ():
            real = Path(self.files.sandbox.outside(os.path.realpath(path)))
            places = list(map(str, [real, *real.parents]))
            source.is_test_file |= any(fnmatch.filter(places, glob) for glob in self.test_files)


def _holds_paths(value: Any) -> bool:
    first = value[0] if form(value) in ("list", "array") else None
    return isinstance(first, PurePath) or (isinstance(first, str) and bool(FILE_NAME.search(first)))
