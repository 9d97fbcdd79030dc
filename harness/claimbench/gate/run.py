"""Rerun gated cells, a seed at a time, until each is decided."""

import itertools
import shlex
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from claimbench.errors import DataError
from claimbench.gate.baseline import Baselines, Record, key_of
from claimbench.gate.check import Finding, check_cell
from claimbench.running.loading import Target, load_suites
from claimbench.running.progress import showing_progress
from claimbench.running.runner import Runner, Setting
from claimbench.suite.experiment import Cell
from claimbench.suite.gates import Gate
from claimbench.suite.suite import Suite


@dataclass
class SuiteFindings:
    suite: str
    accept: str
    """The command that makes the current results the baseline."""
    findings: list[Finding] = field(default_factory=list)
    data: list[str] = field(default_factory=list)


@dataclass
class GateResult:
    suites: list[SuiteFindings]

    @property
    def status(self) -> int:
        outcomes = {finding.outcome for suite in self.suites for finding in suite.findings}
        return 1 if "regression" in outcomes else 2 if "undecided" in outcomes else 0


def run_gates(
    *targets: Target,
    profile: str = "quick",
    data: str | Path | None = None,
    golden: str | Path = "golden",
    update: bool = False,
    progress: bool = False,
) -> GateResult:
    """Do what ``claimbench gate`` does, except write the summary."""
    suites = load_suites(targets)
    setting = Setting.of(suites, profile, data)
    family = sum(len(gated_cells(suite, profile)) for suite in suites)
    result = GateResult([])
    for suite in suites:
        keeper = Gatekeeper(suite, setting, Path(golden), progress)
        report = keeper.record() if update else keeper.check(suite.gates, family)
        if not update:
            report.findings += keeper.vanished().findings
        if not report.findings:
            message = f"Nothing is gated at the {profile} profile. Add suite.gate(...)."
            report.findings.append(Finding(suite.name, "undecided", message))
        result.suites.append(report)
    return result


def gated_cells(suite: Suite, profile: str) -> list[tuple[Gate, Cell]]:
    return [(gate, cell) for gate in suite.gates if gate.seeds_in(profile) for cell in gate.cells]


class Gatekeeper:
    """The gates of one suite in one setting. It never uses the store."""

    def __init__(
        self, suite: Suite, setting: Setting, golden: Path, progress: bool = False
    ) -> None:
        self._suite, self._profile, self._progress = suite, setting.profile, progress
        self._runner = Runner(setting)
        self._baselines = Baselines(golden, suite.name, setting.profile)
        self._gated = gated_cells(suite, setting.profile)
        self._keys = {key_of(cell, gate.metric) for gate, cell in self._gated}
        options = [*setting.arguments, *["--golden", str(golden)] * (golden != Path("golden"))]
        self._accept = shlex.join(["claimbench", "gate", suite.target, *options, "--update"])

    def check(self, gates: Collection[Gate], family: int) -> SuiteFindings:
        """Compare these gates. ``family`` is the number of cells sharing the false-alarm budget."""
        results = self._runner.results

        def judge(gate: Gate, cell: Cell) -> Finding | None:
            path = self._baselines.path_for(cell, results)
            baseline = self._baselines.find(path, key_of(cell, gate.metric))
            if baseline is None or len(baseline.values) < 2:
                return Finding(f"{cell} {gate.metric}", "undecided", f"No baseline in {path}.")
            planned = min(len(baseline.values), gate.seeds_in(self._profile))
            return check_cell(gate, cell, baseline, results, planned, family)

        return self._run([pair for pair in self._gated if pair[0] in gates], judge)

    def vanished(self) -> SuiteFindings:
        message = "It has a baseline, but is no longer gated."
        gone = self._baselines.vanished(self._keys)
        findings = [Finding(str(record), "undecided", message) for record in gone]
        return SuiteFindings(self._suite.name, self._accept, findings)

    def record(self) -> SuiteFindings:
        """Run every seed and, only if all succeed, store the results as the baseline."""
        results, records = self._runner.results, []

        def collect(gate: Gate, cell: Cell) -> Finding | None:
            seeds = gate.seeds_in(self._profile)
            if len(results.runs[cell]) < seeds:
                return None
            record = Record.of(cell, gate.metric, results, seeds)
            path = self._baselines.path_for(cell, results)
            old = self._baselines.find(path, record.key)
            records.append((path, record))
            before = sum(old.values) / len(old.values) if old else None
            after = sum(record.values) / seeds
            return Finding(str(record), "recorded", "", before, after, percent=bool(record.hits))

        report = self._run(self._gated, collect)
        if failed := [finding for finding in report.findings if finding.outcome != "recorded"]:
            report.findings = failed
            return report
        gone = self._baselines.vanished(self._keys)
        report.findings += [
            Finding(str(one), "recorded", "Removed, as its gate is gone.") for one in gone
        ]
        self._baselines.rewrite(records, self._keys)
        return report

    def _run(
        self, pairs: list[tuple[Gate, Cell]], conclude: Callable[[Gate, Cell], Finding | None]
    ) -> SuiteFindings:
        """Add seeds to the open cells until ``conclude`` has a finding for each."""
        results, report = self._runner.results, SuiteFindings(self._suite.name, self._accept)
        findings: dict[tuple[Gate, Cell], Finding] = {}
        most = {cell: gate.seeds_in(self._profile) for gate, cell in pairs}
        with showing_progress(most, self._progress) as self._runner.on_run:
            for seed in itertools.count():
                still_open = [pair for pair in pairs if pair not in findings]
                if not still_open:
                    break
                try:
                    self._runner.run_seed(dict.fromkeys(cell for _, cell in still_open), seed)
                except DataError as error:
                    report.findings = [Finding(self._suite.name, "undecided", str(error))]
                    return report
                for gate, cell in still_open:
                    if finding := self._unmeasured(gate, cell) or conclude(gate, cell):
                        findings[gate, cell] = finding
        report.findings = [findings[pair] for pair in pairs]
        origins = {split.origin for splits in results.splits.values() for split in splits.values()}
        report.data = sorted(one.name + " (a stand-in)" * one.stand_in for one in origins)
        return report

    def _unmeasured(self, gate: Gate, cell: Cell) -> Finding | None:
        results, name = self._runner.results, f"{cell} {gate.metric}"
        if cell in results.failures:
            return Finding(name, "undecided", f"Not measured: {results.failures[cell]}")
        if gate.metric not in (names := results.metric_names(cell)):
            message = f"The experiment returns only {', '.join(names)} ({gate.place})."
            return Finding(name, "undecided", message)
        return None
