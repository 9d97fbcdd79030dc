"""Judge claims against results."""

import dataclasses
import math
from collections.abc import Callable, Sequence

import msgspec

from claimbench.errors import SuiteError
from claimbench.report.hypotheses import Framing, count_figures, frame
from claimbench.running.results import Results
from claimbench.stats.decisions import (
    DATA_MULTIPLES,
    Hypothesis,
    Question,
    data_to_decide,
    decide_claim,
    decide_parts,
    seeds_to_decide,
)
from claimbench.stats.intervals import Estimate
from claimbench.suite.claims import Claim, Need, Verdict
from claimbench.suite.experiment import Cell, readings_of
from claimbench.suite.quantity import Quantity
from claimbench.suite.suite import Suite
from claimbench.support.markup import interval, number

CommandFor = Callable[[list[Cell]], str]


class Interval(msgspec.Struct):
    """A mean and its 95% interval, which is null where one seed cannot give it."""

    mean: float
    low: float | None
    high: float | None
    percent: bool
    points: bool = False
    """It is a difference of percentages."""

    @classmethod
    def of(cls, estimate: Estimate, quantity: Quantity, results: Results) -> "Interval":
        """The interval of an ``estimate`` of a ``quantity``, in the quantity's unit."""
        low, high = estimate.interval()
        percent = results.is_percentage(quantity)
        points = percent and quantity.is_difference()
        return cls(estimate.mean, _finite(low), _finite(high), percent, points)

    @property
    def is_exact(self) -> bool:
        return self.low is not None and self.low == self.high

    def text(self) -> str:
        return interval(self.mean, self.low, self.high, self.percent, self.points)


class Measurement(msgspec.Struct):
    """One quantity of a claim, beside what the claim allows of it."""

    quantity: str
    measured: Interval
    seeds: int
    allowed_low: float | None
    allowed_high: float | None
    holds: bool | None
    """Its answer as that counts toward the verdict."""
    margin: float | None = None


class Judgement(msgspec.Struct):
    """A claim's verdict, and the evidence for it."""

    id: str
    text: str
    verdict: Verdict
    reason: str
    table: str
    note: str
    parts: list[Measurement] = []
    scope: str = ""
    """Where a swept claim holds, if not everywhere."""
    by_chance: bool = False
    """Noise could have made this verdict wrong."""
    broken: bool = False
    """The claim itself could not be evaluated."""
    question: Question | None = None
    """Whether it was judged on the data at hand, or for the population that it came from."""
    anywhere: bool = False
    refuted_by: str = ""
    own: bool = False
    unobtainable: bool = False
    """It is not comparable, for lack of something that no reader can get."""


def judge_claims(suite: Suite, results: Results, command_for: CommandFor) -> list[Judgement]:
    """Give every claim of a suite its verdict. ``command_for`` says how to run missing cells."""
    figures = count_figures(suite.claims.values())
    return [judge(claim, results, command_for, figures) for claim in suite.claims.values()]


def judge(claim: Claim, results: Results, command_for: CommandFor, figures: int = 1) -> Judgement:
    """Give one claim its verdict, as one of a write-up with so many printed ``figures``."""
    cells = claim.cells()
    if all(cell in results.runs for cell in cells):
        return _weigh(claim, results, figures)

    judgement = _blank_judgement(claim)
    # A sweep that was run in part can still show where a claim holds, but cannot refute it.
    ran = [
        condition
        for condition in claim.conditions
        if all(reading.cell in results.runs for reading in readings_of(condition.quantity))
    ]
    if claim.anywhere and ran:
        partial = _weigh(dataclasses.replace(claim, conditions=ran), results, figures)
        partial.table = judgement.table
        if partial.broken or partial.verdict in ("supported", "not-comparable"):
            return partial
        judgement.parts = partial.parts
    failed = [f"{cell}: {results.failures[cell]}" for cell in cells if cell in results.failures]
    why = f"{failed[0].rstrip('.')}." if failed else "Not among these runs."
    judgement.reason = f"{why} Run: {command_for(cells)}"
    return judgement


def _blank_judgement(claim: Claim) -> Judgement:
    return Judgement(
        claim.id,
        claim.text,
        verdict="not-run",
        reason="",
        table=claim.cells()[0].experiment.id,
        note=claim.note,
        anywhere=claim.anywhere,
        refuted_by=claim.refuted_by,
        own=claim.own,
    )


def _weigh(claim: Claim, results: Results, figures: int) -> Judgement:
    judgement = _blank_judgement(claim)
    try:
        framings = [frame(claim, condition, results, figures) for condition in claim.conditions]
    except SuiteError as error:
        judgement.broken, judgement.reason = True, f"{str(error).rstrip('.')} ({claim.place})."
        return judgement
    hypotheses = [framing.hypothesis for framing in framings]
    answers = decide_parts(hypotheses, claim.anywhere)
    judgement.parts = [
        _measurement(condition.quantity, hypothesis, holds, results)
        for condition, hypothesis, holds in zip(claim.conditions, hypotheses, answers, strict=True)
    ]

    cells = claim.cells()
    unmet = [need for need in claim.needs if not _is_met(need, cells, results)]
    judgement.unobtainable = not all(need.obtainable for need in unmet)
    lacking = [need.description for need in unmet]
    if claim.printed and any(s.origin.stand_in for cell in cells for s in results.splits_of(cell)):
        lacking.append("the data that the figure was measured on")
    if lacking:
        judgement.verdict = "not-comparable"
        judgement.reason = f"This run lacks {'; '.join(lacking)}."
        return judgement

    judgement.question = "here" if any(f.question == "here" for f in framings) else "general"
    holds = decide_claim(hypotheses, claim.anywhere)
    reasons = [framings[0].comparison] if len(framings) == 1 else []
    if holds is None:
        judgement.verdict = "inconclusive"
        reasons.append(_what_would_decide(framings, claim.anywhere))
    else:
        judgement.verdict = "supported" if holds else "refuted"
        estimates = [hypothesis.estimate for hypothesis in hypotheses]
        judgement.by_chance = any(each.seed_variance or each.data_variance for each in estimates)
        holding = sum(part.holds is True for part in judgement.parts)
        if holds and holding < len(framings):
            judgement.scope = f"in {holding} of {len(framings)} settings"
        if not holds:
            judgement.note = f"{claim.if_refuted} {claim.note}".strip()
        reasons.insert(0, _question_answered(claim, framings, holds))
        if claim.needs and (names := _data_names(cells, results)):
            reasons.append(f"On {names}.")
    judgement.reason = " ".join(filter(None, reasons))
    return judgement


