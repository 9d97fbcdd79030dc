"""`compare_files`: is the new model worse than the old one?"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from claimbench.compare import lm_eval
from claimbench.compare.answers import Columns, read_answers, score_columns
from claimbench.compare.files import Shared, Side, look_up, read_rows, read_side, share
from claimbench.errors import DataError
from claimbench.gate.check import check
from claimbench.gate.findings import GateResult, SuiteFindings
from claimbench.gate.samples import Evidence, Examples, Sample, Sides, as_values
from claimbench.stats.regression import FALSE_ALARM_RATE
from claimbench.stats.scores import METRICS, Answers, UndefinedMetric
from claimbench.suite.gates import Guard, MinDrop
from claimbench.suite.metric_names import convention
from claimbench.suite.predictions import LABEL, Slicing
from claimbench.support.tables import Table, normalised

VERDICTS = {0: "pass", 1: "regression", 2: "undecided"}
HEADLINE_METRICS = ("accuracy", "auc", "rmse")
"""When no metric is named, these must pass. The others can fail, but cannot block."""


@dataclass
class Comparison(GateResult):
    """What `compare_files` found. ``status`` is the command's exit status."""

    rows: int

    def as_json(self) -> dict[str, Any]:
        """The form that ``claimbench compare --json`` prints."""
        metrics = [
            {
                "name": finding.name,
                "slice": finding.slice,
                "old": finding.old,
                "new": finding.new,
                "difference": finding.change,
                "low": finding.interval[0] if finding.interval else None,
                "high": finding.interval[1] if finding.interval else None,
            }
            for finding in self.suites[0].findings
        ]
        return {"verdict": VERDICTS[self.status], "rows": self.rows, "metrics": metrics}


def compare_files(
    old: str | Path,
    new: str | Path,
    *,
    id: str = "id",
    label: str = "label",
    prediction: str = "prediction",
    score: str = "score",
    labels: str | Path | None = None,
    positive: str | None = None,
    metrics: Sequence[str] = (),
    by: Sequence[str] = (),
    group: str | None = None,
    min_drop: float | str | Mapping[str | None, float | str] | None = None,
    lower_is_better: Collection[str] = (),
    higher_is_better: Collection[str] = (),
) -> Comparison:
    """Do what ``claimbench compare`` does, except write the summary.

    Parameters
    ----------
    old, new : str or Path
        CSV, TSV, JSON Lines or Parquet files with a row for each test example, or folders with one
        such file for each run. lm-evaluation-harness's samples are read as they are.
    id, label, prediction, score : str
        The names of those columns.
    labels : str or Path, optional
        A file of ids and labels, and perhaps of slices and groups.
    positive : str, optional
        The positive one of two classes. By default it is the one that sorts last.
    metrics : sequence of str
        Names that `Predictions` gives, or numeric columns whose means to compare. By default,
        all that the columns allow.
    by : sequence of str
        Columns whose values are slices, each compared too.
    group : str, optional
        A column that marks rows which are not independent, such as a patient's scans.
    min_drop : float, str or mapping, optional
        As for `Suite.gate`. A mapping gives it by metric, with the key None for the rest.
    lower_is_better, higher_is_better : collection of str
        The metrics whose names do not show which way they improve.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name, right in (("old.csv", 900), ("new.csv", 850)):
    ...         rows = {"id": range(1000), "accuracy": np.arange(1000) < right}
    ...         pd.DataFrame(rows).to_csv(Path(folder, name))
    ...     result = compare_files(Path(folder, "old.csv"), Path(folder, "new.csv"))
    >>> result.as_json()["verdict"]
    'regression'
    """
    sides = read_side(Path(old), id), read_side(Path(new), id)
    shared = share(*sides)
    label_table = look_up(read_rows(Path(labels), id), id, shared) if labels else None
    report = SuiteFindings(f"{old} against {new}", notes=[*shared.notes])
    columns = Columns(label, prediction, score, positive)
    named = [*dict.fromkeys(map(normalised, metrics))]
    if sides[0].logged is None or sides[1].logged is None:
        evidence, classes = _evidence(shared, label_table, columns, named)
    else:
        evidence, classes = _logged_evidence(shared, sides, named, report.notes), []
        by = by or ([lm_eval.TASK] if lm_eval.TASK in shared.new[0] else [])
    if len(classes) == 2 and classes != ["0", "1"] and positive is None:
        report.notes.append(f"The positive class is {classes[1]}. --positive names the other.")
    if len(classes) > 2 and score in shared.new[0] and "auc" not in evidence and not named:
        listed = ", ".join(classes[:10])
        report.notes.append(f"One score cannot rank {len(classes)} classes ({listed}): no AUC.")

    described = [table for table in (label_table, shared.new[0], shared.old[0]) if table]
    examples = Examples(
        shared.ids,
        None if group is None else Slicing.of(_column(described, group, complete=True)).codes,
        {name: Slicing.of(_column(described, label if name == LABEL else name)) for name in by},
    )
    guards = list(_guards(evidence, min_drop, lower_is_better, higher_is_better, tuple(by)))
    headline = [name for name in evidence if name in HEADLINE_METRICS]
    must_pass = (
        list(evidence)
        if named or not headline or not evidence.keys() <= METRICS.keys()
        else headline
    )
    for guard in guards:
        runs = _samples(evidence[guard.metric], examples)
        paired = Sides(runs[: len(shared.old)], runs[len(shared.old) :])
        is_extra = guard.metric not in must_pass
        rate = _alarm_rate(is_extra, len(must_pass), len(guards) - len(must_pass))
        findings = check(guard.metric, replace(guard, by=()) if is_extra else guard, paired, rate)
        if is_extra and findings[0].outcome == "undecided":
            findings[0].outcome, findings[0].notes = "not gated", []
        report.findings += findings
    return Comparison([report], len(shared.ids))


