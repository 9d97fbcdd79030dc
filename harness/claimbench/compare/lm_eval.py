"""The ``samples_*.jsonl`` files that lm-evaluation-harness writes with ``--log_samples``.

They have a line for each document and filter. Here they become a row for each document, with a
column for each metric and filter, named as in the harness's results: ``exact_match,strict-match``.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from claimbench.errors import DataError
from claimbench.support.tables import Table

SAMPLES_FILE = re.compile(r"samples_(?P<task>.+?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.:-]+))?\.jsonl")
ID, TASK, DOCUMENT = "doc_id", "task", "doc_hash"
NOT_METRICS = {ID, DOCUMENT, "doc", "target", "arguments", "resps", "filtered_resps", "filter"}
NOT_METRICS |= {"metrics", "prompt_hash", "target_hash"}
# The harness logs each document's log-likelihood under the name of the figure that it feeds.
RENAMED = {"perplexity": "log-likelihood"}


@dataclass(frozen=True)
class Samples:
    """One run of one or more tasks."""

    table: Table
    metrics: list[str]
    skipped: list[str]
    """Metrics that are no mean of one number a document, such as BLEU."""


def is_samples(table: Table) -> bool:
    return ID in table and ("filtered_resps" in table or "resps" in table or "metrics" in table)


def group_runs(paths: list[Path]) -> list[list[Path]]:
    """Sort a folder's files into runs: every task's first file, every task's second, and so on."""
    tasks: dict[str, list[Path]] = {}
    for path in sorted(paths):
        tasks.setdefault(task_of(path), []).append(path)
    if len({len(files) for files in tasks.values()}) > 1:
        counts = ", ".join(f"{task} {len(files)}" for task, files in tasks.items())
        raise DataError(f"Each task needs as many samples files as the others, not: {counts}.")
    return [list(files) for files in zip(*tasks.values(), strict=True)]


def task_of(path: Path) -> str:
    named = SAMPLES_FILE.fullmatch(path.name)
    return named["task"] if named else path.stem


def read_samples(tables: list[Table]) -> Samples:
    """Join one run's tasks. If there are several, an id is ``task/doc_id``."""
    parts = [_by_document(table) for table in tables]
    if len(parts) == 1:
        return parts[0]
    frames = []
    for part in parts:
        task, frame = task_of(part.table.path), part.table.frame
        frames.append(frame.assign(**{TASK: task, ID: f"{task}/" + frame[ID].astype(str)}))
    return Samples(
        Table(tables[0].path.parent, pd.concat(frames)),
        list(dict.fromkeys(name for part in parts for name in part.metrics)),
        list(dict.fromkeys(name for part in parts for name in part.skipped)),
    )


def _by_document(table: Table) -> Samples:
    frame, ids = table.frame, table.column(ID)
    if "filter" in table:
        filters = table.column("filter")
    else:  # older versions repeat the documents once for each filter, without naming it
        turn = ids.groupby(ids).cumcount() + 1
        filters = "filter-" + turn.astype(str) if turn.max() > 1 else pd.Series("none", frame.index)
    documents = frame[~ids.duplicated()]
    columns = {name: documents[name] for name in (ID, DOCUMENT) if name in table}
    metrics, skipped = [], []
    for filter_name, lines in frame.groupby(filters, sort=False):
        part = Table(table.path, lines)
        if (repeated := lines[ID].duplicated().to_numpy()).any():
            row = int(repeated.argmax())
            raise DataError(f"{part.place(row)}: The doc_id {lines[ID].iloc[row]} is repeated.")
        for logged in _metric_names(part):
            name = RENAMED.get(logged, logged)
            name = name if filter_name == "none" else f"{name},{filter_name}".lower()
            if not isinstance(lines[logged].tolist()[0], int | float):
                skipped.append(name)
                continue
            values = pd.Series(part.numbers(logged), lines[ID])
            columns[name] = documents[ID].map(values)
            metrics.append(name)
    by_document = pd.DataFrame(columns)
    if "doc" in table and all(isinstance(doc, dict) for doc in documents["doc"]):
        fields = pd.DataFrame(documents["doc"].tolist(), documents.index).rename(columns=str.lower)
        fields = fields.loc[:, ~fields.columns.duplicated()]
        by_document = by_document.join(fields.drop(columns=[*columns, TASK], errors="ignore"))
    return Samples(Table(table.path, by_document), metrics, skipped)


def _metric_names(part: Table) -> list[str]:
    if "metrics" in part:
        listed = (name.lower() for names in part.column("metrics") for name in names)
        return [name for name in dict.fromkeys(listed) if name in part]
    return [
        name for name in part.frame if name not in NOT_METRICS and part.frame[name].notna().any()
    ]