def _measurement(
    quantity: Quantity, hypothesis: Hypothesis, holds: bool | None, results: Results
) -> Measurement:
    estimate, allowed = hypothesis.estimate, hypothesis.allowed
    return Measurement(
        str(quantity),
        Interval.of(estimate, quantity, results),
        estimate.seeds,
        _finite(allowed.low),
        _finite(allowed.high),
        holds,
        allowed.margin or None,
    )


def _question_answered(claim: Claim, framings: Sequence[Framing], holds: bool) -> str:
    if any(framing.hypothesis.figures for framing in framings):
        if holds:
            return "Reproduced here."
        if claim.printed or claim.same_test_set:
            return "Not reproduced here."
        return "Not reproduced here, taking the author's test set to be ours (see same_test_set)."
    answer = "Holds" if holds else "Does not hold"
    if any(framing.question == "here" for framing in framings):
        return f"{answer} here, on this data."
    is_sampled = any(framing.is_sampled for framing in framings)
    return f"{answer} in general." if is_sampled else ""


def _what_would_decide(framings: Sequence[Framing], anywhere: bool) -> str:
    hypotheses = [framing.hypothesis for framing in framings]
    estimates = [hypothesis.estimate for hypothesis in hypotheses]
    if min(estimate.seeds for estimate in estimates if not estimate.exact) == 1:
        return "One seed cannot show run-to-run noise. Run at least 3."
    if seeds := seeds_to_decide(hypotheses, anywhere):
        return f"About {seeds} seeds would decide it, if the mean stays where it is."
    if any(estimate.unseen_variance for estimate in estimates):
        return (
            "Every seed gave the same number, from a test set that claimbench did not see. Give "
            "the split with @suite.dataset, or wrap a number that does not depend on a test set in "
            "Measured(...) or Exact(...)."
        )
    if any(framing.is_plain or framing.hypothesis.estimate.error_hidden for framing in framings):
        return (
            "No number of seeds would decide it: a plain number hides its test-set error. Return "
            "Predictions or one value per example, or pass same_test_set=True to ask only about "
            "this test set."
        )
    if not all(framing.is_identified for framing in framings):
        return (
            "The seeds' test examples cannot be matched, so they count as one test set. Give "
            "Split(test_ids=...), or @suite.dataset(fresh=True) if each seed draws new examples."
        )
    if times := data_to_decide(hypotheses, anywhere):
        return (
            f"No number of seeds would decide it on this data. Many seeds on about {times} "
            "times as many examples would, if the mean stays where it is."
        )
    return (
        f"No number of seeds would decide it, even on {DATA_MULTIPLES[-1]} times as many examples: "
        "the mean lies at the edge. Only a claim with another edge could be decided."
    )


def state_findings(
    suite: Suite, results: Results, claims: list[Judgement]
) -> dict[str | None, list[str]]:
    """The findings that this run bears out, with its figures, by the table that they are under."""
    verdicts = {claim.id: claim.verdict for claim in claims}
    sentences: dict[str | None, list[str]] = {}
    for conclusion in suite.conclusions:
        quantities = conclusion.quantities
        is_measured = all(
            reading.cell in results.runs and reading.metric in results.metric_names(reading.cell)
            for quantity in quantities.values()
            for reading in readings_of(quantity)
        )
        if is_measured and all(verdicts[id] in wanted for id, wanted in conclusion.when.items()):
            figures = {name: _in_words(quantity, results) for name, quantity in quantities.items()}
            sentences.setdefault(conclusion.table, []).append(conclusion.text.format_map(figures))
    return sentences


def _in_words(quantity: Quantity, results: Results) -> str:
    mean = results.estimate(quantity).mean
    if not results.is_percentage(quantity):
        return number(round(mean) if abs(mean) >= 100 else float(f"{mean:.3g}"))
    return number(mean, percent=True) + (" points" if quantity.is_difference() else "%")


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _is_met(need: Need, cells: list[Cell], results: Results) -> bool:
    returned = [run.outputs.metrics for cell in cells for run in results.runs[cell]]
    if flags := [metrics[need.name].value for metrics in returned if need.name in metrics]:
        return all(flag == 1 for flag in flags)
    origins = [split.origin for cell in cells for split in results.splits_of(cell)]
    return bool(origins) and all(need.name in origin.provides for origin in origins)


def _data_names(cells: list[Cell], results: Results) -> str:
    names = {split.origin.name for cell in cells for split in results.splits_of(cell)}
    return " and ".join(sorted(names))
