"""Read the two sides' prediction files, and line their rows up by id."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from claimbench.compare import lm_eval
from claimbench.errors import DataError
from claimbench.gate.matching import LEAST_SHARED
from claimbench.gate.snapshots import locate
from claimbench.support.labels import spell
from claimbench.support.tables import JSON_LINES, SUFFIXES, Table, read_table

MOST_NAMED = 5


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
    return table


def share(old: Side, new: Side) -> Shared:
    """Keep the ids that both sides have. The runs of one side must all have the same ones."""
    tables = [*old.runs, *new.runs]
    columns = [side.id_column for side in (old, new) for _ in side.runs]
    ids = comparable_ids(tables, columns)
    old_ids, new_ids = ids[0], ids[len(old.runs)]
    for place, table in enumerate(tables):
        first = 0 if place < len(old.runs) else len(old.runs)
        if place != first:
            _require_ids(table, ids[place], tables[first], ids[first])
            _require_ids(tables[first], ids[first], table, ids[place])

    found = locate(old_ids, new_ids)
    shared = old_ids[found >= 0]
    is_new = np.ones(len(new_ids), np.bool_)
    is_new[found[found >= 0]] = False
    changes = [
        f"{len(only):,} only in {name} ({_examples(only)})"
        for name, only in (("OLD", old_ids[found < 0]), ("NEW", new_ids[is_new]))
        if len(only)
    ]
    if len(shared) < max(LEAST_SHARED * len(old_ids), 1):
        raise DataError(f"The sides share {len(shared):,} ids, too few: {'; '.join(changes)}.")
    notes = (
        [f"Compared on the {len(shared):,} shared ids: {'; '.join(changes)}."] if changes else []
    )
    known = {0: np.flatnonzero(found >= 0), len(old.runs): found[found >= 0]}
    aligned = [
        _take(table, known[place] if place in known else locate(shared, ids[place]))
        for place, table in enumerate(tables)
    ]
    return Shared(shared, aligned[: len(old.runs)], aligned[len(old.runs) :], notes)


def look_up(labels: Table, id_column: str, shared: Shared) -> Table:
    """The rows of a file of labels, in the order of the shared ids."""
    wanted, ids = comparable_ids([shared.old[0], labels], [id_column] * 2)
    _require_ids(labels, ids, shared.old[0], wanted)
    return _take(labels, locate(wanted, ids))


def comparable_ids(tables: list[Table], names: list[str]) -> list[NDArray[Any]]:
    """Each table's distinct ids: integers if all are, and otherwise text."""
    columns = [table.column(name) for table, name in zip(tables, names, strict=True)]
    if all(column.dtype.kind == "i" for column in columns):
        ids = [column.to_numpy(np.int64) for column in columns]
    elif all(isinstance(column.dtype, pd.StringDtype) for column in columns):
        ids = [column.to_numpy(object) for column in columns]
    else:
        ids = [np.array([spell(value) for value in column.tolist()], object) for column in columns]
    for table, name, values in zip(tables, names, ids, strict=True):
        if (repeated := pd.Index(values, dtype=values.dtype).duplicated()).any():
            row = int(repeated.argmax())
            first = table.frame.index[(values == values[row]).argmax()]
            raise DataError(
                f"{table.place(row)}: The {name} {values[row]} is repeated from line {first}. "
                "Each example needs one row."
            )
    return ids


def _is_run(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))


def _require_ids(table: Table, ids: NDArray[Any], other: Table, wanted: NDArray[Any]) -> None:
    if (missing := locate(wanted, ids) < 0).any():
        row = int(missing.argmax())
        raise DataError(f"{table.path} lacks the id {wanted[row]} ({other.place(row)}).")


def _take(table: Table, rows: NDArray[np.intp]) -> Table:
    is_whole = len(rows) == len(table) and (np.diff(rows) > 0).all()
    return table if is_whole else Table(table.path, table.frame.take(rows))


def _examples(ids: NDArray[Any]) -> str:
    return ", ".join(map(str, ids[:MOST_NAMED])) + (", ..." if len(ids) > MOST_NAMED else "")
