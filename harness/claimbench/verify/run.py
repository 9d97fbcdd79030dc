"""Run what claims depend on, and compare each verdict with the one that is expected."""

import shlex
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from claimbench.bench.measuring import measuring
from claimbench.errors import ClaimbenchError
from claimbench.report.hypotheses import count_figures
from claimbench.report.verdicts import Judgement, judge
from claimbench.running.loading import Target, load_suites
from claimbench.running.plan import Plan, Selection
from claimbench.running.progress import showing_progress
from claimbench.running.results import Results
from claimbench.running.reuse import Reuse
from claimbench.running.runner import Setting
from claimbench.running.store import DEFAULT_FOLDER
from claimbench.suite.claims import Claim
from claimbench.suite.experiment import PROFILES, Cell
from claimbench.suite.suite import Suite
from claimbench.verify.update import Edit, apply_edits, edits_for


@dataclass(frozen=True)
class CheckedClaim:
    """A claim, and the verdict that it got."""

    claim: Claim
    judgement: Judgement

    @property
    def status(self) -> int:
        """0 for the expected verdict, 1 for another that is decided, and otherwise 2."""
        if self.judgement.verdict == self.claim.expect:
            return 0
        return 1 if self.judgement.verdict in ("supported", "refuted") else 2

    def __str__(self) -> str:
        claim, judgement = self.claim, self.judgement
        verdict: str = "error" if judgement.broken else judgement.verdict
        if claim.expect != "supported":
            verdict += f", but {claim.expect} was expected" if self.status else ", as expected"
        name = claim.place if claim.printed else f"{claim.id} ({claim.place})"
        remarks = [judgement.reason, judgement.note]
        lines = [f"{verdict:<12} {name}: {claim.text}", " ".join(filter(None, remarks))]
        if self.status == 0:
            return " ".join(filter(None, lines))
        if not claim.printed:
            for part in judgement.parts:
                lines.append(f"{part.quantity} = {part.measured.text()}")
        return f"\n{'':<13}".join(filter(None, lines))


@dataclass
class VerifyResult:
    """What `run_verify` found. ``str`` gives what the command prints."""

    claims: list[CheckedClaim] = field(default_factory=list)
    """With ``update``, only those whose figures were not brought up to date."""
    edits: list[Edit] = field(default_factory=list)
    updated: int = 0
    """The number of figures that are now the runs' own, whether or not that changed them."""
    reused: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def status(self) -> int:
        """1 if any claim failed, 2 if none did but one is undecided, and otherwise 0."""
        statuses = {checked.status for checked in self.claims}
        return 1 if 1 in statuses else max(statuses, default=0)

    def __str__(self) -> str:
        failures_last = sorted(self.claims, key=lambda checked: (0, 2, 1).index(checked.status))
        lines = [*map(str, self.edits), *map(str, failures_last)]
        verdicts = Counter(checked.judgement.verdict for checked in self.claims)
        counts = [f"{count} {verdict}" for verdict, count in verdicts.most_common()]
        if self.updated:
            counts.append(f"{self.updated} up to date, with {len(self.edits)} numbers rewritten")
        reused = f" {self.reused} runs were reused." if self.reused else ""
        return "\n".join([*lines, f"Claims: {', '.join(counts)}.{reused}"])


def run_verify(
    *targets: Target,
    profile: str = "quick",
    data: str | Path | None = None,
    seeds: int | None = None,
    update: bool = False,
    progress: bool = False,
) -> VerifyResult:
    """Test the claims of suites, as ``claimbench verify`` does.

    Parameters
    ----------
    *targets : str, Path or Suite
        Suites, their files or their registered names. By default, the installed studies.
    profile : {"quick", "standard", "full"}
        The scale.
    data : str or Path, optional
        What data set functions get as ``source.path``. By default, ``$CLAIMBENCH_DATA``.
    seeds : int, optional
        The number of seeds in every table, in place of its own.
    update : bool
        Write the runs' means in place of the figures that tables and sentences bind.
    progress : bool
        Show progress on standard error.

    Examples
    --------
    >>> from claimbench import Exact, exactly
    >>> suite = Suite("sums")
    >>> @suite.experiment(seeds=1)
    ... def addition():
    ...     return {"total": Exact(2 + 2)}
    >>> suite.claim("five", "Two and two make five.", addition["total"], exactly(5))
    >>> run_verify(suite).status
    1
    """
    selection, suites = Selection(seed_count=seeds), load_suites(targets)
    setting = Setting.of(suites, profile, data)
    if empty := [suite.name for suite in suites if not suite.claims]:
        raise ClaimbenchError(f"{empty[0]} has no claims. Add suite.table or suite.claim.")
    if update and not any(claim.printed for suite in suites for claim in suite.claims.values()):
        raise ClaimbenchError("There is nothing to update. Add suite.table or suite.sentence.")

    result = VerifyResult()
    measured = [
        check_claims(suite, suite.claims.values(), setting, result, selection.seed_count, progress)
        for suite in suites
    ]
    if update:
        _update(result, measured)
    return result


def check_claims(
    suite: Suite,
    claims: Collection[Claim],
    setting: Setting,
    result: VerifyResult,
    seeds: int | None = None,
    progress: bool = False,
) -> Results:
    """Run only the cells that these claims need, and add their verdicts to ``result``."""
    plan: Plan = {
        cell: range(seeds or declared)
        for claim in claims
        for cell in claim.cells()
        if (declared := cell.experiment.seeds_in(setting.profile))
    }
    reuse = Reuse(None if suite.inputs is None else DEFAULT_FOLDER)
    with (
        showing_progress({cell: len(plan[cell]) for cell in plan}, progress) as advance,
        measuring(
            suite, setting, plan, reuse=reuse, on_run=lambda _, cell, spent: advance(cell, spent)
        ) as measurement,
    ):
        result.reused += measurement.reused
        result.warnings += measurement.warnings

    def command_for(cells: list[Cell]) -> str:
        smallest = next(p for p in PROFILES if all(cell.experiment.seeds_in(p) for cell in cells))
        words = ["claimbench", "verify", suite.target, *setting.arguments]
        is_outside = PROFILES.index(smallest) > PROFILES.index(setting.profile)
        return shlex.join([*words, "--profile", smallest] if is_outside else words)

    figures = count_figures(suite.claims.values())
    result.claims += [
        CheckedClaim(claim, judge(claim, measurement.results, command_for, figures))
        for claim in claims
    ]
    return measurement.results


def _update(result: VerifyResult, measured: list[Results]) -> None:
    """Rewrite every figure or none, since a table of old and new numbers would mislead."""
    results_of = {cell: results for results in measured for cell in results.runs}
    edits, others = [], []
    for checked in result.claims:
        claim = checked.claim
        if claim.printed is None or claim.expect != "supported":
            others.append(checked)
        elif checked.judgement.verdict in ("not-run", "not-comparable"):
            result.warnings.append(f"Nothing was rewritten, as {claim.place} has no new figure.")
            return
        else:
            edits += edits_for(claim.printed, results_of[claim.cells()[0]])
    result.edits = apply_edits(edits)
    result.updated = len(result.claims) - len(others)
    result.claims = others
