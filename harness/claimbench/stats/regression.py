"""The gate's decision: has a metric really dropped?"""

from typing import Literal

from claimbench.stats.pairing import Difference

FALSE_ALARM_RATE = 0.008
"""Shared by everything that one command checks. It leaves room under the promised 1%."""
INTERVAL_TAIL = 0.025

Decision = Literal["pass", "regression", "undecided"]


def decide(
    change: Difference, lower_is_better: bool, min_drop: float, alarm_rate: float
) -> Decision:
    """A drop that noise does not explain fails, and only ruling out ``min_drop`` passes.

    Passing needs no allowance for other comparisons, since every one of them must pass.

    >>> from claimbench.stats.pairing import Noise
    >>> changes = [Difference(0.9, new, Noise(0.005**2)) for new in (0.895, 0.889, 0.88)]
    >>> [decide(change, False, 0.02, 0.008) for change in changes]
    ['pass', 'undecided', 'regression']
    """
    drop = change.value if lower_is_better else -change.value
    if drop > smallest_visible_drop(change, min_drop, alarm_rate):
        return "regression"
    return "pass" if drop + change.margin(INTERVAL_TAIL) < min_drop else "undecided"


def smallest_visible_drop(change: Difference, min_drop: float, alarm_rate: float) -> float:
    """The drop beyond which a comparison fails. Less than half of ``min_drop`` never does."""
    rounding = 1 + 1e-9
    return max(change.alarm_margin(alarm_rate), min_drop / 2 * rounding)
