"""Judge one metric of two sides. This is the test behind both `gate` and `compare`."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from claimbench.gate.findings import Finding
from claimbench.gate.samples import Sample, Sides
from claimbench.stats.pairing import Difference, Noise, difference
from claimbench.stats.regression import INTERVAL_TAIL, Decision, decide, smallest_visible_drop
from claimbench.stats.scores import PER_CLASS, Answers, Score, UndefinedMetric
from claimbench.suite.gates import Guard, MinDrop
from claimbench.suite.metric_names import convention

DEFAULT_MIN_DROP = MinDrop(0.02)
LEAST_LIKELY_SHARE = 0.2
"""A metric of unknown range whose mean is under this may be a loss, which 0.02 would not suit."""
RESCALING = 5
"""An improvement by this factor is more likely a change of unit."""
SUSPICIOUS_GAIN = 2.5
"""A gain of this many times ``min_drop`` looks like a leak."""
MOST_SLICES = 1000

NO_DIRECTION = (
    "It is not known which way this metric improves, so a change in either direction cannot pass. "
    "Give lower_is_better=True or False (to compare: --lower-is-better or --higher-is-better)."
)
NO_MIN_DROP = (
    "This is not a share from 0 to 1, so it has no default min_drop, and passes only unchanged or "
    'clearly better. Give min_drop (to compare: --min-drop) as an amount or as "5%".'
)
ONE_RUN = "There is one run a side, so retraining noise is not counted."
COPIES = "Every seed gives the same run, so retraining noise is not counted."
NO_EXAMPLES = (
    "A plain number cannot be paired by example, so it has no interval. "
    "Return Predictions, or a value for each example."
)


def check(name: str, guard: Guard, sides: Sides, alarm_rate: float) -> list[Finding]:
    """A finding for all the examples, then one for each slice.

    With slices, half of ``alarm_rate`` goes to the whole and half is shared among them.
    """
    offered = sides.new[0].examples.slicings if sides.new[0].examples else {}
    if not set(guard.by) <= set(offered):
        note = "Slices need Predictions or a value for each test example, in the baseline too."
        return [Finding(name, "undecided", [note])]
    slices = sum(len(sides.slice_names(by)) for by in guard.by)
    if slices > MOST_SLICES:
        note = f"There are {slices:,} slices, and the limit is {MOST_SLICES:,}. Bin the values."
        return [Finding(name, "undecided", [note])]
    rate = alarm_rate / 2 if slices else alarm_rate
    try:
        findings = [_judge(name, guard, sides, rate)]
    except UndefinedMetric as reason:
        return [Finding(name, "undecided", [f"It cannot be computed: {reason}."])]
    guard = replace(guard, min_drop=min_drop_for(guard, sides.old, findings[0].old or 0.0))
    for by in guard.by:
        per_class = guard.metric in PER_CLASS and all(r.is_divided_by_class(by) for r in sides.runs)
        own = replace(guard, metric=PER_CLASS[guard.metric]) if per_class else guard
        for value in sides.slice_names(by):
            part = sides.slice(by, value, against_rest=per_class)
            findings.append(_judge_slice(name, own, f"{by}={value}", part, rate / slices))
    return findings


def min_drop_for(guard: Guard, runs: list[Sample], mean: float) -> MinDrop | None:
    """The stated ``min_drop``, or the default if these runs' metric is a share from 0 to 1."""
    if guard.min_drop:
        return guard.min_drop
    known = convention(guard.metric)
    if _is_counted(guard.metric, runs):
        return DEFAULT_MIN_DROP
    if known.high == 1:
        return DEFAULT_MIN_DROP if mean <= 1 else None
    is_a_cost = known.lower_is_better is True
    return DEFAULT_MIN_DROP if LEAST_LIKELY_SHARE <= mean <= 1 and not is_a_cost else None


def unstated(guard: Guard) -> list[str]:
    """What the user has yet to say before a change can be judged."""
    facts = {NO_DIRECTION: guard.lower_is_better, NO_MIN_DROP: guard.min_drop}
    return [advice for advice, fact in facts.items() if fact is None]


def is_percentage(metric: str, runs: list[Sample]) -> bool:
    """Whether the metric is the share of examples that are right."""
    return all(sample.inputs(metric).dtype == np.bool_ for sample in runs)


