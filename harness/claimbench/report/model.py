"""The content of a report, which is also its JSON format."""

import inspect
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

import msgspec

from claimbench.errors import SuiteError
from claimbench.report.hypotheses import measure_quantity
from claimbench.report.merging import Joined, TableOrigin
from claimbench.report.plot_choice import choose_plot, claimed_differences
from claimbench.report.records import Provenance
from claimbench.report.verdicts import Interval, Judgement, judge_claims, state_findings
from claimbench.running.results import Results
from claimbench.running.split_summary import SplitSummary
from claimbench.suite.claims import Claim, Verdict
from claimbench.suite.experiment import (
    PROFILES,
    Cell,
    Dataset,
    Experiment,
    Reading,
    Role,
)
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

    @property
    def label(self) -> str:
        return f"{self.name} (a stand-in)" if self.stand_in else self.name


class Row(msgspec.Struct):
    params: dict[str, Any]
    seeds: int
    metrics: dict[str, Interval]
    article: dict[str, float]
    remarks: dict[str, str]
    claims: list[str]
    error: str | None
    baseline: dict[str, Any] | None = None
    """The parameters of the row that its gains are measured from."""
    gains: dict[str, Interval] = {}
    article_gains: dict[str, float] = {}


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
    subtables: dict[str, list[str]] = {}
    profile: str = ""
    hardware: list[str] = []
    other_code: bool = False
    """It was measured with other code than the suite had when this report was built."""
    data: str | None = None
    """The name of its data set."""
    outgrown: bool = False
    """The suite no longer has it in the form in which it was recorded."""
    title: str = ""
    role: Role = "result"
    cites: str = "article"
    findings: list[str] = []
    plotted: list[str] = []
    x: str | None = None
    """The parameter that the plotted metrics are curves of, if they are."""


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
    reused: int = 0
    """How many runs were taken from the store."""
    merged: list[Provenance] = msgspec.field(default_factory=list)
    """The benches whose runs were added to those of the first, which the other fields describe."""

    def run_count(self) -> int:
        return sum(row.seeds for table in self.tables for row in table.rows)

    def tally(self) -> dict[str, int]:
        counts = Counter(claim.verdict for claim in self.claims)
        return {verdict: counts[verdict] for verdict in get_args(Verdict)}


def read_report(path: str | Path) -> Report:
    """Open a report written by this or any earlier release.

    Parameters
    ----------
    path : str or Path
        A ``<suite>.json`` in a bench's ``out`` folder. The report's attributes are its keys.
    """
    return read_document(Path(path), Report)


def build_report(suite: Suite, joined: Joined, code: Mapping[str, str | None]) -> Report:
    """Judge the claims and lay out the tables. ``code`` has the fingerprints of today's tables."""
    results, (provenance, *merged) = joined.results, joined.benches
    command_for = partial(_command_for, suite, provenance)
    claims = judge_claims(suite, results, command_for)
    _set_apart_mixed_profiles(suite, claims, joined)
    findings, tables = state_findings(suite, results, claims), []
    for id, experiment in suite.experiments.items():
        if id in joined.tables:
            table = _table(experiment, list(suite.claims.values()), results, joined.tables[id])
            table.other_code = joined.tables[id].code != code[id]
            table.findings = findings.get(id, [])
            tables.append(table)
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
        datasets=_datasets(joined),
        tables=tables,
        claims=claims,
        errors=errors,
        workers=provenance.workers,
        findings=findings.get(None, []),
        reused=sum(bench.reused for bench in joined.benches),
        merged=merged,
    )


def _set_apart_mixed_profiles(suite: Suite, claims: list[Judgement], joined: Joined) -> None:
    """After a merge, a claim may span tables that were run at different scales."""
    for judgement in claims:
        if judgement.verdict in ("supported", "refuted", "inconclusive"):
            tables = {cell.experiment.id for cell in suite.claims[judgement.id].cells()}
            profiles = {joined.tables[id].profile for id in tables if id in joined.tables}
            if len(profiles) > 1:
                judgement.verdict, judgement.by_chance = "not-comparable", False
                judgement.scope, judgement.note = "", suite.claims[judgement.id].note
                judgement.question = None
                names = " and ".join(sorted(profiles))
                judgement.reason = f"Its tables were run at different profiles: {names}."


