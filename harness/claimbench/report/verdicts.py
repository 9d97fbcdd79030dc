"""Judge claims against results."""

import dataclasses
import math
from collections.abc import Callable

import msgspec

from claimbench.running.results import Results
from claimbench.stats.intervals import ERROR_RATE, MOST_SEEDS, Estimate
from claimbench.suite.claims import Claim, Need, Verdict
from claimbench.suite.experiment import Cell
from claimbench.suite.quantity import Quantity
from claimbench.suite.rules import Rule
from claimbench.suite.suite import Suite
from claimbench.support.markup import number

SEED_COUNTS = sorted({round(1.1**power) for power in range(7, round(math.log(MOST_SEEDS, 1.1)))})
DATA_MULTIPLES = (2, 3, 5, 10, 20, 50, 100)


class Interval(msgspec.Struct):
    """A mean and its 95% interval, which is null where one seed cannot give it."""

    mean: float
    low: float | None
    high: float | None
    percent: bool

    @classmethod
    def of(cls, estimate: Estimate, percent: bool) -> "Interval":
        low, high = estimate.interval()
        return cls(estimate.mean, _finite(low), _finite(high), percent)


class Part(msgspec.Struct):
    quantity: str
    measured: Interval
    seeds: int
    allowed_low: float | None
    allowed_high: float | None
    holds: bool | None


class Judgement(msgspec.Struct):
    id: str
    text: str
    verdict: Verdict
    reason: str
    table: str
    note: str
    parts: list[Part] = []
    scope: str = ""
    """Where a swept claim holds, if not everywhere."""
    by_chance: bool = False
    """Noise could have made this verdict wrong."""
    broken: bool = False
    """The claim itself could not be evaluated."""


def judge(claim: Claim, results: Results, command_for: Callable[[list[Cell]], str]) -> Judgement:
    """Give a claim its verdict. ``command_for`` says how to run cells that were not."""
    cells = claim.cells()
    judgement = Judgement(claim.id, claim.text, "not-run", "", cells[0].experiment.id, claim.note)
    if all(cell in results.runs for cell in cells):
        return _weigh(claim, results, judgement)

    # A sweep that was run in part can still show where a claim holds, but cannot refute it.
    ran = [part for part in claim.parts if all(r.cell in results.runs for r in part[0].readings())]
    if claim.anywhere and ran:
        judgement = _weigh(dataclasses.replace(claim, parts=ran), results, judgement)
        if judgement.broken or judgement.verdict in ("supported", "not-comparable"):
            return judgement
    failed = [f"{cell}: {results.failures[cell]}" for cell in cells if cell in results.failures]
    why = f"{failed[0].rstrip('.')}." if failed else "Outside this profile or filter."
    judgement.verdict, judgement.by_chance = "not-run", False
    judgement.reason = f"{why} Run: {command_for(cells)}"
    return judgement


def _weigh(claim: Claim, results: Results, judgement: Judgement) -> Judgement:
    readings, cells = claim.readings(), claim.cells()
    try:
        estimates = [results.estimate(quantity) for quantity, _ in claim.parts]
    except (KeyError, ZeroDivisionError):
        unknown = [r for r in readings if r.metric not in results.metric_names(r.cell)]
        judgement.broken = True
        judgement.reason = f"The quantity divides by zero ({claim.place})."
        if unknown:
            names = ", ".join(results.metric_names(unknown[0].cell))
            judgement.reason = (
                f"{unknown[0].cell} returns {names}, but no {unknown[0].metric} ({claim.place})."
            )
        return judgement

    for (quantity, rule), estimate in zip(claim.parts, estimates, strict=True):
        measured = Interval.of(estimate, results.is_percentage(quantity))
        allowed = _finite(rule.low), _finite(rule.high)
        holds = _decide(rule, estimate, ERROR_RATE)
        judgement.parts.append(Part(str(quantity), measured, estimate.seeds, *allowed, holds))

    if lacking := [need for need in claim.needs if not _is_met(need, cells, results)]:
        judgement.verdict = "not-comparable"
        judgement.reason = f"This run lacks {'; '.join(need.description for need in lacking)}."
    elif (holds := _outcome(claim, estimates)) is None:
        judgement.verdict, judgement.reason = "inconclusive", _what_would_decide(claim, estimates)
    else:
        judgement.verdict = "supported" if holds else "refuted"
        judgement.by_chance = any(one.seed_variance or one.floor for one in estimates)
        if not holds:
            judgement.note = f"{claim.if_refuted} {claim.note}".strip()
        holding = sum(part.holds is True for part in judgement.parts)
        if holds and holding < len(claim.parts):
            judgement.scope = f"in {holding} of {len(claim.parts)} settings"
        if claim.needs and (names := _data_names(cells, results)):
            judgement.reason = f"On {names}."
    return judgement


