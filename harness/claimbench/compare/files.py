"""Read the two sides' prediction files, and line their rows up by id."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from claimbench.compare import lm_eval
from claimbench.errors import DataError
from claimbench.gate.samples import LEAST_SHARED
from claimbench.stats.scores import Rows
from claimbench.support.labels import spell
from claimbench.support.tables import JSON_LINES, SUFFIXES, Table, read_table

MOST_NAMED = 5
TOTALS = ("total", "totals", "grand total")


@dataclass
class Side:
    """The runs of one model."""

    runs: list[Table]
    id_column: str
    logged: list[str] | None = None
    """The metrics that lm-evaluation-harness logged, if the files are its own."""
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Shared:
    """Every run's rows for the examples that both sides have, in one order."""

    ids: NDArray[Any]
    old: list[Table]
    new: list[Table]
    notes: list[str]

    @property
    def runs(self) -> list[Table]:
        return [*self.old, *self.new]


def read_side(path: Path, id_column: str) -> Side:
    """Read a file, or a folder with a file for each run."""
    if not path.exists():
        raise DataError(f"There is no file or folder {path}.")
    if path.is_dir():
        if samples := sorted(path.rglob("samples_*.jsonl")):
            if len({file.parent.name for file in samples}) > 1:
                raise DataError(f"{path} holds several models' samples. Name one model's folder.")
            groups = lm_eval.group_runs(samples)
        else:
            groups = [[file] for file in sorted(path.iterdir()) if _is_run(file)]
    else:
        groups = [[path]]
    if not groups:
        raise DataError(f"{path} has no prediction files ({', '.join(SUFFIXES)}).")
    runs = [[read_rows(file, id_column) for file in group] for group in groups]
    first = runs[0][0]
    if first.path.suffix.lower() in JSON_LINES and lm_eval.is_samples(first):
        logs = [lm_eval.read_samples(tables) for tables in runs]
        return Side([log.table for log in logs], lm_eval.ID, logs[0].metrics, logs[0].skipped)
    return Side([table for tables in runs for table in tables], id_column)


def read_rows(path: Path, id_column: str) -> Table:
    table = read_table(path, [id_column])
    if not len(table):
        raise DataError(f"{path} has no rows.")
    if id_column in table and str(table.column(id_column).iloc[-1]).lower() in TOTALS:
        raise DataError(f"{table.place(len(table) - 1)}: Remove this row of totals.")
    return table


def share(old: Side, new: Side) -> Shared:
    """Keep the ids that both sides have. The runs of one side must all have the same ones."""
    tables = [*old.runs, *new.runs]
    ids, rows = _index_ids(tables, [side.id_column for side in (old, new) for _ in side.runs])
    for place, table in enumerate(tables):
        first = 0 if place < len(old.runs) else len(old.runs)
        _require_ids(ids, table, rows[place], tables[first], rows[first])
        _require_ids(ids, tables[first], rows[first], table, rows[place])

    in_old, in_new = rows[0] >= 0, rows[-1] >= 0
    shared = np.flatnonzero(in_old & in_new)
    changes = "; ".join(
        f"{len(only):,} only in {name} ({_examples(only)})"
        for name, only in (("OLD", ids[~in_new]), ("NEW", ids[~in_old]))
        if len(only)
    )
    if len(shared) < LEAST_SHARED * np.count_nonzero(in_old):
        raise DataError(f"The sides share too few ids ({len(shared):,}): {changes}.")
    notes = [f"Compared on the {len(shared):,} shared ids: {changes}."] if changes else []
    aligned = [_take(table, row_of[shared]) for table, row_of in zip(tables, rows, strict=True)]
    return Shared(ids[shared], aligned[: len(old.runs)], aligned[len(old.runs) :], notes)


def look_up(labels: Table, id_column: str, shared: Shared) -> Table:
    """The rows of a file of labels, in the order of the shared ids."""
    ids, (wanted, rows) = _index_ids([shared.old[0], labels], [id_column] * 2)
    _require_ids(ids, labels, rows, shared.old[0], wanted)
    return _take(labels, rows[wanted >= 0])


def _index_ids(tables: list[Table], names: list[str]) -> tuple[NDArray[Any], list[Rows]]:
    """Every id, in order of first appearance, and for each table the row that has it, or -1."""
    columns = [table.column(name) for table, name in zip(tables, names, strict=True)]
    if all(column.dtype.kind == "i" for column in columns):
        codes, distinct = pd.factorize(pd.concat(columns).astype(np.int64))
    else:
        codes, distinct = pd.factorize(pd.concat([column.astype(str) for column in columns]))
        if len(distinct) > min(map(len, tables)):  # the ids may differ only in their spelling
            has_numbers = any(column.dtype.kind in "if" for column in columns)
            merged, distinct = pd.factorize(distinct.map(_spell_number if has_numbers else spell))
            codes = merged[codes]
    ids, rows = distinct.to_numpy(), []
    ends = np.cumsum([len(table) for table in tables])
    for table, name, own in zip(tables, names, np.split(codes, ends[:-1]), strict=True):
        row_of = np.full(len(ids), -1)
        row_of[own] = np.arange(len(own))
        if np.count_nonzero(row_of >= 0) < len(own):
            row = int(pd.Index(own).duplicated().argmax())
            first = table.frame.index[(own == own[row]).argmax()]
            raise DataError(
                f"{table.place(row)}: The {name} {ids[own[row]]} is repeated from line {first}. "
                "Each example needs one row."
            )
        rows.append(row_of)
    return ids, rows


def _spell_number(value: object) -> str:
    """Spell an id as a file that holds it as a number would: a spreadsheet turns 007 into 7."""
    text = spell(value)
    return str(int(text)) if text.isdecimal() else text


def _is_run(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))


def _require_ids(ids: NDArray[Any], table: Table, rows: Rows, other: Table, wanted: Rows) -> None:
    if (missing := (wanted >= 0) & (rows < 0)).any():
        first = missing.argmax()
        raise DataError(f"{table.path} lacks the id {ids[first]} ({other.place(wanted[first])}).")


def _take(table: Table, rows: Rows) -> Table:
    is_whole = len(rows) == len(table) and (np.diff(rows) > 0).all()
    return table if is_whole else Table(table.path, table.frame.take(rows))


def _examples(ids: NDArray[Any]) -> str:
    return ", ".join(map(str, ids[:MOST_NAMED])) + (", ..." if len(ids) > MOST_NAMED else "")