def _alarm_rate(is_extra: bool, required: int, extras: int) -> float:
    """A metric's part of the false-alarm budget. The extra ones share a quarter of it."""
    if is_extra:
        return FALSE_ALARM_RATE / 4 / extras
    return FALSE_ALARM_RATE * (0.75 if extras else 1) / required


def _evidence(
    shared: Shared, labels: Table | None, columns: Columns, named: list[str]
) -> tuple[dict[str, list[Evidence]], list[str]]:
    """Each metric's evidence from each run, and the names of the classes."""
    first = shared.old[0]
    has_answers = columns.prediction in first or bool(score_columns(first, columns.score))
    has_labels = labels is not None or any(columns.label in run for run in shared.runs)
    if not named and not has_answers:
        named = [name for name in first.frame if convention(name).lower_is_better is not None]
    can_compute = has_answers and has_labels
    averaged = [
        name for name in named if name not in METRICS or (name in first and not can_compute)
    ]
    if unknown := [name for name in averaged if name not in first]:
        raise DataError(
            f"{unknown[0]!r} is neither a metric ({', '.join(METRICS)}) nor a column of "
            f"{first.path} ({', '.join(first.frame.columns[:30])})."
        )
    evidence: dict[str, list[Evidence]] = {
        name: [as_values(run.numbers(name)) for run in shared.runs] for name in averaged
    }
    if named and len(averaged) == len(named):
        return evidence, []
    answers, classes = read_answers(shared, labels, columns, named)
    for name in named or METRICS:
        if name not in averaged and (reason := _undefined(name, answers)) is None:
            evidence[name] = list(answers)
        elif named and name not in averaged:
            raise DataError(f"{name} cannot be computed: {reason}.")
    if not evidence:
        raise DataError(
            f"There is nothing to compare. {first.path} has the columns "
            f"{', '.join(first.frame.columns[:30])}. "
            "Name them with --prediction, --score or --metric."
        )
    return {name: evidence[name] for name in named or evidence}, classes


