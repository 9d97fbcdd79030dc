"""Tag what each operation returns or changes."""

import re
from typing import Any

from claimbench.leaks.adapters.values import form, index_of, is_array, is_instance, row_count
from claimbench.leaks.tracking.containers import Containers
from claimbench.leaks.tracking.lineage import derive_rows
from claimbench.leaks.tracking.pins import Pins
from claimbench.leaks.tracking.placement import Placement
from claimbench.leaks.tracking.scene import Operation, Scene
from claimbench.leaks.tracking.sources import LEAST_ROWS, Sources
from claimbench.leaks.tracking.tags import Tag, Whole

SIZES = {"len", "shape", "size", "ndim", "dtype", "numel", "range", "print", "isinstance", "format"}
CHANGES_RECEIVER = {"append", "extend", "insert", "update", "add", "setdefault", "sort", "reverse"}
MOST_RESULTS = 1000


class Flow:
    def __init__(self, scene: Scene, sources: Sources, pins: Pins) -> None:
        self.scene, self.tags, self.sources = scene, scene.tags, sources
        self.containers = Containers(scene, sources)
        self.placement = Placement(scene, sources, pins, self.containers)

    def gather_inputs(self, operation: Operation) -> None:
        """Lists and dicts are searched, except where that would slow a loop that fills one."""
        site = operation.site
        for at, value in enumerate(operation.operands):
            is_receiver = at == 0 and site.kind in ("method", "index", "attribute")
            is_growing = is_receiver and isinstance(value, list) and site.kind != "index"
            if operation.is_users or is_growing or site.name in SIZES or site.kind == "store":
                operation.inputs += [(value, tag) for tag in [self.tags.get(value)] if tag]
            else:
                is_searched = not is_receiver or site.name in ("values", "items")
                self.containers.collect(operation, value, depth=2 * is_searched)

    def follow(self, operation: Operation, result: Any) -> tuple[Any, Tag | None]:
        """The result, altered if it is a source, and its tag if this operation made one."""
        site, result = operation.site, self.sources.current(result)
        if operation.is_users:
            return result, self._users_result(operation, result)
        if site.name in SIZES and not is_array(result):
            return self._size(operation, result), None
        if operation.divided:
            self._divided(operation, result)
            return result, None
        if self._changed_receiver(operation, result):
            return result, None
        if site.name == "list" and operation.inputs and operation.inputs[0][1].hidden:
            list(self.containers.each(result, operation.inputs[0][1]))  # which tags the items
        if site.name in ("max", "min", "median") and type(result) is float:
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
        data, tag = stacked or self.sources.add(operation, data, late=True)
        self.tags.set(data, tag)
        return data

    def _size(self, operation: Operation, result: Any) -> Any:
        """The length of a statistic, such as a vocabulary, is one too."""
        if operation.site.name == "len" and any(not tag.has_rows for _, tag in operation.inputs):
            self.tags.set(result := Whole(result), Tag(self.scene.combine(operation).site))
        return result

    def _bundle(self, operation: Operation, result: Any) -> Any:
        """Several results of one call, which may be consecutive pieces of its input."""
        tables, sizes = self.placement.ranked_inputs(operation)[0], map(row_count, result)
        rows = tables[0][1].rows if tables else None
        cuts = re.search("split|chunk", operation.site.name)
        if cuts and rows is not None and sum(filter(None, sizes)) == len(rows):
            for piece in result:
                tag = self.scene.combine(operation).for_rows(rows[: len(piece)], index_of(piece))
                self.tags.set(piece, tag)
                rows = rows[len(piece) :]
            return result
        members = list(result)
        for at, member in enumerate(result):
            if member is not None and not self.tags.get(member):
                members[at], made = self.placement.describe(operation, member)
                self.tags.set(members[at], made)
        is_same = all(old is new for old, new in zip(result, members, strict=True))
        return result if is_same else type(result)(members)

    def _divided(self, operation: Operation, result: Any) -> None:
        pieces = iter(result if len(operation.divided) * len(operation.parts) > 1 else [result])
        for data in operation.divided:
            tag = self.tags.get(data)
            for part, piece in zip(operation.parts, pieces, strict=False):
                if tag and tag.rows is not None:
                    common = self.scene.combine_tags(operation.site.id, [tag])
                    self.tags.set(piece, common.for_rows(tag.rows[part], index_of(piece)))

    def _changed_receiver(self, operation: Operation, result: Any) -> bool:
        site, receiver = operation.site, operation.receiver
        old = self.tags.get(receiver)
        changes = result is receiver if site.kind == "operator" else site.name in CHANGES_RECEIVER
        if site.kind == "store":
            if operation.inputs or self.scene.loop:
                self.containers.store(operation)
        elif changes and isinstance(receiver, list | dict | set):
            tag = self.scene.combine(operation)
            if isinstance(receiver, list) and site.name in ("append", "extend", "Add"):
                self.containers.grow(operation, tag, old)
            self.tags.set(receiver, tag)
        elif old and old.rows is not None and operation.keyword("inplace"):
            rows = derive_rows(operation, receiver, [(None, old)])
            self.tags.set(receiver, self.scene.combine(operation).for_rows(rows, receiver.index))
        else:
            return False
        return True

    def _users_result(self, operation: Operation, result: Any) -> Tag | None:
        """Where the steps inside a user's function lost the rows, assume that it kept them."""
        known = self.tags.get(result)
        if known is None and is_instance(result, "torch.nn", "Module"):
            self.tags.set(result, Tag(self.scene.combine(operation).site))
        origin = known and self.scene.source_of(known)
        is_fresh = origin and origin.generated and origin.time > operation.time
        if form(result) == "other" or (known and (known.scores or known.has_rows) and not is_fresh):
            return None
        if form(result) == "list" and self.containers.rows_of_items(result, known) is not None:
            return None
        tables, items = self.placement.ranked_inputs(operation)
        for _, one in tables or items:
            source = self.scene.source_of(one)
            fits = one.row is not None or row_count(one.rows) == row_count(result)
            if source and not source.is_palette and fits:
                tag = self.scene.combine(operation, *filter(None, [known]))
                tag.rows, tag.row, tag.labels = one.rows, one.row, index_of(result)
                self.tags.set(result, tag)
                return tag
        return None


def _is_bundle(result: Any) -> bool:
    most = MOST_RESULTS if isinstance(result, tuple) else LEAST_ROWS
    return form(result) == "list" and len(result) < most and any(map(is_array, result))
