"""Whether a measurement bears out what was claimed.

There are two questions. *In general*: does the population's value lie in the allowed range?
*Here*: is a printed figure what a run of this code, on this data, gives? Each answer is True,
False, or None where the runs cannot say.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from claimbench.stats.intervals import ERROR_RATE, Estimate
from claimbench.stats.series import ARITHMETIC_NOISE
from claimbench.stats.student import t_margin

Question = Literal["here", "general"]

FALSE_REFUTATION_RATE = 0.01
"""The chance that noise refutes any figure of an honest write-up, however many it has."""
REPRODUCED_WITHIN = 4
"""How many run-to-run deviations from our runs a figure may lie, and count as reproduced."""
SEED_COUNTS = sorted({round(1.1**power) for power in range(7, 97)})
DATA_MULTIPLES = (2, 3, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class Range:
    """The values that a claim allows."""

    low: float
    high: float
    strict: bool = False
    """The ends themselves are not allowed."""
    worthwhile: "Range | None" = field(default=None, kw_only=True)
    """The part of the range in which an effect is large enough to matter, if not all of it."""

    @property
    def margin(self) -> float:
        """How far inside the range its worthwhile part begins; 0 if all of it is worthwhile."""
        if not self.worthwhile:
            return 0.0
        if self.worthwhile.low != self.low:
            return self.worthwhile.low - self.low
        return self.high - self.worthwhile.high

    def allows(self, value: float) -> bool:
        """Whether ``value`` lies in the range."""
        return self.low < value < self.high if self.strict else self.low <= value <= self.high

    def decide(self, low: float, high: float) -> bool | None:
        """True if an interval lies inside the range, False if outside, None if it straddles.

        An interval across the edge is also False if it holds no worthwhile value.
        """
        if self.allows(low) and self.allows(high):
            return True
        if self.worthwhile:
            return False if self.worthwhile.decide(low, high) is False else None
        if self.strict:
            return False if high <= self.low or low >= self.high else None
        return False if high < self.low or low > self.high else None


@dataclass(frozen=True)
class Hypothesis:
    """An estimate, and the range that it is claimed to lie in."""

    estimate: Estimate
    allowed: Range
    figures: int = 0
    """For a printed figure that one run should reproduce: how many share the false refutations."""
    direction: Range | None = None
    """For such a figure of a difference: its side of zero, which the runs must show as well."""

    def decide(self, error_rate: float = ERROR_RATE) -> bool | None:
        """Whether it holds, if the runs say."""
        if not self.figures:
            return self._lies_in(self.allowed, error_rate)
        reproduced = _reproduces(self.estimate, self.allowed, self.figures)
        if not (reproduced and self.direction):
            return reproduced
        shown = self._lies_in(self.direction, error_rate)
        # Without a margin the figure only tells what one run gave, which no mean can contradict.
        return shown if shown or self.direction.worthwhile else None

    def _lies_in(self, allowed: Range, error_rate: float) -> bool | None:
        estimate = self.estimate
        if estimate.seeds == 1 and not estimate.exact:
            return None
        whole = estimate.data_variance + estimate.unseen_variance
        return allowed.decide(*replace(estimate, data_variance=whole).interval(error_rate))


def _reproduces(estimate: Estimate, allowed: Range, figures: int) -> bool | None:
    """The author's figure is one more run, so it is judged by a prediction interval."""
    gap = max(allowed.low - estimate.mean, estimate.mean - allowed.high)
    if gap <= ARITHMETIC_NOISE * abs(estimate.mean):
        return True
    if estimate.exact:
        return False
    if estimate.seeds == 1:
        return None
    if not estimate.varies:
        return False
    # Rare jumps can be nearly absent from our few runs, and still be in the author's.
    variance = max(estimate.seed_variance, estimate.grain**2 / 2) * (1 + 1 / estimate.seeds)
    if gap > t_margin(variance, estimate.seeds - 1, FALSE_REFUTATION_RATE / figures / 2):
        return False
    return True if gap <= REPRODUCED_WITHIN * math.sqrt(variance) else None


def decide_parts(hypotheses: Sequence[Hypothesis], anywhere: bool) -> list[bool | None]:
    """The answer of each part of a claim, as it counts toward the verdict.

    One part alone can settle a claim: by failing or, with ``anywhere``, by holding. For that
    outcome the parts share the error rate. The other needs all of them to agree, and so no such
    allowance.

    Parameters
    ----------
    hypotheses
        The parts.
    anywhere
        The claim needs only one part to hold.

    Examples
    --------
    >>> loss = Hypothesis(Estimate(-1.0, seeds=100, seed_variance=22.0), Range(0, math.inf))
    >>> decide_parts([loss], anywhere=False), decide_parts([loss, loss], anywhere=False)
    ([False], [None, None])
    """
    shared_rate = ERROR_RATE / len(hypotheses)

    def decide(hypothesis: Hypothesis) -> bool | None:
        holds = hypothesis.decide()
        settles_the_claim = holds == anywhere
        return hypothesis.decide(shared_rate) if settles_the_claim else holds

    return [decide(hypothesis) for hypothesis in hypotheses]


def decide_claim(hypotheses: Sequence[Hypothesis], anywhere: bool) -> bool | None:
    """Whether all the ``hypotheses`` hold or, with ``anywhere``, at least one."""
    answers = decide_parts(hypotheses, anywhere)
    if anywhere and True in answers:
        return True
    if not anywhere and False in answers:
        return False
    return None if None in answers else all(answers)


def seeds_to_decide(hypotheses: Sequence[Hypothesis], anywhere: bool) -> int | None:
    """About how many seeds would decide an open claim if its means stayed, or None."""
    run = min(each.estimate.seeds for each in hypotheses if not each.estimate.exact)
    for seeds in SEED_COUNTS:
        if seeds > run and _decides(hypotheses, anywhere, _with_more(seeds)):
            return seeds
    return None


def data_to_decide(hypotheses: Sequence[Hypothesis], anywhere: bool) -> int | None:
    """About how many times the data would decide it, with any number of seeds, or None."""
    for times in DATA_MULTIPLES:
        if _decides(hypotheses, anywhere, _with_more(SEED_COUNTS[-1], times)):
            return times
    return None


def _with_more(seeds: int, times_the_data: int = 1) -> Callable[[Estimate], Estimate]:
    return lambda estimate: replace(
        estimate, seeds=seeds, data_variance=estimate.data_variance / times_the_data
    )


def _decides(
    hypotheses: Sequence[Hypothesis], anywhere: bool, change: Callable[[Estimate], Estimate]
) -> bool:
    changed = [replace(each, estimate=change(each.estimate)) for each in hypotheses]
    return decide_claim(changed, anywhere) is not None