def state_findings(suite: Suite, results: Results, claims: list[Judgement]) -> list[str]:
    """The suite's findings that this run bears out, with its figures filled in."""
    verdicts = {claim.id: claim.verdict for claim in claims}
    return [
        finding.text.format_map({k: _in_words(q, results) for k, q in finding.quantities.items()})
        for finding in suite.findings
        if all(verdicts[id] in wanted for id, wanted in finding.when.items())
        and all(
            one.cell in results.runs and one.metric in results.metric_names(one.cell)
            for quantity in finding.quantities.values()
            for one in quantity.readings()
        )
    ]


def _in_words(quantity: Quantity, results: Results) -> str:
    percent = results.is_percentage(quantity)
    unit = "%" if len(quantity.readings()) == 1 else " points"
    return number(results.estimate(quantity).mean, percent) + unit * percent


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _decide(rule: Rule, estimate: Estimate, error_rate: float, seeds: int = 0) -> bool | None:
    if estimate.blind or not (estimate.exact or (seeds or estimate.seeds) > 1):
        return None
    return rule.decide(*estimate.interval(error_rate, seeds))


def _outcome(claim: Claim, estimates: list[Estimate], seeds: int = 0) -> bool | None:
    """Whether the claim holds, if the intervals say.

    One part alone can settle it (a failing one, or with ``anywhere`` a holding one), so for that
    the parts share the error rate. The other outcome needs them all, and no such allowance.
    """

    def decisions(error_rate: float) -> set[bool | None]:
        pairs = zip(claim.parts, estimates, strict=True)
        return {_decide(rule, estimate, error_rate, seeds) for (_, rule), estimate in pairs}

    if claim.anywhere in decisions(ERROR_RATE / len(estimates)):
        return claim.anywhere
    return not claim.anywhere if decisions(ERROR_RATE) == {not claim.anywhere} else None


def _what_would_decide(claim: Claim, estimates: list[Estimate]) -> str:
    if any(estimate.blind for estimate in estimates):
        return (
            "No number of seeds would decide it: a plain number from one fixed test set hides its "
            "error. Return one value per example, vary the split with the seed, or wrap a number "
            "that does not depend on the test set in Measured(...) or Exact(...)."
        )
    seeds = min(estimate.seeds for estimate in estimates if not estimate.exact)
    if seeds == 1:
        return "One seed cannot show run-to-run noise. Run at least 3."
    for more in SEED_COUNTS:
        if more > seeds and _outcome(claim, estimates, more) is not None:
            return f"About {more} seeds would decide it, if the mean stays where it is."
    for times in DATA_MULTIPLES:
        larger = [dataclasses.replace(one, floor=one.floor / times) for one in estimates]
        if _outcome(claim, larger, MOST_SEEDS) is not None:
            return (
                f"No number of seeds would decide it on this data. Many seeds on about {times} "
                "times as many examples would, if the mean stays where it is."
            )
    return (
        f"No number of seeds would decide it, even on {DATA_MULTIPLES[-1]} times as many examples: "
        "the mean lies at the edge. Only a claim with another edge could be decided."
    )


def _is_met(need: Need, cells: list[Cell], results: Results) -> bool:
    outputs = (run.outputs for cell in cells for run in results.runs[cell])
    if flags := [one.metrics[need.name].value for one in outputs if need.name in one.metrics]:
        return all(flag == 1 for flag in flags)
    origins = [split.origin for cell in cells for split in results.splits_of(cell)]
    return bool(origins) and all(need.name in origin.provides for origin in origins)


def _data_names(cells: list[Cell], results: Results) -> str:
    names = {split.origin.name for cell in cells for split in results.splits_of(cell)}
    return " and ".join(sorted(names))
