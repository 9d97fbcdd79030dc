"""Choose the metrics that aligned files allow, and gather each run's evidence for them."""

import numpy as np

from claimbench.compare import lm_eval
from claimbench.compare.answers import Columns, read_answers, score_columns
from claimbench.compare.files import Shared, Side
from claimbench.errors import DataError
from claimbench.gate.samples import Evidence, as_values
from claimbench.stats.scores import METRICS, Answers, UndefinedMetric
from claimbench.suite.metric_names import convention
from claimbench.support.tables import Table


def table_evidence(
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


def logged_evidence(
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
