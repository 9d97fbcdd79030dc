"""What one run of a script leaves behind.

Every row that enters a script gets an id, made from its source's content and its position.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.sketches import Sketch
from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.replay.plan import ColumnUses
from claimbench.leaks.runtime.calls import Address, Execution
from claimbench.leaks.runtime.instrument import Site

POSITION_BITS = 26
UNKNOWN = -1

Content = Literal["inputs", "labels", "settings", "loss", "predictions", "result"]


def first_row_for(content_hash: str) -> int:
    return int(content_hash[:9], 16) << POSITION_BITS


def row_set(rows: Rows) -> frozenset[int]:
    return frozenset(rows.tolist()) - {UNKNOWN}


@dataclass(eq=False)
class Source:
    """A table, array or list that the script read or generated; or one image or document."""

    first_row: int
    size: int
    width: int
    site: int
    time: int
    is_generated: bool = False
    is_lookup: bool = False
    """It holds values to draw from, such as class centres, and no examples."""
    is_item: bool = False
    is_derived: bool = False
    """It was made from other data in a way that could not be followed."""
    is_test_file: bool = False

    @property
    def rows(self) -> Rows:
        return self.first_row + np.arange(self.size)


@dataclass(eq=False)
class Statistic:
    """What one site learnt from one set of rows: a mean, say, or a fitted scaler."""

    site: int
    rows: Rows
    time: int
    results: list[Address] = field(default_factory=list)
    column: Address | None = None
    """Its input, if that was a single column."""
    is_grouped: bool = False
    always_counts: bool = False
    """It depends on its rows, even if altering some of them leaves it as it was."""
    executions: int = 0


@dataclass(frozen=True)
class Snapshot:
    """A value as it was at one moment."""

    time: int
    content: Content
    rows: Rows | None
    sketch: Sketch
    is_table: bool
    """It has several values in each row."""
    statistics: frozenset[Statistic] = frozenset()
    """Those that may have shaped it."""
    transformers: tuple[Statistic, ...] = ()
    """The fitted ones among them that certainly did."""


@dataclass(eq=False)
class Training:
    """One fit of a model. A network's lasts as long as the network does."""

    site: int
    name: str
    first_seen: dict[int, int] = field(default_factory=dict)
    """When each row was first trained on."""
    snapshots: list[Address] = field(default_factory=list)
    labels: list[tuple[Rows, Any]] = field(default_factory=list)
    monitored: frozenset[int] = frozenset()
    """Other rows that the fit was given, as validation data."""
    steps: int = 0
    is_search: bool = False
    is_baseline: bool = False
    giveaway: str | None = None
    """A column of its input from which the labels follow."""

    def learn(self, rows: Rows, time: int) -> None:
        for row in rows.tolist():
            self.first_seen.setdefault(row, time)

    def rows_before(self, time: int) -> frozenset[int]:
        return frozenset(row for row, seen in self.first_seen.items() if seen <= time) - {UNKNOWN}


@dataclass(frozen=True)
class Answers:
    """Predictions beside their labels."""

    rows: Rows
    predicted: Any
    labels: Any


@dataclass(eq=False)
class Evaluation:
    """A model's predictions on some rows, or their comparison with the labels."""

    training: Training
    site: int
    time: int
    rows: set[int]
    snapshots: list[Address]
    variant: tuple[object, ...]
    """Tells apart the candidates that a script might choose between."""
    all_folds: frozenset[int] = frozenset()
    """If this is one fold of a library's cross-validation: the rows of all its folds."""
    merged_into: "Evaluation | None" = None
    prediction: "Evaluation | None" = None
    """The model's output that was compared."""
    answers: Answers | None = None
    learnt_from: bool = False
    is_inferred: bool = False
    """No model was seen. The predictions are known only by being compared with labels."""
    is_tentative: bool = False
    """It may be mere arithmetic on two columns, until it is summed up in one number."""

    @property
    def origin(self) -> "Evaluation":
        return self.prediction or self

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


@dataclass(frozen=True)
class Division:
    """The two parts that a library's splitting function made."""

    site: int
    time: int
    kept: frozenset[int]
    held_out: frozenset[int]


@dataclass(frozen=True)
class Copies:
    """Rows whose inputs equal another's. Both columns hold hashes, and are indexed by row id."""

    content: pd.Series
    identity: pd.Series
    """Like ``content``, with the columns of ids included."""
    chance: float
    """How likely two rows are to be equal by chance."""


@dataclass(frozen=True)
class Crash:
    """An exception, and the line of the user's code that it came from."""

    error: str
    file: str = ""
    line: int = 0


@dataclass
class Trace:
    """All that the analysis knows of a run."""

    sites: dict[int, Site] = field(default_factory=dict)
    feeds: dict[int, set[int]] = field(default_factory=dict)
    """For each site, the sites that made its operands."""
    sources: dict[int, Source] = field(default_factory=dict)
    links: list[tuple[Rows, Rows]] = field(default_factory=list)
    """Rows, and the rows of other sources that go with them, such as their labels."""
    items_named: list[tuple[int, int]] = field(default_factory=list)
    """The row of each file name that was opened, and that of the image or document in it."""
    snapshots: dict[Address, Snapshot] = field(default_factory=dict)
    filters: dict[Execution, Filter] = field(default_factory=dict)
    divisions: list[Division] = field(default_factory=list)
    oversamplings: list[tuple[int, frozenset[int]]] = field(default_factory=list)
    """Each site that made up new rows, and the rows that it made them from."""
    encoders: set[int] = field(default_factory=set)
    """The sites that number categories."""

    trainings: list[Training] = field(default_factory=list)
    evaluations: list[Evaluation] = field(default_factory=list)
    predictions: list[Evaluation] = field(default_factory=list)
    validations: list[Evaluation] = field(default_factory=list)
    """Scores that count only if there are no others: a fit's own, or a hand-written metric's."""
    decisions: list[Decision] = field(default_factory=list)
    reads_best_score: bool = False

    recording: dict[Address, Any] = field(default_factory=dict)
    column_uses: dict[int, ColumnUses] = field(default_factory=dict)
    copies: list[Copies] = field(default_factory=list)
    identifiers: dict[str, pd.Series] = field(default_factory=dict)
    dates: dict[str, pd.Series] = field(default_factory=dict)
    """Like ``identifiers``: the columns of that kind, by name, each indexed by row id."""
    gaps: list[Rows] = field(default_factory=list)
    """For each column with missing values, the rows that lack one."""

    unfollowed: dict[int, str] = field(default_factory=dict)
    """Sites at which a model or a score was lost sight of, and why."""
    lost: tuple[int, int] | None = None
    """The first data that was split or trained on without known rows: its site and its length."""
    has_forked: bool = False
    crash: Crash | None = None

    def source_of(self, row: int) -> Source | None:
        return self.sources.get(row >> POSITION_BITS << POSITION_BITS)

    def sources_of(self, rows: Rows) -> list[Source]:
        first_rows = np.unique(rows >> POSITION_BITS << POSITION_BITS).tolist()
        return [self.sources[first] for first in first_rows if first in self.sources]

    def with_partners(self, rows: Rows) -> Rows:
        """These rows, and all that go with them."""
        main, other = map(np.concatenate, zip(*self.links, (rows, rows), strict=True))
        names, items = np.array(self.items_named, np.int64).reshape(-1, 2).T
        rows, count = np.union1d(rows, items[np.isin(names, rows)]), -1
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
