"""What one run of a script leaves behind, and what a replay is told.

Every row that enters a script gets an id, made from its source's content and its position.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from claimbench.leaks.adapters.values import Rows, Sketch
from claimbench.leaks.runtime.instrument import Site

Key = tuple[int, int]
"""A site, and how often it had run before."""
Slot = tuple[Key, int | str]
Strength = Literal["inputs and labels", "inputs", "inputs, within their range"]

POSITION_BITS = 26
UNKNOWN = -1


@dataclass(eq=False)
class Source:
    """A table, array or list that the script read or generated; or one image or document."""

    first_row: int
    size: int
    width: int
    site: int
    time: int
    generated: bool = False
    is_palette: bool = False
    """Values to draw from, such as class centres, rather than examples."""
    is_item: bool = False
    late: bool = False
    """It was made from other data in a way that could not be followed."""
    is_test_file: bool = False

    @property
    def rows(self) -> Rows:
        return self.first_row + np.arange(self.size)


@dataclass(frozen=True)
class Sample:
    """A value as it was at one moment."""

    time: int
    rows: Rows | None
    sketch: Sketch


@dataclass(eq=False)
class Training:
    """One fit of a model. A torch model's lasts as long as the model does."""

    site: int
    name: str
    first_seen: dict[int, int] = field(default_factory=dict)
    """When each row was first trained on."""
    samples: list[Slot] = field(default_factory=list)
    labels: list[tuple[Rows, Any]] = field(default_factory=list)
    steps: int = 0
    is_search: bool = False

    def learn(self, rows: Rows, time: int) -> None:
        for row in rows.tolist():
            self.first_seen.setdefault(row, time)

    def rows_before(self, time: int) -> set[int]:
        return {row for row, seen in self.first_seen.items() if seen <= time} - {UNKNOWN}


@dataclass(eq=False)
class Evaluation:
    """A model's predictions on some rows, compared with their labels."""

    training: Training
    site: int
    time: int
    rows: set[int]
    inputs: list[Slot]
    variant: tuple[object, ...]
    """Tells apart the candidates that a script might choose between."""
    pool: frozenset[int] = frozenset()
    """If this is one fold of a library's cross-validation: the rows of all its folds."""
    merged_into: "Evaluation | None" = None
    prediction: "Evaluation | None" = None
    """The model's output that was compared."""
    learnt_from: bool = False

    @property
    def is_loss(self) -> bool:
        return (self.prediction or self).learnt_from

    @property
    def predicted_at(self) -> int:
        return (self.prediction or self).time

    @property
    def whole(self) -> "Evaluation":
        return self.merged_into or self


@dataclass(frozen=True)
class Decision:
    """A choice made by scores."""

    site: int
    time: int
    rows: frozenset[int]
    among: frozenset[Evaluation] = frozenset()
    is_search: bool = False


@dataclass(frozen=True)
class Filter:
    """A boolean mask over rows, as the script computed it."""

    rows: Rows
    kept: Any


@dataclass
class Trace:
    sites: dict[int, Site] = field(default_factory=dict)
    feeds: dict[int, set[int]] = field(default_factory=dict)
    """For each site, the sites that made its operands."""
    sources: dict[int, Source] = field(default_factory=dict)
    links: list[tuple[Rows, Rows]] = field(default_factory=list)
    """Rows, and the rows of other sources that go with them, such as their labels."""
    samples: dict[Slot, Sample] = field(default_factory=dict)
    fits: dict[Slot, Rows] = field(default_factory=dict)
    """The samples that are a fitted transformer, and the rows that it was fitted on."""
    fitted_by: dict[Slot, tuple[Slot, ...]] = field(default_factory=dict)
    """For a model's input, the transformers that certainly shaped it."""
    filters: dict[Key, Filter] = field(default_factory=dict)
    trainings: list[Training] = field(default_factory=list)
    evaluations: list[Evaluation] = field(default_factory=list)
    predictions: list[Evaluation] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    reads_best_score: bool = False
    named_test: list[Rows] = field(default_factory=list)
    pins: dict[Slot, Any] = field(default_factory=dict)
    label_columns: dict[int, set[int]] = field(default_factory=dict)
    join_keys: set[object] = field(default_factory=set)
    copies: list[tuple[Rows, float]] = field(default_factory=list)
    """Each set of rows with equal content, and how likely two rows are to be equal by chance."""
    changed: set[int] = field(default_factory=set)
    """The sources that a replay did alter."""
    unfollowed: tuple[int, str] | None = None
    """A step with a model or a score that the watcher failed on, and how."""
    crash: tuple[str, str, int] | None = None
    """The exception, and the file and line of the script that it came from."""

    def source_of(self, row: int) -> Source | None:
        return self.sources.get(row >> POSITION_BITS << POSITION_BITS)

    def with_partners(self, rows: Rows) -> Rows:
        """These rows, and all that go with them."""
        main, other = map(np.concatenate, zip(*self.links, (rows, rows), strict=True))
        rows, count = np.unique(rows), -1
        while len(rows) != count:
            count, rows = len(rows), np.union1d(rows, other[np.isin(main, rows)])
        return rows

    def ancestors(self, site: int) -> set[int]:
        """A site, and all whose results may have flowed into it."""
        found, queue = {site}, [site]
        while queue:
            new = self.feeds.get(queue.pop(), set()) - found
            found |= new
            queue += new
        return found


@dataclass(frozen=True)
class Plan:
    """A replay: the rows to alter, and what to hold still."""

    altered: Rows
    strength: Strength
    pins: dict[Slot, Any]
    label_columns: dict[int, set[int]]
    join_keys: set[object]
    last: Slot | None
    """The last sample that is needed. The replay stops there."""

    def altered_in(self, source: Source) -> Rows:
        ends = np.searchsorted(self.altered, [source.first_row, source.first_row + source.size])
        return self.altered[slice(*ends)] - source.first_row