def _is_counted(metric: str, runs: list[Sample]) -> bool:
    return all(sample.hits(metric) is not None for sample in runs)


def _judge_slice(name: str, guard: Guard, label: str, sides: Sides, alarm_rate: float) -> Finding:
    try:
        finding = _judge(name, guard, sides, alarm_rate)
    except UndefinedMetric:
        finding = Finding(name, "undecided")
    finding.slice, finding.notes = label, []
    finding.gained = finding.suspicious = False  # among many slices, some gain by luck
    if finding.outcome == "undecided":
        finding.outcome = "not gated" if unstated(guard) else "too small"
    return finding


def _judge(name: str, guard: Guard, sides: Sides, alarm_rate: float) -> Finding:
    metric = guard.metric
    old, new = ([sample.score(metric) for sample in side] for side in (sides.old, sides.new))
    change = difference(old, new, sides.units(), _step(metric, sides, [*old, *new]))
    finding = Finding(name, "pass", [], change.old, change.new, runs=(len(old), len(new)))
    finding.percent = is_percentage(metric, sides.runs)
    if sides.are_identical(metric):
        finding.identical, finding.interval = True, (change.value, change.value)
        return finding

    guard = replace(guard, min_drop=min_drop_for(guard, sides.old, change.old))
    _describe_noise(finding, guard, change, sides, alarm_rate)
    finding.outcome, reasons = _verdict(guard, change, sides, alarm_rate, old, new)
    finding.notes += reasons
    if finding.outcome == "pass":
        _weigh_gain(finding, guard, change, sides)
    else:
        pairs = sides.pairs() if change.runs else sides.pairs()[:1]
        finding.broken, finding.mended = _flips(metric, pairs)
    return finding


def _amount(guard: Guard, change: Difference) -> float:
    """``min_drop`` in the metric's unit. Without one, only a clear gain rules every drop out."""
    return guard.min_drop.of(change.old) if guard.min_drop else 0.0


def _shows_noise(change: Difference, sides: Sides) -> bool:
    return change.runs is not None or sides.new[0].examples is not None


def _describe_noise(
    finding: Finding, guard: Guard, change: Difference, sides: Sides, alarm_rate: float
) -> None:
    """Fill in the interval and the smallest visible drop, and say what they leave out."""
    if change.runs is None:
        finding.notes.append(ONE_RUN if len(sides.runs) == 2 else COPIES)
    if not _shows_noise(change, sides):
        finding.notes.append(NO_EXAMPLES)
        return
    margin, widest = change.margin(INTERVAL_TAIL), 1.0 if finding.percent else math.inf
    if math.isfinite(margin):
        finding.interval = max(change.value - margin, -widest), min(change.value + margin, widest)
    visible = smallest_visible_drop(change, _amount(guard, change), alarm_rate)
    if guard.min_drop and visible < widest:
        finding.visible = visible


def _verdict(
    guard: Guard,
    change: Difference,
    sides: Sides,
    alarm_rate: float,
    old: list[Score],
    new: list[Score],
) -> tuple[Decision, list[str]]:
    """The decision, and the reasons that a reader needs."""
    if guard.metric == "auc" and _is_worse_than_chance(old[0]):
        return "undecided", ["The old scores rank the classes backwards. Name the positive class."]
    min_drop = _amount(guard, change)
    directions = (False, True) if guard.lower_is_better is None else (guard.lower_is_better,)
    decisions = {decide(change, lower, min_drop, alarm_rate) for lower in directions}
    if decisions == {"pass"}:
        return "pass", []
    if missing := unstated(guard):
        return "undecided", missing
    if decisions == {"undecided"}:
        return "undecided", [_diverged(guard, old, new, min_drop) or _too_noisy(guard, change)]
    if not _shows_noise(change, sides) and _could_be_chance(guard, change, sides, alarm_rate):
        return "undecided", ["A few examples changing by chance could explain this drop."]
    if abs(change.value) < change.margin(INTERVAL_TAIL):
        return "regression", ["The same examples are lost run after run, and hardly any gained."]
    return "regression", []


def _is_worse_than_chance(auc: Score) -> bool:
    error = float(np.linalg.norm(auc.influence))
    return bool(len(auc.influence)) and auc.value + 3 * error < 0.5


