"""`compare_files`: is the new model worse than the old one?"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from claimbench.compare import lm_eval
from claimbench.compare.answers import Columns
from claimbench.compare.evidence import logged_evidence, table_evidence
from claimbench.compare.files import look_up, read_rows, read_side, share
from claimbench.errors import DataError
from claimbench.gate.check import check
from claimbench.gate.findings import Finding, GateResult, SuiteFindings
from claimbench.gate.samples import Evidence, Examples, Sample, Sides, as_values
from claimbench.stats.regression import FALSE_ALARM_RATE
from claimbench.stats.scores import Answers
from claimbench.suite.gates import Guard, MinDrop
from claimbench.suite.metric_names import convention
from claimbench.suite.predictions import LABEL, Slicing
from claimbench.support.tables import Table, normalised

VERDICTS = {0: "pass", 1: "regression", 2: "undecided"}
HEADLINE_METRICS = ("accuracy", "auc", "rmse")
"""When no metric is named, these must pass. The others can fail, but cannot block."""
EXTRAS_SHARE = 0.25
"""The part of the false-alarm budget that those others share."""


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
        evidence, classes = table_evidence(shared, label_table, columns, named)
    else:
        evidence, classes = logged_evidence(shared, sides, named, report.notes), []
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
    must_pass = [name for name in evidence if not named and name in HEADLINE_METRICS]
    if not must_pass or not isinstance(evidence[must_pass[0]][0], Answers):
        must_pass = list(evidence)
    for guard in guards:
        runs = _samples(evidence[guard.metric], examples)
        paired = Sides(runs[: len(shared.old)], runs[len(shared.old) :])
        report.findings += _check(guard, paired, must_pass, len(guards) - len(must_pass))
    return Comparison([report], len(shared.ids))


def _check(guard: Guard, sides: Sides, must_pass: list[str], extras: int) -> list[Finding]:
    """Judge one metric, with its part of the false-alarm budget."""
    for_extras = EXTRAS_SHARE * FALSE_ALARM_RATE if extras else 0.0
    if guard.metric in must_pass:
        return check(guard.metric, guard, sides, (FALSE_ALARM_RATE - for_extras) / len(must_pass))
    (finding,) = check(guard.metric, replace(guard, by=()), sides, for_extras / extras)
    if finding.outcome == "undecided":
        finding.outcome, finding.notes = "not gated", []
    return [finding]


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
