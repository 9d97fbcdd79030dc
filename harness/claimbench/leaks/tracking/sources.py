"""Where rows enter a script. In a replay, this is where the test rows are altered."""

import fnmatch
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.tables import as_table
from claimbench.leaks.adapters.values import form, index_of, is_instance, shape, sketch
from claimbench.leaks.replay.alter import alter_item, alter_rows, is_text
from claimbench.leaks.tracking.pins import Pins
from claimbench.leaks.tracking.scene import Operation, Scene
from claimbench.leaks.tracking.tags import Tag
from claimbench.leaks.tracking.trace import POSITION_BITS, Source
from claimbench.support.fingerprint import digest

LEAST_ROWS = 8
MOST_PALETTE = 20
MOST_KEPT = 16
"""Copies are kept of this many sources from one line, as a line in a loop only makes noise."""
READER = re.compile(r"read|load|fetch|^make_|^from(file|txt)|genfromtxt")
FILE = re.compile(r"\w\.[a-zA-Z]{3,4}$")
GENERATORS = ("numpy", "random", "torch", "scipy.stats")


class Sources:
    def __init__(self, scene: Scene, pins: Pins, test_files: Sequence[str]) -> None:
        self.scene, self.pins, self.test_files = scene, pins, test_files
        self.tables: dict[int, pd.DataFrame] = {}
        """The original content of each source."""
        self._altered: dict[int, tuple[Any, Any]] = {}

    def current(self, value: Any) -> Any:
        """The altered copy of a value, if the script reaches the original a second time."""
        return self._altered.get(id(value), (value, value))[1]

    def is_item(self, operation: Operation, value: Any) -> bool:
        """Whether a call has just read one image, or one of many documents."""
        name, receiver = operation.site.name, self.scene.tags.get(operation.receiver)
        if name in ("read", "read_text"):
            return form(value) == "text" and receiver is not None and receiver.row is not None
        is_opened = name == "open" and is_instance(value, "PIL.Image", "Image")
        return is_opened or (name in ("imread", "imdecode") and form(value) == "array")

    def add_item(self, operation: Operation, value: Any) -> tuple[Any, Tag]:
        content = value if form(value) == "text" else np.asarray(value)
        first = _first_row(digest(content))
        source = Source(first, 1, np.size(content) + 1, operation.site.id, self.scene.time)
        source.is_item = True
        self._register(source, operation)
        for _, tag in operation.inputs:
            self.scene.link(source.rows, tag.any_rows)
        plan = self.scene.plan
        if plan and len(plan.altered_in(source)):
            value = alter_item(value)
            self.scene.trace.changed.add(first)
        return value, Tag(operation.site.id, row=first, basis=1)

    def add(self, operation: Operation, value: Any, late: bool = False) -> tuple[Any, Tag]:
        """Take a table as a source. A list is altered in place, and anything else as a copy."""
        site, original = operation.site, value
        is_made = operation.module.startswith(GENERATORS) and not READER.search(site.name)
        generated = form(value) == "list" or site.kind == "operator" or is_made
        slot = operation.next_slot("source")
        if generated:  # altering one source must not shift the random numbers of the next
            value = self.pins.restore(slot, value)
        if shape(value)[0] >= 2**POSITION_BITS:
            raise MemoryError(f"At most {2**POSITION_BITS:,} rows can be followed.")
        first = _first_row(digest(sketch(value).numbers))
        if first not in self.scene.trace.sources:
            source = Source(first, shape(value)[0], 1, site.id, self.scene.time, generated)
            self._describe(source, value, keep=operation.key[1] < MOST_KEPT)
            source.late = late
            self._register(source, operation)
            if generated and first in self.tables and not _holds_paths(value):
                self.pins.offer(slot, value, source)
        source, plan = self.scene.trace.sources[first], self.scene.plan
        if plan and len(rows := plan.altered_in(source)):
            value = alter_rows(value, rows, plan.label_columns.get(first, set()), plan)
            if sketch(value).differs(sketch(original)).any():
                self.scene.trace.changed.add(first)
        if value is not original and isinstance(original, list):
            original[:], value = value, original
        elif value is not original:
            self._altered[id(original)] = original, value
        return value, Tag(site.id, source.rows, labels=index_of(value), basis=source.size)

    def _describe(self, source: Source, value: Any, keep: bool) -> None:
        table = as_table(value) if keep else None
        row_shape = shape(value[0]) if form(value) == "list" else shape(value)[1:]
        source.width, has_text = int(np.prod(row_shape)), False
        if table is not None:
            self.tables[source.first_row], source.width = table, table.shape[1]
            has_text = any(is_text(one) for _, one in table.select_dtypes(exclude="number").items())
        is_small = source.size <= MOST_PALETTE or source.width == 1
        source.is_palette = source.generated and is_small and not (has_text or _holds_paths(value))

    def _register(self, source: Source, operation: Operation) -> None:
        source = self.scene.trace.sources.setdefault(source.first_row, source)
        paths = [one for one in operation.operands if isinstance(one, str | PurePath)]
        for path in (os.path.realpath(one) for one in paths if self.test_files):
            places = [path, *map(str, Path(path).parents)]
            source.is_test_file |= any(fnmatch.filter(places, glob) for glob in self.test_files)


def _holds_paths(value: Any) -> bool:
    first = value[0] if form(value) in ("list", "array") else None
    return isinstance(first, PurePath) or (isinstance(first, str) and bool(FILE.search(first)))


def _first_row(content_hash: str) -> int:
    return int(content_hash[:9], 16) << POSITION_BITS