def _step(metric: str, sides: Sides, scores: list[Score]) -> float:
    """What one test example is worth, if the metric counts them."""
    if _is_counted(metric, sides.runs):
        return max(score.step for score in scores)
    return 1 / sides.test_size if _are_shares([s.value for s in scores], sides.test_size) else 0.0


def _are_shares(values: list[float], test_size: int) -> bool:
    """Whether plain numbers are seen to be counts of test examples, divided by their number."""
    counts = test_size * np.array(values)
    is_whole = np.abs(counts - counts.round()).max() < 1e-3
    return bool(test_size and is_whole and 0 <= min(values) <= max(values) <= 1)


def _could_be_chance(guard: Guard, change: Difference, sides: Sides, alarm_rate: float) -> bool:
    """Whether two plain shares of a test set could differ so, knowing nothing but its size."""
    shares, known = [change.old, change.new], convention(guard.metric)
    is_share = known.is_share or (
        not known.lower_is_better and _are_shares(shares, sides.test_size)
    )
    if not (sides.test_size and is_share and 0 <= min(shares) <= max(shares) <= 1):
        return False
    unpaired = Noise(sum(share * (1 - share) for share in shares) / sides.test_size)
    return abs(change.value) < unpaired.margin(alarm_rate)


def _diverged(guard: Guard, old: list[Score], new: list[Score], min_drop: float) -> str:
    """Name the runs that are far worse than any old one: they, not noise, widen the interval."""
    sign = -1 if guard.lower_is_better else 1
    before = sign * np.array([score.value for score in old])
    limit = before.min() - max(2 * np.ptp(before), 2 * min_drop)
    failed = [f"{run} ({s.value:.4g})" for run, s in enumerate(new) if sign * s.value < limit]
    if not 0 < len(failed) < len(new):
        return ""
    return (
        f"Some runs are far worse than any of the baseline's: {', '.join(failed)}, counting from 0."
    )


def _too_noisy(guard: Guard, change: Difference) -> str:
    min_drop = _amount(guard, change)
    more = "seeds or test examples" if change.runs else "test examples"
    drop = change.value if guard.lower_is_better else -change.value
    # The margin must shrink to the estimate's distance from min_drop, or from no drop at all.
    distance = max(min_drop - drop, drop / 2)
    ratio = change.margin(INTERVAL_TAIL) / distance if distance else math.inf
    amount = f"about {math.ceil(ratio**2)} times the" if 1 < ratio < 10 else "more"
    return (
        f"The data neither shows a drop nor rules out one of {min_drop:.3g}. "
        f"Deciding takes {amount} {more}, or a larger min_drop."
    )


def _weigh_gain(finding: Finding, guard: Guard, change: Difference, sides: Sides) -> None:
    """Mark a passing metric that got better: really, suspiciously, or by changing its unit."""
    min_drop = _amount(guard, change)
    gain = -change.value if guard.lower_is_better else change.value
    if gain <= max(min_drop / 2, change.margin(INTERVAL_TAIL)):
        return
    is_computed = isinstance(sides.new[0].evidence, Answers) or finding.percent
    if not is_computed and _is_rescaled(guard, change):
        finding.outcome = "undecided"
        finding.notes.append("It improved so much that its scale or unit has probably changed.")
        return
    finding.gained = True
    halves_errors = finding.percent and 1 - change.new < (1 - change.old) / 2
    leak_like = min_drop if halves_errors else SUSPICIOUS_GAIN * min_drop
    finding.suspicious = guard.min_drop is not None and gain > leak_like


def _is_rescaled(guard: Guard, change: Difference) -> bool:
    smaller, larger = sorted([abs(change.old), abs(change.new)])
    if convention(guard.metric).high == 1 and max(change.old, change.new) <= 1:
        return False
    left_its_range = change.old <= 1 < change.new and convention(guard.metric).high == 1
    return left_its_range or (change.old * change.new > 0 and larger >= RESCALING * smaller)


def _flips(metric: str, pairs: list[tuple[Sample, Sample]]) -> tuple[Counter[str], Counter[str]]:
    broken: Counter[str] = Counter()
    mended: Counter[str] = Counter()
    for old, new in pairs:
        was_right, is_right = old.hits(metric), new.hits(metric)
        if was_right is not None and is_right is not None and new.examples:
            broken.update(new.examples.named(was_right & ~is_right))
            mended.update(new.examples.named(is_right & ~was_right))
    return broken, mended
