"""``--minutes``: start only the runs that are expected to end in time."""

import math
import statistics
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from claimbench.running.store import Run
from claimbench.suite.experiment import Cell

Runs = Mapping[Cell, Sequence[Run]]


@dataclass(frozen=True)
class TimeLimit:
    deadline: float = math.inf
    """On the clock of `time.monotonic`."""
    earlier: Runs = field(default_factory=dict)
    """Runs of an earlier bench, which show how long each cell takes."""

    @property
    def is_set(self) -> bool:
        return self.deadline < math.inf

    def has_passed(self) -> bool:
        return time.monotonic() >= self.deadline

    def allows(self, cell: Cell, finished: Runs) -> bool:
        return not self.is_set or time.monotonic() + self._expected(cell, finished) < self.deadline

    def _expected(self, cell: Cell, finished: Runs) -> float:
        """The cell's longest run so far, or else its table's, or else a typical run's seconds."""

        def seconds(cells: Iterable[Cell]) -> list[float]:
            return [
                run.seconds
                for other in cells
                for run in finished.get(other) or self.earlier.get(other, ())
            ]

        if durations := seconds([cell]) or seconds(cell.experiment.cells):
            return max(durations)
        return statistics.median(seconds(finished) or [0])
