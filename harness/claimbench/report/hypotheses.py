"""Choose the question that a claim asks, and put it in a form that statistics can decide."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from claimbench.errors import SuiteError
from claimbench.running.results import Results
from claimbench.stats.decisions import Hypothesis, Question
from claimbench.stats.intervals import Estimate
from claimbench.stats.series import Limits, Series
from claimbench.suite.claims import Claim, Condition
from claimbench.suite.experiment import Reading, readings_of
from claimbench.suite.quantity import Quantity
from claimbench.suite.rules import Rule, above, below
from claimbench.suite.writeup.printed import Printed


@dataclass(frozen=True)
class Framing:
    """A hypothesis, and what a reader should be told about it."""

    hypothesis: Hypothesis
    question: Question
    is_sampled: bool = True
    """The quantity depends on which examples were tested."""
    is_identified: bool = True
    """It is known which examples the seeds share."""
    is_plain: bool = False
    """It is a plain number from one test set, whose error can only be bounded."""
    comparison: str = ""
    """For a printed figure, what the runs give, in the same style."""


def count_figures(claims: Iterable[Claim]) -> int:
    """The number of published figures, which share one chance of a false refutation."""
    return sum(rule.precision is not None for claim in claims for _, rule in claim.conditions)


def frame(claim: Claim, condition: Condition, results: Results, figures: int) -> Framing:
    """Frame one condition of a claim, in a write-up that prints so many ``figures``."""
    quantity, rule = condition
    estimate = measure_quantity(quantity, results)
    if printed := claim.printed:
        scale = printed_scale(printed, estimate, results)
        comparison = _compare(printed.show(estimate.mean / scale), estimate, scale)
        rule = printed.rule(scale)
        direction = _side_to_show(quantity, rule, estimate)
        hypothesis = Hypothesis(estimate.on_this_data(), rule, figures, direction)
        return Framing(hypothesis, "here", comparison=comparison)

    if quantity.is_difference():
        rule = rule.of_difference()
    _require_unit(quantity, rule, estimate.limits)
    if estimate.origin in (rule.low, rule.high) and rule.strict:
        # The claim is about the sign, which a log scale would take for granted.
        estimate = replace(estimate, origin=None)
    series = results.series(quantity)
    tested = {r: series[r] for r in series if series[r].kind in ("score", "examples", "hits")}
    # exactly(1) says that a flag was always true. A range speaks of how often it would be.
    if rule.low < rule.high and all(series[reading].kind == "flag" for reading in series):
        estimate = estimate.as_share_of_runs()
    same_test_set = claim.same_test_set
    if same_test_set is None:
        # Between noisy models, a difference that is merely within the noise has not been shown.
        is_sharp = isinstance(quantity, Reading) or not estimate.varies
        same_test_set = (
            rule.precision is not None
            and bool(tested)
            and is_sharp
            and all(_is_authors_test_set(*pair, rule, results) for pair in tested.items())
        )
    if not same_test_set:
        return Framing(
            Hypothesis(estimate, rule),
            "here" if estimate.error_hidden else "general",
            is_sampled=bool(tested),
            is_plain=any(
                s.kind == "score" and s.sampling and s.sampling.is_one_test_set
                for s in tested.values()
            ),
            is_identified=all(s.sampling.is_identified for s in tested.values() if s.sampling),
        )
    if rule.precision is None:
        return Framing(Hypothesis(estimate.on_this_data(), rule), "here")
    hypothesis = Hypothesis(
        estimate.on_this_data(), rule.on_same_test_set(), figures, rule.direction
    )
    return Framing(hypothesis, "here", comparison=_compare(f"{estimate.mean:.8g}", estimate, 1))


def measure_quantity(quantity: Quantity, results: Results) -> Estimate:
    """Estimate a quantity whose cells have run, or say why that cannot be done."""
    for reading in readings_of(quantity):
        names = results.metric_names(reading.cell)
        if reading.metric not in names:
            raise SuiteError(f"{reading.cell} returns {', '.join(names)}, but no {reading.metric}.")
    try:
        return results.estimate(quantity)
    except ZeroDivisionError:
        raise SuiteError("The quantity divides by zero.") from None


def printed_scale(printed: Printed, estimate: Estimate, results: Results) -> float:
    """What a printed number must be multiplied by to be in the unit of its quantity."""
    # An error rate of 0.8 is in percent if another row of its experiment has one of 5.2.
    in_percent = any(
        metric.value > 1
        for reading in readings_of(printed.quantity)
        for cell in reading.cell.experiment.cells
        for run in results.runs.get(cell, [])[:1]
        if (metric := run.outputs.metrics.get(reading.metric))
    )
    low, high = estimate.limits
    return printed.scale(estimate.mean, is_share=-1 <= low <= high <= 1 and not in_percent)


def _side_to_show(quantity: Quantity, printed: Rule, estimate: Estimate) -> Rule | None:
    """A printed difference that is only within the noise of ours needs its sign to be shown."""
    if not quantity.is_difference() or printed.allows(0) or printed.allows(estimate.mean):
        return None
    return above(0) if printed.low > 0 else below(0)


def _compare(mean: str, estimate: Estimate, scale: float) -> str:
    if estimate.seeds == 1 or not estimate.varies:
        return f"The runs give {mean}."
    deviation = math.sqrt(estimate.seed_variance)
    return f"The runs give {mean}, with a deviation of {deviation / scale:.2g} between them."


def _is_authors_test_set(reading: Reading, series: Series, rule: Rule, results: Results) -> bool:
    """Whether all seeds ran on one test set, which nothing says differs from the author's."""
    sampling, dataset = series.sampling, reading.cell.experiment.dataset
    if sampling is None:
        return rule.examples is None or series.is_constant
    if any(split.origin.stand_in for split in results.splits_of(reading.cell)):
        return False
    if rule.examples not in (None, len(sampling.units[0])):
        return False
    if len(series.values) == 1:
        return dataset is None or "seed" not in dataset.wants
    return sampling.is_one_test_set


def _require_unit(quantity: Quantity, rule: Rule, limits: Limits) -> None:
    """Refuse a rule that the range of the metric decides alone: it is in another unit."""
    low, high = limits
    if not math.isfinite(high - low):
        return
    reach = max(high, -low)
    never = rule.low > high or rule.high < low
    ends = [end for end in (rule.low, rule.high) if math.isfinite(end) and not low <= end <= high]
    always = rule.low <= low and high <= rule.high and bool(ends)
    # An end just outside, as in above(-0.01), is the claim's tolerance and not a mistaken unit.
    mistaken = [end for end in ends if abs(end) > reach] if never or always else []
    if rule.direction and rule.figure and abs(rule.figure) >= reach:
        value = rule.figure
    elif mistaken:
        value = mistaken[0] if rule.figure is None or always else rule.figure
    elif rule.margin >= reach > 0:
        value = rule.margin
    else:
        return
    advice = f" It is a share, not a percentage: write {value / 100:g}." if reach <= 1 else ""
    raise SuiteError(
        f"{quantity} runs from {low:g} to {high:g}, but the rule has {value:g}.{advice}"
    )
