"""The state that all parts of the watcher share, and the operation in hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.sketches import sketch
from claimbench.leaks.adapters.values import Rows, has_wide_rows, row_count
from claimbench.leaks.replay.plan import Plan
from claimbench.leaks.replay.recorder import Recorder
from claimbench.leaks.runtime.calls import Address, Call, Execution
from claimbench.leaks.tracking.tags import Input, Tag, Tags
from claimbench.leaks.tracking.trace import POSITION_BITS, Content, Snapshot, Source, Trace

MOST_REMEMBERED = 2000
"""Predictions or scores that one value can stand for."""
MOST_STEPS = 8


@dataclass(slots=True)
class Operation(Call):
    """A call, with what the watcher has learnt of it."""

    role: Role | None = None
    is_users: bool = False
    """The callee is the user's own code, whose inner operations are watched one by one."""
    inputs: list[Input] = field(default_factory=list)
    """The tagged operands, and tagged values inside lists and dicts among them."""
    paths: tuple[Path, ...] = ()
    """The files that its operands may name."""
    ranked_by: list[Tag] | None = None
    """What a ``key=`` function returned."""
    divided: Sequence[Any] = ()
    parts: Sequence[Rows] = ()
    """What a splitting function was given, and the positions that it took for each part."""


class RunState:
    """One run so far. It is a replay if it has a plan."""

    def __init__(self, plan: Plan | None, restart: Execution | None = None) -> None:
        self.restart = restart
        """Where an earlier run lost the rows. Its result is taken as a source."""
        self.plan, self.recorder = plan, Recorder(plan)
        self.trace, self.tags = Trace(), Tags()
        self.time = 0
        self.loop: tuple[int, int] | None = None
        """The row that the innermost loop over rows is at, and since when."""
        self.measured: tuple[Tag, int] | None = None
        """The latest table whose length was taken, and when."""
        self.encoded_levels: set[frozenset[object]] = set()
        self.key_levels: set[frozenset[object]] = set()
        """The values of columns that were encoded as categories, and that tables were merged by."""

    def source_of(self, tag: Tag) -> Source | None:
        if tag.row is not None:
            return self.trace.source_of(tag.row)
        has_rows = tag.rows is not None and len(tag.rows) > 0
        return self.trace.source_of(int(tag.rows.max())) if has_rows else None  # type: ignore[union-attr]

    def note_untraced_score(self, operation: Operation) -> None:
        self.trace.unfollowed[operation.site.id] = "the rows that it scores could not be traced"

    def note_lost(self, data: Any) -> None:
        """Remember data that is split or trained on, though its rows are not known."""
        tag, size = self.tags.get(data), row_count(data)
        if tag and size and not self.trace.lost:
            self.trace.lost = tag.site, size

    def link(self, main: Rows | None, other: Rows | None) -> None:
        """Note that rows of different sources were used side by side."""
        if main is None or other is None or main is other or len(main) != len(other):
            return
        apart = (main >> POSITION_BITS != other >> POSITION_BITS) & (main >= 0) & (other >= 0)
        if apart.any():
            self.trace.links.append((main[apart], other[apart]))

    def snapshot(
        self, address: Address, content: Content, value: object, rows: Rows | None = None
    ) -> Address:
        rows = rows.copy() if rows is not None and len(rows) == row_count(value) else None
        tag = self.tags.get(value) or Tag(0)
        self.trace.snapshots[address] = Snapshot(
            self.time,
            content,
            rows,
            sketch(value),
            has_wide_rows(value),
            tag.shaped_by,
            tag.transformers,
        )
        return address

    def combine(self, operation: Operation, *more: Tag | None) -> Tag:
        """The tag of a statistic of an operation's inputs. Rows are for the caller to add."""
        tags = [tag for _, tag in operation.inputs]
        return self.combine_tags(operation.site.id, [*tags, *filter(None, more)])

    def combine_tags(self, site: int, tags: Sequence[Tag]) -> Tag:
        feeds, combined = self.trace.feeds.setdefault(site, set()), Tag(site)
        for tag in tags:
            feeds.add(tag.site)
            combined.basis = max(combined.basis, tag.basis)
            combined.model = combined.model or tag.model
            if not combined.statistics:
                combined.statistics = tag.statistics
            elif tag.statistics and tag.statistics is not combined.statistics:
                combined.statistics |= tag.statistics
        if sum(tag.rows is not None for tag in tags) < 2:  # a joined table may have spare columns
            combined.transformers = _latest([tag.transformers for tag in tags], MOST_STEPS)
        combined.variant = _latest([tag.variant for tag in tags], MOST_STEPS)
        combined.predictions = _latest([tag.predictions for tag in tags], MOST_REMEMBERED)
        combined.scores = _latest([tag.scores for tag in tags], MOST_REMEMBERED)
        return combined


def _latest(groups: list[tuple[Any, ...]], most: int) -> tuple[Any, ...]:
    filled = [group for group in groups if group]
    if len(filled) < 2:
        return filled[0] if filled else ()
    return tuple(dict.fromkeys(item for group in filled for item in group))[-most:]
