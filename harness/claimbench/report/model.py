"""The content of a report, which is also its JSON format."""

import inspect
import shlex
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, get_args

import msgspec

from claimbench.report.records import Provenance
from claimbench.report.verdicts import Interval, Judgement, judge, state_findings
from claimbench.running.results import Results
from claimbench.running.split_summary import SplitSummary
from claimbench.suite.claims import Verdict
from claimbench.suite.experiment import PROFILES, Cell, Experiment
from claimbench.suite.suite import Suite
from claimbench.support.environment import Environment
from claimbench.support.files import FORMAT, Versioned, read_document
from claimbench.support.fingerprint import digest


class DatasetEntry(msgspec.Struct):
    name: str
    fingerprint: str
    stand_in: bool
    about: str
    fetch: str
    train_size: int
    test_size: int


class Row(msgspec.Struct):
    params: dict[str, Any]
    seeds: int
    metrics: dict[str, Interval]
    article: dict[str, float]
    remarks: dict[str, str]
    claims: list[str]
    error: str | None


class FigureEntry(msgspec.Struct):
    path: str
    caption: str


class Table(msgspec.Struct):
    id: str
    caption: str
    rows: list[Row]
    seconds: float
    figures: list[FigureEntry] = []
    listings: dict[str, str] = {}


class Report(Versioned):
    suite: str
    title: str
    profile: str
    command: str
    date: str
    commit: str | None
    environment: Environment
    departures: list[str]
    notes: list[str]
    datasets: list[DatasetEntry]
    tables: list[Table]
    claims: list[Judgement]
    errors: list[str]
    workers: list[str] = msgspec.field(default_factory=list)
    findings: list[str] = msgspec.field(default_factory=list)

    def tally(self) -> dict[str, int]:
        counts = Counter(claim.verdict for claim in self.claims)
        return {verdict: counts[verdict] for verdict in get_args(Verdict)}


def read_report(path: str | Path) -> Report:
    """Open a ``<suite>.json`` written by this or any earlier release."""
    return read_document(Path(path), Report)


def build_report(suite: Suite, results: Results, provenance: Provenance) -> Report:
    command_for = partial(_command_for, suite, provenance)
    claims = [judge(claim, results, command_for) for claim in suite.claims.values()]
    anchored: dict[Cell, list[str]] = {}
    for claim in suite.claims.values():
        anchored.setdefault(claim.cells()[0], []).append(claim.id)
    tables = [
        _table(experiment, results, anchored)
        for experiment in suite.experiments.values()
        if experiment.cells[0] in results.runs or experiment.cells[0] in results.failures
    ]
    errors = [
        f"{cell}: {failure}"
        for cell, failure in results.failures.items()
        if cell not in results.unavailable
    ]
    errors += [f"Claim {claim.id}: {claim.reason}" for claim in claims if claim.broken]
    return Report(
        format=FORMAT,
        suite=suite.name,
        title=suite.title,
        profile=provenance.profile,
        command=provenance.command,
        date=provenance.date,
        commit=provenance.commit,
        environment=provenance.environment,
        departures=list(suite.departures),
        notes=list(suite.notes),
        datasets=[_dataset(list(splits.values())) for splits in results.splits.values()],
        tables=tables,
        claims=claims,
        errors=errors,
        workers=provenance.workers,
        findings=state_findings(suite, results, claims),
    )


def _command_for(suite: Suite, provenance: Provenance, cells: list[Cell]) -> str:
    experiments = list(dict.fromkeys(cell.experiment for cell in cells))
    larger = PROFILES[PROFILES.index(provenance.profile) :]
    needed = next(name for name in larger if all(one.seeds_in(name) for one in experiments))
    words = ["claimbench", "bench", suite.target, "--profile", needed]
    words += ["--data", provenance.data] if provenance.data else []
    return shlex.join([*words, *(word for one in experiments for word in ("--only", one.id))])


def _dataset(splits: list[SplitSummary]) -> DatasetEntry:
    first, fingerprint = splits[0], digest([split.fingerprint for split in splits])
    origin = first.origin
    return DatasetEntry(
        origin.name,
        fingerprint,
        origin.stand_in,
        origin.about,
        origin.fetch,
        first.train_size,
        len(first.units),
    )


def _table(experiment: Experiment, results: Results, anchored: dict[Cell, list[str]]) -> Table:
    rows = [_row(cell, results, anchored.get(cell, [])) for cell in experiment.cells]
    seconds = sum(run.seconds for cell in experiment.cells for run in results.runs.get(cell, []))
    caption = inspect.getdoc(experiment.function) or ""
    return Table(experiment.id, caption, rows, round(seconds, 1), listings=experiment.listings)


def _row(cell: Cell, results: Results, claims: list[str]) -> Row:
    outputs = [run.outputs for run in results.runs.get(cell, [])]
    row = Row(cell.params, len(outputs), {}, cell.cited, {}, claims, results.failures.get(cell))
    if cell in results.unavailable:
        row.remarks["Not run"], row.error = results.failures[cell], None
    for name, metric in outputs[0].metrics.items() if outputs else ():
        if metric.kind == "flag":
            true = round(sum(one.metrics[name].value for one in outputs))
            row.remarks[name] = {0: "no", row.seeds: "yes"}.get(true, f"{true} of {row.seeds}")
        else:
            percent = results.is_percentage(cell[name])
            row.metrics[name] = Interval.of(results.estimate(cell[name]), percent)
    for name in outputs[0].remarks if outputs else ():
        row.remarks[name] = "; ".join(dict.fromkeys(one.remarks.get(name, "") for one in outputs))
    return row
