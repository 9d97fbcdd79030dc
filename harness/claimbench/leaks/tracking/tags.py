"""What is known about each value in a running script. The values themselves are left untouched."""

import sys
import weakref
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from claimbench.leaks.adapters.values import Rows, form
from claimbench.leaks.tracking.trace import Evaluation, Slot, Training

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
    hidden: bool = False
    """The rows are not along a first axis: this is a transpose, an iterator or ``df.iloc``."""
    labels: Any = None
    """The pandas index that goes with ``rows``."""
    basis: int = 0
    """The most rows that went into it."""
    examined: int = -1
    """For a list: its length when its items were last looked at."""
    appended: list[int] | None = None
    """For a list that is being built: the row of each item so far."""
    filled_at: int | None = None
    """For an array that is being filled: the place of its first row."""
    fits: tuple[Slot, ...] = ()
    """The fitted transformers that certainly shaped it."""
    model: Training | None = None
    predictions: tuple[Evaluation, ...] = ()
    variant: tuple[float, ...] = ()
    """The thresholds and weights that were applied to the predictions."""
    scores: tuple[Score, ...] = ()
    ranked: bool = False
    """Its scores are in order, so that taking the first is a choice."""

    @property
    def has_rows(self) -> bool:
        return self.rows is not None or self.row is not None

    @property
    def any_rows(self) -> Rows | None:
        return self.rows if self.row is None else np.array([self.row])

    def for_rows(self, rows: Rows | None, labels: Any = None) -> "Tag":
        return replace(
            self, rows=rows, labels=labels, row=None, hidden=False, appended=None, examined=-1
        )

    def for_row(self, row: int) -> "Tag":
        tag = Tag(self.site, row=row, basis=1, fits=self.fits)
        tag.predictions, tag.variant, tag.scores = self.predictions, self.variant, self.scores
        return tag

    def merge_equal_rows(self) -> None:
        """Pieces of one example, such as an image's patches, are still that example."""
        if self.rows is not None and len(self.rows) and not np.ptp(self.rows):
            self.row, self.rows = int(self.rows[0]), None


Input = tuple[Any, Tag]


class Whole(int):
    """An int with an identity of its own, which small ones lack, so that it can be tagged."""


class Tags:
    """Tags by identity. An entry goes when its value does."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[object, Tag]] = {}
        self._sweep_at = FIRST_SWEEP

    def get(self, value: object) -> Tag | None:
        entry = self._entries.get(id(value))
        return entry[1] if entry else None

    def set(self, value: Any, tag: Tag | None) -> None:
        is_shared = value is None or type(value) in (bool, int, np.bool_) or isinstance(value, type)
        if tag is None or is_shared or (form(value) in ("text", "list") and not value):
            return
        key, entries = id(value), self._entries
        try:
            entries[key] = weakref.ref(value, lambda _: entries.pop(key, None)), tag
        except TypeError:
            entries[key] = [value], tag
        if len(entries) > self._sweep_at:
            self._sweep()

    def _sweep(self) -> None:
        """Let go of values that allow no weak reference, once nothing else holds them."""
        for key, (keeper, _) in list(self._entries.items()):
            if isinstance(keeper, list) and sys.getrefcount(keeper[0]) <= 2:
                self._entries.pop(key, None)
        self._sweep_at = max(FIRST_SWEEP, 2 * len(self._entries))
