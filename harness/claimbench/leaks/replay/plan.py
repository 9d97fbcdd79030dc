"""What a replay is told."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.runtime.calls import Address


@dataclass(frozen=True)
class Alteration:
    """How the chosen rows are changed."""

    labels: bool = True
    """Labels change class, and keys that join tables change too."""
    out_of_range: bool = True
    """Numbers leave the range of their column, and text gains new words."""
    categories: bool = True
    """A category is swapped for another."""
    dates: bool = False
    """Dates move many years on."""
    new_categories: bool = False
    """A category gets a name that was never seen, so that even listing them is a leak."""
    is_harder: bool = False
    """Small whole numbers leave their range too, and altered rows outvote the rest in a mode."""

    def __str__(self) -> str:
        return "inputs and labels" if self.labels else "inputs"


@dataclass(frozen=True)
class ColumnUses:
    """The positions of the columns that a script was seen to use in special ways."""

    labels: frozenset[int] = frozenset()
    categories: frozenset[int] = frozenset()
    keys: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Plan:
    """The rows to alter, and what to hold still."""

    altered: Rows
    """Row ids, in order."""
    alteration: Alteration
    recording: dict[Address, Any]
    column_uses: dict[int, ColumnUses] = field(default_factory=dict)
    """For each source, by the id of its first row."""
    last: Address | None = None
    """The last snapshot that is needed. The replay stops there."""
    skips_plots: bool = True

    def positions_in(self, first_row: int, size: int) -> Rows:
        """Which rows of a source are to be altered."""
        start, end = np.searchsorted(self.altered, [first_row, first_row + size])
        return self.altered[start:end] - first_row

    def uses_of(self, first_row: int) -> ColumnUses:
        return self.column_uses.get(first_row, ColumnUses())
