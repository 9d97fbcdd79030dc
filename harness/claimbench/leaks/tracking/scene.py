"""The state that all parts of the watcher share, and the operation in hand."""

import types
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from claimbench.leaks.adapters.values import Rows, row_count, sketch
from claimbench.leaks.runtime.instrument import Site
from claimbench.leaks.tracking.tags import Input, Tag, Tags
from claimbench.leaks.tracking.trace import POSITION_BITS, Key, Plan, Sample, Slot, Source, Trace

MOST_REMEMBERED = 2000
"""Predictions or scores that one value can stand for."""
MOST_STEPS = 8


@dataclass
class Operation:
    """One execution of a site."""

    site: Site
    key: Key
    time: int
    operands: list[Any] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    callee: Any = None
    is_users: bool = False
    """The callee is the user's own code, whose inner operations are watched one by one."""
    inputs: list[Input] = field(default_factory=list)
    """The tagged operands, and tagged values inside lists and dicts among them."""
    ranked_by: list[Tag] | None = None
    """What a ``key=`` function returned."""
    divided: Sequence[Any] = ()
    parts: Sequence[Rows] = ()
    """What a splitting function was given, and the positions that it took for each part."""
    slots: int = 0

    def next_slot(self, name: str) -> Slot:
        self.slots += 1
        return self.key, f"{name} {self.slots}"

    @property
    def module(self) -> str:
        """Where the callee comes from. Compiled functions may not say."""
        owner = getattr(self.callee, "__self__", self.callee)
        is_method = owner is not None and not isinstance(owner, types.ModuleType)
        return getattr(self.callee, "__module__", None) or type(owner).__module__ * is_method

    @property
    def receiver(self) -> Any:
        return None if self.site.kind == "call" or not self.operands else self.operands[0]

    @property
    def arguments(self) -> list[Any]:
        pairs = zip(self.keywords, self.operands, strict=True)
        return [value for name, value in pairs if not name][self.site.kind == "method" :]

    def keyword(self, *names: str) -> Any:
        pairs = zip(self.keywords, self.operands, strict=True)
        return next((value for name, value in pairs if name in names), None)


@dataclass
class Scene:
    trace: Trace
    plan: Plan | None
    tags: Tags = field(default_factory=Tags)
    time: int = 0
    loop: tuple[int, int] | None = None
    """The row that the innermost loop over rows is at, and since when."""

    def source_of(self, tag: Tag) -> Source | None:
        rows = tag.any_rows
        return self.trace.source_of(int(rows.max())) if rows is not None and len(rows) else None

    def link(self, main: Rows | None, other: Rows | None) -> None:
        """Note that rows of different sources were used side by side."""
        if main is None or other is None or main is other or len(main) != len(other):
            return
        apart = (main >> POSITION_BITS != other >> POSITION_BITS) & (main >= 0) & (other >= 0)
        if apart.any():
            self.trace.links.append((main[apart], other[apart]))

    def sample(self, slot: Slot, value: object, rows: Rows | None = None) -> Slot:
        rows = rows.copy() if rows is not None and len(rows) == row_count(value) else None
        self.trace.samples[slot] = Sample(self.time, rows, sketch(value))
        return slot

    def combine(self, operation: Operation, *more: Tag) -> Tag:
        """The tag of a statistic of an operation's inputs. Rows are for the caller to add."""
        return self.combine_tags(operation.site.id, [*(tag for _, tag in operation.inputs), *more])

    def combine_tags(self, site: int, tags: Sequence[Tag]) -> Tag:
        self.trace.feeds.setdefault(site, set()).update(one.site for one in tags)
        tag = Tag(site)
        for one in tags:
            tag.basis, tag.model = max(tag.basis, one.basis), tag.model or one.model
        if sum(one.rows is not None for one in tags) < 2:  # a joined table may have spare columns
            tag.fits = _latest([one.fits for one in tags], MOST_STEPS)
        tag.variant = _latest([one.variant for one in tags], MOST_STEPS)
        tag.predictions = _latest([one.predictions for one in tags], MOST_REMEMBERED)
        tag.scores = _latest([one.scores for one in tags], MOST_REMEMBERED)
        return tag


def _latest(groups: list[tuple[Any, ...]], most: int) -> tuple[Any, ...]:
    if not any(groups):
        return ()
    return tuple(dict.fromkeys(item for group in groups for item in group))[-most:]
