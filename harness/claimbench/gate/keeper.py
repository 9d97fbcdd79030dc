"""Run one suite's gated cells, and check or record them."""

import shlex
import statistics
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from claimbench.errors import DataError
from claimbench.gate.baseline import Baselines, Key, Recording, key_of
from claimbench.gate.check import check, is_percentage, min_drop_for, unstated
from claimbench.gate.findings import Finding, SuiteFindings
from claimbench.gate.matching import NotComparable, Today, match
from claimbench.gate.samples import Sample
from claimbench.gate.snapshots import Snapshot, SnapshotRunner
from claimbench.running.progress import showing_progress
from claimbench.running.runner import Setting
from claimbench.stats.regression import FALSE_ALARM_RATE
from claimbench.suite.experiment import Cell
from claimbench.suite.gates import Gate
from claimbench.suite.suite import Suite

LARGE_BASELINE = 50_000_000
"""Bytes. GitHub warns at this size, and refuses twice as much."""

Named = TypeVar("Named")
GatedCell = tuple[Gate, Cell]
Past = Mapping[Key, list[Snapshot] | str]
"""For each metric of each cell, the runs to compare with, or why there are none."""


def gated_cells(suite: Suite, profile: str) -> list[GatedCell]:
    """Each gate that runs at this profile, with each of its cells."""
    return [(gate, cell) for gate in suite.gates if gate.seeds_in(profile) for cell in gate.cells]


def name_of(gate: Gate, cell: Cell) -> str:
    """What summaries and ``--only`` call a gated cell."""
    return " by ".join([f"{cell} {gate.metric}", *gate.guard.by])


def most_seeds(counts: Iterable[tuple[Named, int]]) -> dict[Named, int]:
    """The largest count for each key, since gates can share a cell and differ in seeds."""
    most: dict[Named, int] = {}
    for key, count in counts:
        most[key] = max(count, most.get(key, 0))
    return most