def _undefined(metric: str, runs: list[Answers]) -> UndefinedMetric | None:
    """Why these runs cannot give a metric. A few of their rows show it, at little cost."""
    for answers in runs:
        rows = [answers.truth.argmin(), answers.truth.argmax()]
        if answers.scores is not None:
            lowest = answers.scores.reshape(len(answers), -1).min(axis=1).argmin()
            rows += [lowest, answers.scores.reshape(len(answers), -1).max(axis=1).argmax()]
        try:
            METRICS[metric](answers[np.array(rows)])
        except UndefinedMetric as reason:
            return reason
    return None


def _logged_evidence(
    shared: Shared, sides: tuple[Side, Side], named: list[str], notes: list[str]
) -> dict[str, list[Evidence]]:
    """The metrics of lm-evaluation-harness. A task that lacks one has NaN for it."""
    runs = shared.runs
    if all(lm_eval.DOCUMENT in run for run in runs):
        hashes = np.array([run.frame[lm_eval.DOCUMENT].to_numpy(object) for run in runs])
        if (differs := (hashes != hashes[0]).any(axis=0)).any():
            raise DataError(
                f"The doc_id {shared.ids[differs.argmax()]} is not the same document in every file "
                f"({np.count_nonzero(differs):,} differ). Compare runs of one task and data set."
            )
    logged = sides[0].logged or []
    for name in named:
        if not any(name in (metric, metric.partition(",")[0]) for metric in logged):
            raise DataError(f"The samples have no metric {name!r}. They have: {'; '.join(logged)}.")
    chosen = [m for m in logged if not named or m in named or m.partition(",")[0] in named]
    if skipped := sides[0].skipped:
        notes.append(f"Not compared, as they are no mean over documents: {'; '.join(skipped)}.")
    if not chosen:
        raise DataError(f"{runs[0].path} has no metric with one number for each document.")
    evidence: dict[str, list[Evidence]] = {}
    for name in chosen:
        values = np.array([run.column(name, complete=False).to_numpy(np.float64) for run in runs])
        if (is_partial := np.isnan(values).any(axis=0) & ~np.isnan(values).all(axis=0)).any():
            raise DataError(f"Only some files have {name} for {shared.ids[is_partial.argmax()]}.")
        evidence[name] = list(values)
    return evidence


def _samples(runs: list[Evidence], examples: Examples) -> list[Sample]:
    """Attach the examples, leaving out the tasks that lack this metric."""
    if not isinstance(runs[0], np.ndarray) or runs[0].dtype.kind != "f":
        return [Sample(run, examples) for run in runs]
    rows = np.flatnonzero(~np.isnan(runs[0]))
    examples = examples.only(rows)
    return [Sample(as_values(np.asarray(run)[rows]), examples) for run in runs]


def _column(tables: list[Table], name: str, complete: bool = False) -> pd.Series:
    """The column from the first table that has it."""
    table = next((table for table in tables if name in table), tables[-1])
    column = table.column(name, complete)
    return column.astype(str) if isinstance(column.iloc[0], list | dict | np.ndarray) else column


def _guards(
    metrics: Collection[str],
    min_drop: float | str | Mapping[str | None, float | str] | None,
    lower_is_better: Collection[str],
    higher_is_better: Collection[str],
    by: tuple[str, ...],
) -> Iterator[Guard]:
    given = min_drop if isinstance(min_drop, Mapping) else {None: min_drop}
    drops = {name and normalised(name): drop for name, drop in given.items() if drop is not None}
    directions = {normalised(name): False for name in higher_is_better}
    directions |= {normalised(name): True for name in lower_is_better}
    bare = {metric: metric.partition(",")[0] for metric in metrics}
    for name in [*filter(None, drops), *directions]:
        if name not in bare and name not in bare.values():
            raise DataError(f"{name!r} is not among the compared metrics: {'; '.join(metrics)}.")
    for metric, base in bare.items():
        drop = drops.get(metric, drops.get(base, drops.get(None)))
        lower = directions.get(metric, directions.get(base, convention(metric).lower_is_better))
        yield Guard(metric, lower, None if drop is None else MinDrop.parse(drop), by)
