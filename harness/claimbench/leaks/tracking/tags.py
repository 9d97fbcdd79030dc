"""What is known about each value in a running script. The values themselves are left untouched."""

import sys
import weakref
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from claimbench.leaks.adapters.values import Rows, form
from claimbench.leaks.tracking.trace import Evaluation, Statistic, Training

FIRST_SWEEP = 10_000


@dataclass(frozen=True)
class Score:
    """A number that says how well predictions matched. Its value is None while it is an array."""

    value: float | None
    evaluations: frozenset[Evaluation]


@dataclass(slots=True)
class Tag:
    """A value has ``rows``, or belongs to one ``row``, or else is a statistic."""

    site: int
    rows: Rows | None = None
    row: int | None = None
    is_indirect: bool = False
    """The rows are not along a first axis: this is a transpose, an iterator or ``df.iloc``."""
    index: Any = None
    """The pandas index that goes with ``rows``."""
    basis: int = 0
    """The most rows that went into it."""
    examined: int = -1
    """For a list: its length when its items were last looked at."""
    appended: list[int] | None = None
    """For a list that is being built: the row of each item so far."""
    filled_at: int | None = None
    """For an array that is being filled: the place of its first row."""
    wrapped: tuple[Any, ...] = ()
    """For a library's data set object: the arrays that it was made from, the widest first."""
    statistics: frozenset[tuple[Statistic, Hashable]] = frozenset()
    """Those that may have shaped it, each with the one column that it did, or None for any."""
    transformers: tuple[Statistic, ...] = ()
    """The fitted ones among them that certainly did."""
    model: Training | None = None
    predictions: tuple[Evaluation, ...] = ()
    variant: tuple[float, ...] = ()
    """The thresholds and weights that were applied to the predictions."""
    scores: tuple[Score, ...] = ()
    is_ranked: bool = False
    """Its scores are in order, so that taking the first is a choice."""

    @property
    def has_rows(self) -> bool:
        return self.rows is not None or self.row is not None

    @property
    def any_rows(self) -> Rows | None:
        return self.rows if self.row is None else np.array([self.row])

    @property
    def shaped_by(self) -> frozenset[Statistic]:
        return frozenset(statistic for statistic, _ in self.statistics)

    def for_rows(self, rows: Rows | None, index: Any = None) -> "Tag":
        return replace(
            self, rows=rows, index=index, row=None, is_indirect=False, appended=None, examined=-1
        )

    def for_row(self, row: int) -> "Tag":
        tag = Tag(self.site, row=row, basis=1)
        tag.statistics, tag.transformers = self.statistics, self.transformers
        tag.predictions, tag.variant, tag.scores = self.predictions, self.variant, self.scores
        return tag

    def merge_equal_rows(self) -> None:
        """Pieces of one example, such as an image's patches, are still that example."""
        if self.rows is not None and len(self.rows) and not np.ptp(self.rows):
            self.row, self.rows = int(self.rows[0]), None


Input = tuple[Any, Tag]


class DistinctInt(int):
    """An int with an identity of its own, which small ones lack, so that it can be tagged."""


class Tags:
    """Tags by identity. An entry goes when its value does."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[object, Tag]] = {}
        self._sweep_at = FIRST_SWEEP
        self.literals: set[str] = set()
        """Words in the source. All uses of one share an object, so they are never tagged."""

    def get(self, value: object) -> Tag | None:
        entry = self._entries.get(id(value))
        return entry[1] if entry else None

    def set(self, value: Any, tag: Tag | None) -> None:
        is_shared = value is None or type(value) in (bool, int, np.bool_) or isinstance(value, type)
        if tag is None or is_shared or (form(value) in ("text", "list") and not value):
            return
        if type(value) is str and value in self.literals:
            return
        key, entries = id(value), self._entries
        try:
            entries[key] = weakref.ref(value, lambda _: entries.pop(key, None)), tag
        except TypeError:  # it is kept alive instead, so that no other value takes its id
            entries[key] = [value], tag
        if len(entries) > self._sweep_at:
            self._sweep()

    def _sweep(self) -> None:
        for key, (keeper, _) in list(self._entries.items()):
            if isinstance(keeper, list) and is_sole_holder(keeper):
                self._entries.pop(key, None)
        self._sweep_at = max(FIRST_SWEEP, 2 * len(self._entries))


def is_sole_holder(keeper: list[object]) -> bool:
    """Whether nothing but this list of one item refers to that item.

    What a reference count includes varies with the Python version, so it is compared with that of
    a fresh object in the same position.

    >>> shared = [1.5]
    >>> is_sole_holder([shared]), is_sole_holder([list(shared)])
    (False, True)
    """
    fresh = [object()]
    return sys.getrefcount(keeper[0]) <= sys.getrefcount(fresh[0])
