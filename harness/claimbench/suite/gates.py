"""Gates as a user declares them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from claimbench.errors import SuiteError
from claimbench.suite.experiment import Cell

LEAST_GATE_SEEDS = 5
SOUNDS_LIKE_A_COST = re.compile(r"loss|err|mse|mae|perplexity|latency|time|seconds|memory", re.I)


@dataclass(frozen=True, eq=False)
class Gate:
    cells: list[Cell]
    metric: str
    min_drop: float
    lower_is_better: bool
    seeds: int | None
    place: str

    def seeds_in(self, profile: str) -> int:
        declared = self.cells[0].experiment.seeds_in(profile)
        return (self.seeds or max(declared, LEAST_GATE_SEEDS)) if declared else 0

    def __str__(self) -> str:
        first = self.cells[0]
        return f"{first if len(self.cells) == 1 else first.experiment.id} {self.metric}"


def declare_gate(
    cells: list[Cell],
    metric: str,
    *,
    min_drop: float | str | None,
    lower_is_better: bool | None,
    seeds: int | None,
    by: str | None,
    at_least: float | None,
    at_most: float | None,
    place: str,
    earlier: Sequence[Gate],
) -> Gate:
    if isinstance(min_drop, str) or (by, at_least, at_most) != (None, None, None):
        raise SuiteError("A gate takes a numeric min_drop, and no slices or floors.")
    min_drop = 0.02 if min_drop is None else min_drop
    if lower_is_better is None and SOUNDS_LIKE_A_COST.search(metric):
        raise SuiteError(f"Say which way {metric!r} improves: pass lower_is_better=True or False.")
    if not min_drop > 0 or (seeds is not None and seeds < 2):
        raise SuiteError("A gate needs min_drop above 0 and at least 2 seeds.")
    if any(gate.metric == metric and set(gate.cells) & set(cells) for gate in earlier):
        raise SuiteError(f"{metric!r} of {cells[0].experiment.id} is gated twice.")
    return Gate(cells, metric, min_drop, bool(lower_is_better), seeds, place)
