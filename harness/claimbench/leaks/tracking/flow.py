"""Tag what each operation returns or changes."""

import re
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.arrays import SIZES
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import form, index_of, is_array, is_instance, row_count
from claimbench.leaks.tracking.containers import Containers
from claimbench.leaks.tracking.lineage import by_content, by_label
from claimbench.leaks.tracking.placement import Placement
from claimbench.leaks.tracking.sources import LEAST_ROWS, Sources
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import DistinctInt, Tag
from claimbench.leaks.tracking.trace import UNKNOWN, Division, row_set

GROWS_LIST = {"append", "extend", "Add"}
CHANGES_RECEIVER = {"append", "extend", "insert", "update", "add", "setdefault", "sort", "reverse"}
MOST_RESULTS = 1000
MOST_DIVISIONS = 3
"""Executions of one splitting call that are kept."""


class Flow:
    """Sorts operations by what they do: return one value or several, or change their receiver."""

    def __init__(self, state: RunState, sources: Sources) -> None:
        self.state, self.tags, self.sources = state, state.tags, sources
        self.containers = Containers(state, sources)
        self.placement = Placement(state, sources, self.containers)

    def gather_inputs(self, operation: Operation) -> None:
        """Lists and dicts are searched, except where that would slow a loop that fills one."""
        kind = operation.site.kind
        is_shallow = operation.is_users or operation.name in SIZES or kind == "store"
        for at, value in enumerate(operation.operands):
            is_receiver = at == 0 and kind in ("method", "index", "attribute")
            is_growing = is_receiver and isinstance(value, list) and kind != "index"
            if not (is_shallow or is_growing):
                is_searched = not is_receiver or operation.name in ("values", "items")
                self.containers.collect(operation, value, depth=2 if is_searched else 0)
            elif tag := self.tags.get(value):
                operation.inputs.append((value, tag))

    def follow(self, operation: Operation, result: Any) -> tuple[Any, Tag | None]:
        """The result, altered if it is a source, and its tag if this operation made one."""
        site, name, result = operation.site, operation.name, self.sources.current(result)
        if operation.execution == self.state.restart:
            result, restarted = self.sources.add(operation, result, is_derived=True)
            self.tags.set(result, restarted)
            return result, restarted
        if operation.is_users:
            return result, self._users_result(operation, result)
        if name in SIZES and not is_array(result):
            return self._size(operation, result), None
        if operation.divided:
            self._divided(operation, result)
            return result, None
        if operation.role is Role.RESAMPLE and self._resampled(operation, result):
            return result, None
        if self._changed_receiver(operation, result):
            return result, None
        if name == "list" and operation.inputs and operation.inputs[0][1].is_indirect:
            list(self.containers.each(result, operation.inputs[0][1]))  # which tags the items
        if name in ("max", "min", "median") and type(result) is float:
            result = result * 1.0  # a statistic, so no longer the very object that one row holds
        is_updated = site.kind == "operator" and result is operation.receiver
        may_be_shared = site.kind == "index" and form(result) in ("text", "number")
        if result is None or (self.tags.get(result) and not is_updated and not may_be_shared):
            return result, None
        if site.is_call and _is_bundle(result):
            return self._bundle(operation, result), None
        is_item = site.is_call and self.sources.is_item(operation, result)
        describe = self.sources.add_item if is_item else self.placement.describe
        result, tag = describe(operation, result)
        self.tags.set(result, tag)
        return result, tag

    def as_source(self, operation: Operation, data: Any) -> Any:
        """Data that is about to be split. If its rows were lost, they start again from here."""
        self.containers.collect(operation, data)
        tag = self.tags.get(data)
        if (tag and tag.rows is not None) or (row_count(data) or 0) < LEAST_ROWS:
            return data
        stacked = self.placement.stacked(operation, data, data)
        if not stacked:
            self.state.note_lost(data)
        data, tag = stacked or self.sources.add(operation, data, is_derived=True)
        self.tags.set(data, tag)
        return data

    def _size(self, operation: Operation, result: Any) -> Any:
        """The length of a statistic, such as a vocabulary, is one too."""
        for _, tag in operation.inputs if operation.name in ("len", "shape") else ():
            self.state.measured = tag, self.state.time
        if operation.name == "len" and any(not tag.has_rows for _, tag in operation.inputs):
            self.tags.set(result := DistinctInt(result), Tag(self.state.combine(operation).site))
        return result

    def _bundle(self, operation: Operation, result: Any) -> Any:
        """Several results of one call, which may be consecutive pieces of its input."""
        tables, sizes = self.placement.ranked_inputs(operation)[0], map(row_count, result)
        rows = tables[0][1].rows if tables else None
        cuts = re.search("split|chunk", operation.name)
        if cuts and rows is not None and sum(filter(None, sizes)) == len(rows):
            for piece in result:
                tag = self.state.combine(operation).for_rows(rows[: len(piece)], index_of(piece))
                self.tags.set(piece, tag)
                rows = rows[len(piece) :]
            return result
        members = list(result)
        for at, member in enumerate(result):
            if member is not None and not self.tags.get(member):
                members[at], made = self.placement.describe(operation, member)
                self.tags.set(members[at], made)
        if all(old is new for old, new in zip(result, members, strict=True)):
            return result
        return getattr(result, "_make", type(result))(members)

    def _divided(self, operation: Operation, result: Any) -> None:
        pieces = iter(result if len(operation.divided) * len(operation.parts) > 1 else [result])
        for data in operation.divided:
            tag = self.tags.get(data)
            for part, piece in zip(operation.parts, pieces, strict=False):
                if tag and tag.rows is not None:
                    common = self.state.combine_tags(operation.site.id, [tag])
                    self.tags.set(piece, common.for_rows(tag.rows[part], index_of(piece)))
        first, *others = (self.tags.get(data) or Tag(0) for data in operation.divided)
        if (
            first.rows is not None
            and len(operation.parts) == 2
            and operation.count < MOST_DIVISIONS
        ):
            kept, held_out = (row_set(first.rows[part]) for part in operation.parts)
            self.state.trace.divisions.append(
                Division(operation.site.id, self.state.time, kept, held_out)
            )
            for other in others:
                self.state.link(first.rows, other.rows)

    def _resampled(self, operation: Operation, result: Any) -> bool:
        """After SMOTE or its kin. The rows that it made up are unknown."""
        data = [value for value in operation.operands if row_count(value)]
        first = self.tags.get(data[0])
        positions = by_content(result[0], data[0], np.arange(row_count(data[0]) or 0))
        if positions is None or first is None or first.rows is None:
            return False
        if len(np.unique(positions[positions != UNKNOWN])) < len(positions):
            self.state.trace.oversamplings.append((operation.site.id, row_set(first.rows)))
        for given, piece in zip(data, result, strict=False):
            if (tag := self.tags.get(given)) and tag.rows is not None:
                rows = np.where(positions == UNKNOWN, UNKNOWN, tag.rows[positions])
                common = self.state.combine_tags(operation.site.id, [tag])
                self.tags.set(piece, common.for_rows(rows, index_of(piece)))
        return True

    def _changed_receiver(self, operation: Operation, result: Any) -> bool:
        kind, receiver = operation.site.kind, operation.receiver
        old = self.tags.get(receiver)
        changes = result is receiver if kind == "operator" else operation.name in CHANGES_RECEIVER
        if kind == "store":
            if operation.inputs or self.state.loop:
                self.containers.store(operation)
        elif changes and isinstance(receiver, list | dict | set):
            tag = self.state.combine(operation)
            if isinstance(receiver, list) and operation.name in GROWS_LIST:
                self.containers.grow(operation, tag, old)
            self.tags.set(receiver, tag)
        elif old and old.rows is not None and _is_in_place(operation):
            rows = old.rows if len(old.rows) == len(receiver) else by_label(receiver, old)
            tag = self.state.combine(operation).for_rows(rows, receiver.index)
            self.tags.set(receiver, tag)
        else:
            return False
        return True

    def _users_result(self, operation: Operation, result: Any) -> Tag | None:
        """Where the steps inside a user's function lost the rows, assume that it kept them."""
        known = self.tags.get(result)
        if known is None and is_instance(result, "torch.nn", "Module"):
            self.tags.set(result, Tag(self.state.combine(operation).site))
        origin = known and self.state.source_of(known)
        is_fresh = origin and origin.is_generated and origin.time > operation.time
        if form(result) == "other" or (known and (known.scores or known.has_rows) and not is_fresh):
            return None
        if form(result) == "list" and self.containers.rows_of_items(result, known) is not None:
            return None
        tables, items = self.placement.ranked_inputs(operation)
        for _, given in tables or items:
            source = self.state.source_of(given)
            fits = given.row is not None or row_count(given.rows) == row_count(result)
            if source and not source.is_lookup and fits:
                tag = self.state.combine(operation, known)
                tag.rows, tag.row, tag.index = given.rows, given.row, index_of(result)
                self.tags.set(result, tag)
                return tag
        return None


def _is_in_place(operation: Operation) -> bool:
    is_pandas = isinstance(operation.receiver, pd.DataFrame | pd.Series)
    return is_pandas and (
        operation.name in ("insert", "update") or bool(operation.keyword("inplace"))
    )


def _is_bundle(result: Any) -> bool:
    most = MOST_RESULTS if isinstance(result, tuple) else LEAST_ROWS
    return form(result) == "list" and len(result) < most and any(map(is_array, result))