class Gatekeeper:
    """The gates of one suite in one setting. It makes each run afresh, once for all its gates."""

    def __init__(
        self, suite: Suite, setting: Setting, golden: Path, progress: bool = False
    ) -> None:
        self._suite, self._profile, self._progress = suite, setting.profile, progress
        self._runner = SnapshotRunner(setting)
        self._golden = golden
        self._gated = gated_cells(suite, setting.profile)
        self._keys = {key_of(cell, gate.metric) for gate, cell in self._gated}
        options = [*setting.arguments]
        if golden != Path("golden"):
            options += ["--golden", str(golden)]
        self._accept = shlex.join(["claimbench", "gate", suite.target, *options, "--update"])

    def check(self, gates: Collection[Gate], family: int) -> SuiteFindings:
        """Compare these gates. ``family`` is the number of cells sharing the false-alarm budget."""
        return self.check_cells([pair for pair in self._gated if pair[0] in gates], family)

    def check_cells(self, pairs: list[GatedCell], family: int) -> SuiteFindings:
        """Compare these cells with their baselines."""
        baselines, results = self._baselines(), self._runner.results
        # A baseline's file is named after the data, which is known only once a seed has run.
        if failure := self._run(dict.fromkeys(pairs, 1)):
            return failure
        past: dict[Key, list[Snapshot] | str] = {}
        for gate, cell in pairs:
            if cell not in results.failures:
                path, key = baselines.path_for(cell, results), key_of(cell, gate.metric)
                record = baselines.find(path, key)
                past[key] = (
                    baselines.snapshots(path, record) if record else f"No baseline in {path}."
                )
        report = self.check_against(pairs, past, family)
        report.accept = self._accept
        return report

    def check_against(self, pairs: list[GatedCell], past: Past, family: int) -> SuiteFindings:
        """Compare these cells with earlier runs, on as many seeds as both sides have."""
        seeds = {}
        for gate, cell in pairs:
            old = past.get(key_of(cell, gate.metric), "")
            seeds[gate, cell] = 1 if isinstance(old, str) else min(len(old), self._seeds(gate))
        if failure := self._run(seeds):
            return failure
        findings = []
        for gate, cell in pairs:
            if problem := self._unmeasured(gate, cell):
                findings.append(_not_measured(name_of(gate, cell), problem))
            elif isinstance(old := past[key_of(cell, gate.metric)], str):
                findings.append(Finding(name_of(gate, cell), "undecided", [old]))
            else:
                findings += self._compare(gate, cell, old[: seeds[gate, cell]], family)
        return self._report(findings)

    def vanished(self) -> SuiteFindings:
        """The baselines whose gate is gone, which must not pass unseen."""
        note = "It has a baseline, but is no longer gated."
        gone = self._baselines().vanished(self._keys)
        findings = [Finding(str(record), "undecided", [note]) for record in gone]
        return SuiteFindings(self._suite.name, self._accept, findings)

    def record(self, pairs: list[GatedCell], prune: bool) -> SuiteFindings:
        """Run every seed and, only if all succeed, store the results as the baseline.

        ``prune`` also drops the baselines whose gate is gone.
        """
        baselines = self._baselines()
        if failure := self._run({(gate, cell): self._seeds(gate) for gate, cell in pairs}):
            return failure
        findings, recordings = [], {}
        seeds = most_seeds((key_of(cell, gate.metric), self._seeds(gate)) for gate, cell in pairs)
        for gate, cell in pairs:
            if problem := self._unmeasured(gate, cell):
                findings.append(_not_measured(name_of(gate, cell), problem))
                continue
            path, key = baselines.path_for(cell, self._runner.results), key_of(cell, gate.metric)
            snapshots = self._runner.snapshots(cell, gate.metric, seeds[key])
            recordings[key] = Recording(path, cell, gate.metric, snapshots)
            old = baselines.find(path, key)
            findings.append(_recorded(gate, cell, snapshots, old.mean if old else None))
        if failed := [finding for finding in findings if finding.outcome != "recorded"]:
            report = self._report(failed)
            report.notes.append("Nothing was recorded.")
            return report
        gone = baselines.vanished(self._keys) if prune else []
        baselines.rewrite(list(recordings.values()), {record.key for record in gone})
        removed = [Finding(str(old), "recorded", ["Removed, as its gate is gone."]) for old in gone]
        report = self._report(findings + removed)
        for path in {recording.path for recording in recordings.values()}:
            if (size := path.stat().st_size) > LARGE_BASELINE:
                report.notes.append(
                    f"{path} takes {size // 10**6} MB. Use fewer seeds, Git LFS or --against."
                )
        return report

    def _baselines(self) -> Baselines:
        return Baselines(self._golden, self._suite.name, self._profile)

    def _seeds(self, gate: Gate) -> int:
        return gate.seeds_in(self._profile)

    def _run(self, seeds: Mapping[GatedCell, int]) -> SuiteFindings | None:
        """Bring cells up to these numbers of seeds. Returns a report if the data is unusable."""
        wanted = most_seeds((cell, count) for (_, cell), count in seeds.items())
        try:
            with showing_progress(self._runner.missing(wanted), self._progress) as advance:
                self._runner.on_run = advance
                self._runner.run_up_to(wanted)
        except DataError as error:
            return self._report([_not_measured(self._suite.name, str(error))])
        return None

    def _report(self, findings: list[Finding]) -> SuiteFindings:
        splits = self._runner.results.splits.values()
        origins = {split.origin for seeds in splits for split in seeds.values()}
        data = [f"{o.name} (a stand-in)" if o.stand_in else o.name for o in origins]
        return SuiteFindings(self._suite.name, findings=findings, data=sorted(data))

    def _unmeasured(self, gate: Gate, cell: Cell) -> str | None:
        results = self._runner.results
        if cell in results.failures:
            return f"Not measured: {results.failures[cell]}"
        if gate.metric not in (names := results.metric_names(cell)):
            return f"The experiment returns only {', '.join(names)} ({gate.place})."
        for run in results.runs[cell]:
            offered = run.outputs.predictions.slices if run.outputs.predictions else {}
            for by in gate.guard.by:
                if by not in offered:
                    return f"Return Predictions(..., slices={{{by!r}: ...}}) ({gate.place})."
        return None

    def _compare(self, gate: Gate, cell: Cell, old: list[Snapshot], family: int) -> list[Finding]:
        name, runner = name_of(gate, cell), self._runner
        new = runner.snapshots(cell, gate.metric, len(old))
        today = []
        for seed, snapshot in enumerate(new):
            predictions = runner.results.runs[cell][seed].outputs.predictions
            slicings = {by: predictions.slicing(by) for by in gate.guard.by if predictions}
            today.append(Today(snapshot, runner.test_set(cell, seed), slicings))
        try:
            sides, notes = match(old, today)
            findings = check(name, gate.guard, sides, FALSE_ALARM_RATE / family)
        except NotComparable as reason:
            notes = [str(reason)]
            findings = [Finding(name, "undecided", [], _mean(old), _mean(new))]
            findings[0].percent = is_percentage(gate.metric, _samples(new))
        if len(old) < self._seeds(gate):
            notes.append(f"The baseline has only {len(old)} seeds. --update records them all.")
        findings[0].notes += notes
        _apply_limits(findings[0], gate, _mean(new))
        return findings


def _not_measured(name: str, reason: str) -> Finding:
    return Finding(name, "undecided", [reason], acceptable=False)


def _mean(snapshots: list[Snapshot]) -> float:
    return statistics.mean(snapshot.value for snapshot in snapshots)


def _samples(snapshots: list[Snapshot]) -> list[Sample]:
    return [Sample(run.value if run.evidence is None else run.evidence) for run in snapshots]


def _recorded(gate: Gate, cell: Cell, snapshots: list[Snapshot], old: float | None) -> Finding:
    mean, samples = _mean(snapshots), _samples(snapshots)
    finding = Finding(name_of(gate, cell), "recorded", [], old, mean)
    finding.percent = is_percentage(gate.metric, samples)
    finding.notes += unstated(replace(gate.guard, min_drop=min_drop_for(gate.guard, samples, mean)))
    _apply_limits(finding, gate, mean)
    return finding


def _apply_limits(finding: Finding, gate: Gate, mean: float) -> None:
    """Fail a mean that is past the gate's fixed limits, whatever the baseline says."""
    if gate.at_least is not None and mean < gate.at_least:
        breach = f"under at_least={gate.at_least:g}"
    elif gate.at_most is not None and mean > gate.at_most:
        breach = f"over at_most={gate.at_most:g}"
    else:
        return
    finding.outcome, finding.acceptable = "regression", False
    finding.notes.append(f"{mean:.6g} is {breach} ({gate.place}). --update cannot accept that.")
