"""The gate's decision: has a metric really dropped?"""

import math
from dataclasses import dataclass
from typing import Literal

from claimbench.stats.intervals import ERROR_RATE
from claimbench.stats.series import Floats
from claimbench.stats.student import t_margin, welch_freedom

FALSE_ALARM_RATE = 0.01
FIRST_LOOK = 3
EARLY_PASS_RISK = 0.001
# Shares of a cell's false-alarm budget. The paired test needs little: where pairing works, its
# noise is small. Where pairing fails, the unpaired test has twice the degrees of freedom.
UNPAIRED_SHARE, PAIRED_SHARE, EARLY_SHARE = 0.65, 0.15, 0.05

Decision = Literal["continue", "identical", "held", "dropped", "too-noisy"]


@dataclass(frozen=True)
class Comparison:
    decision: Decision
    seeds: int
    drop: float
    low: float
    high: float
    visible: float
    """The smallest drop that would have failed."""


def compare(
    before: Floats,
    after: Floats,
    *,
    min_drop: float,
    cells: int = 1,
    step: float = 0.0,
    identical: bool = False,
) -> Comparison:
    """Decide a gate from the first ``len(after)`` of its seeds, or ask for another.

    Higher is better. ``cells`` share the false-alarm budget, ``step`` is what one test example is
    worth, and ``identical`` says that every prediction so far matches the baseline's.
    """
    seeds, planned = len(after), len(before)
    tolerance = max(min_drop / 2, 1.5 * step)
    min_drop = max(min_drop, 2 * step)
    drops = before[:seeds] - after
    drop = float(drops.mean())
    if seeds < min(FIRST_LOOK, planned):
        return Comparison("continue", seeds, drop, -math.inf, math.inf, math.inf)
    if identical:
        return Comparison("identical", seeds, 0.0, 0.0, 0.0, tolerance)

    # A coarse metric can repeat a value by luck, so a spread is never under half a step.
    least = max(step / 2, 1e-9 * min_drop) ** 2
    paired = max(float(drops.var(ddof=1)), least) / seeds
    half = t_margin(float(drops.var(ddof=1)) / seeds, seeds - 1, ERROR_RATE / 2)
    budget = FALSE_ALARM_RATE / cells

    def decided(decision: Decision, margin: float) -> Comparison:
        return Comparison(decision, seeds, drop, drop - half, drop + half, max(margin, tolerance))

    if seeds < planned:
        margin = t_margin(paired, seeds - 1, budget * EARLY_SHARE / (planned - FIRST_LOOK))
        if drop > max(margin, tolerance):
            return decided("dropped", margin)
        margin = t_margin(paired, seeds - 1, EARLY_PASS_RISK)
        return decided("held" if max(drop, 0) + margin < tolerance else "continue", margin)

    sides = [
        (max(float(side.var(ddof=1)), least / 2) / seeds, seeds - 1) for side in (before, after)
    ]

    def margin_at(rate: float) -> float:
        return min(
            t_margin(paired, seeds - 1, rate * PAIRED_SHARE),
            t_margin(sides[0][0] + sides[1][0], welch_freedom(*sides), rate * UNPAIRED_SHARE),
        )

    margin, alone = margin_at(budget), margin_at(FALSE_ALARM_RATE)
    if drop > max(margin, tolerance):
        return decided("dropped", margin)
    # Ruling a drop out needs no allowance for the other cells, as every one of them must pass.
    clear = margin <= min_drop or max(drop, 0) + alone <= min_drop or drop + margin < 0
    return decided("held" if clear else "too-noisy", margin)