def _command_for(suite: Suite, provenance: Provenance, cells: list[Cell]) -> str:
    tables = list(dict.fromkeys(cell.experiment for cell in cells))
    larger = PROFILES[PROFILES.index(provenance.profile) :]
    needed = next(name for name in larger if all(table.seeds_in(name) for table in tables))
    words = ["claimbench", "bench", suite.target, "--profile", needed]
    words += ["--data", provenance.data] if provenance.data else []
    return shlex.join([*words, *(word for table in tables for word in ("--only", table.id))])


def _datasets(joined: Joined) -> list[DatasetEntry]:
    """An entry for each data set, at each profile that a table used it at."""
    used: dict[tuple[Dataset | None, str], dict[int, SplitSummary]] = {}
    for cell, runs in joined.results.runs.items():
        key = cell.experiment.dataset, joined.tables[cell.experiment.id].profile
        for run, split in zip(runs, joined.results.splits_of(cell), strict=False):
            used.setdefault(key, {})[run.seed] = split
    return [_dataset([splits[seed] for seed in sorted(splits)]) for splits in used.values()]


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


def _table(
    experiment: Experiment, claims: Sequence[Claim], results: Results, origin: TableOrigin
) -> Table:
    claims = [claim for claim in claims if any(c.experiment is experiment for c in claim.cells())]
    rows = {cell: _row(cell, results) for cell in experiment.cells}
    for claim in claims:
        if row := rows.get(claim.cells()[0]):
            row.claims.append(claim.id)
    plot, differences = choose_plot(experiment, claims, results), claimed_differences(claims)
    for cell, baseline in plot.baselines.items():
        rows[cell].baseline = baseline.params
        for name in plot.metrics:
            if gain := _gain(cell[name], baseline[name], results):
                rows[cell].gains[name] = gain
            rule = differences.get((cell[name], baseline[name]))
            if rule and rule.figure:
                rows[cell].article_gains[name] = rule.figure
            elif name in cell.cited and name in baseline.cited:
                rows[cell].article_gains[name] = cell.cited[name] - baseline.cited[name]
    ran = [cell for cell in experiment.cells if cell in results.runs]
    seconds = sum(run.seconds for cell in ran for run in results.runs[cell])
    caption = inspect.getdoc(experiment.function) or ""
    return Table(
        experiment.id,
        caption,
        list(rows.values()),
        round(seconds, 1),
        listings=experiment.listings,
        subtables=experiment.subtables,
        profile=origin.profile,
        hardware=sorted(origin.hardware),
        data=next((s.origin.name for c in ran for s in results.splits_of(c)), None),
        title=experiment.title,
        role=experiment.role,
        cites=experiment.cites,
        plotted=list(plot.metrics),
        x=plot.x,
    )


def _gain(reading: Reading, baseline: Reading, results: Results) -> Interval | None:
    if reading.cell not in results.runs or baseline.cell not in results.runs:
        return None
    gain = reading - baseline
    try:
        return Interval.of(measure_quantity(gain, results), gain, results)
    except SuiteError:  # the rows share no seed, or one lacks the metric
        return None


def _row(cell: Cell, results: Results) -> Row:
    outputs = [run.outputs for run in results.runs.get(cell, [])]
    cited = {name: float(figure) for name, figure in cell.cited.items()}
    row = Row(cell.params, len(outputs), {}, cited, {}, [], results.failures.get(cell))
    if cell in results.unavailable:
        row.remarks["Not run"], row.error = results.failures[cell], None
    for name, metric in outputs[0].metrics.items() if outputs else ():
        if metric.kind == "flag":
            true = round(sum(output.metrics[name].value for output in outputs))
            row.remarks[name] = {0: "no", row.seeds: "yes"}.get(true, f"{true} of {row.seeds}")
        else:
            row.metrics[name] = Interval.of(results.estimate(cell[name]), cell[name], results)
    for name in outputs[0].remarks if outputs else ():
        remarks = (output.remarks.get(name, "") for output in outputs)
        row.remarks[name] = "; ".join(dict.fromkeys(remarks))
    return row
