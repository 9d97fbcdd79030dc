"""The files that a script reads and writes.

A table in a file is a source by itself. A replay alters the file in the mirror, so that it does not
matter which library reads it, how often, in what pieces, or with what query.
"""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.arrays import READER
from claimbench.leaks.adapters.columns import canonical, levels_of
from claimbench.leaks.adapters.files import DelimitedText, StoredTable, can_hold_tables, read_tables
from claimbench.leaks.adapters.values import Rows, form
from claimbench.leaks.replay.alter import alter_rows
from claimbench.leaks.runtime.sandbox import Sandbox
from claimbench.leaks.tracking.lineage import by_content
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Tag
from claimbench.leaks.tracking.trace import UNKNOWN, first_row_for
from claimbench.support.fingerprint import digest

MOST_COMPARED = 64
"""The rows, and the columns, by which a table is recognised."""
MOST_RECENT = 8


@dataclass(eq=False)
class FileTable:
    """A table in a file that the script has opened."""

    path: Path
    stored: StoredTable
    first_row: int
    next_position: int = 0
    """Where the next chunk would start."""

    def positions_of(self, table: pd.DataFrame) -> Rows | None:
        """Where a table's rows are in the file, if that is where they came from."""
        size, total = len(table), len(self.stored.table)
        starts = dict.fromkeys([self.next_position % total, total - size, 0])
        agreement = {start: self._equal_columns(table, start) for start in starts}
        start = max(agreement, key=agreement.__getitem__)
        if not agreement[start]:
            return self._by_content(table)
        self.next_position = start + size
        return np.maximum(start + np.arange(size), UNKNOWN)

    def position_of(self, record: Any) -> int | None:
        """Where a line, or a record from the csv module, is in the file."""
        if not isinstance(self.stored, DelimitedText):
            return None
        turns = self._positions_by_record.get(self.stored.fields_of(record))
        return next(turns) if turns else None

    def _equal_columns(self, table: pd.DataFrame, start: int) -> int:
        if not -1 <= start <= len(self.stored.table) - len(table):  # -1 takes in the header
            return 0
        sample = np.unique(np.linspace(start < 0, len(table) - 1, MOST_COMPARED).astype(int))
        ours = _varied_columns(self.stored.table.iloc[start + sample, : 4 * MOST_COMPARED])
        return len(ours & _varied_columns(table.iloc[sample, :MOST_COMPARED]))

    def _by_content(self, table: pd.DataFrame) -> Rows | None:
        """For a query that filters or sorts: match on the columns that it left as they were."""
        ours = self.stored.table
        if not (table.columns.is_unique and ours.columns.is_unique):
            return None
        names = table.columns.intersection(ours.columns)
        names = [name for name in names if levels_of(table[name]) <= levels_of(ours[name])]
        if not names or ours[names].duplicated().mean() > 0.1:
            return None
        return by_content(table[names], ours[names], np.arange(len(ours)))

    @cached_property
    def _positions_by_record(self) -> "dict[tuple[str, ...], cycle[int]]":
        assert isinstance(self.stored, DelimitedText)
        positions = defaultdict(list)
        for position, record in enumerate(self.stored.records):
            positions[self.stored.fields_of(record)].append(position)
        return {record: cycle(places) for record, places in positions.items()}


@dataclass
class DataFiles:
    """Tells a file of fresh data from one that the script made out of other data."""

    state: RunState
    sandbox: Sandbox
    recent: list[FileTable] = field(default_factory=list)
    """The tables of the files that were opened last, the latest first."""
    read_back: list[Tag] | None = None
    """If the file that was opened last was made from other data: the tags of what went in."""
    _opened: dict[tuple[Path, int], list[FileTable]] = field(default_factory=dict)
    _written: dict[Path, list[Tag]] = field(default_factory=dict)

    def before_call(self, operation: Operation, path: Path) -> None:
        """Get a file ready for a call that may be about to read it."""
        if not READER.search(operation.name) or not os.path.isfile(path):  # noqa: PTH113
            return
        self.read_back = self._origins(path)
        if self.read_back is not None or not can_hold_tables(path):
            return
        version = path, path.stat().st_mtime_ns
        if version not in self._opened:
            self._opened[version] = self._open(path)
        tables = self._opened[version]
        self.recent = [*tables, *(table for table in self.recent if table not in tables)]
        del self.recent[max(MOST_RECENT, len(tables)) :]

    def after_call(self, operation: Operation) -> None:
        """Note what a call may have written."""
        if READER.search(operation.name):
            return
        data = [
            tag
            for value, tag in operation.inputs
            if form(value) != "text" and not isinstance(value, os.PathLike)
        ]
        for path in operation.paths if data else ():
            self.read_back = None
            self._written[path] = data
            self._written[path.with_name(f"{path.name}.npy")] = data  # as np.save may name it

    def _origins(self, path: Path) -> list[Tag] | None:
        if not self.sandbox.has_changed(path):
            return None
        if tags := self._written.get(path):
            sources = filter(None, map(self.state.source_of, tags))
            is_made_up = all(source.is_generated for source in sources)
            return None if is_made_up and not any(tag.statistics for tag in tags) else tags
        sources_read = [
            source
            for source in self.state.trace.sources.values()
            if not (source.is_generated or source.is_item)
        ]
        return [] if sources_read else None

    def _open(self, path: Path) -> list[FileTable]:
        content, plan, times = digest(path.read_bytes()), self.state.plan, path.stat()
        tables = []
        for number, stored in enumerate(read_tables(path)):
            first_row = first_row_for(digest(f"{content} {number}"))
            tables.append(FileTable(path, stored, first_row))
            if plan and len(rows := plan.positions_in(first_row, len(stored.table))):
                uses = plan.uses_of(first_row)
                self.sandbox.make_private(path)
                stored.save(alter_rows(stored.table, rows, plan.alteration, uses), rows)
                os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # it is not the script's
        return tables


def _varied_columns(table: pd.DataFrame) -> set[tuple[object, ...]]:
    columns = {tuple(map(canonical, column.tolist())) for _, column in table.items()}
    return {column for column in columns if len(set(column) - {None}) > 1}
