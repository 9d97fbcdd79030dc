"""Data files whose rows can be altered in place: delimited text, Parquet and SQLite."""

import csv
import io
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.values import Rows

MOST_BYTES = 20_000_000
"""Parsing a larger file a second time would cost more than the script. It is altered in memory."""
DELIMITERS = ",\t;| "
LEAST_RECORDS = 8
LONGEST_LINE = csv.field_size_limit()
MISSING = ["", "?", "NA", "N/A", "NaN", "nan", "null", "NULL", "None"]
NUMERIC_SHARE = 0.7
SAFE_CHARACTERS = {0xDC00 + byte: 0x10FF00 + byte for byte in range(128, 256)}
"""Bytes that are not UTF-8 are kept as private-use characters, since pandas refuses surrogates."""


class StoredTable(Protocol):
    """A table in a file."""

    table: pd.DataFrame

    def save(self, table: pd.DataFrame, rows: Rows) -> None:
        """Write ``table`` in its place. Only ``rows`` have changed."""


def can_hold_tables(path: Path) -> bool:
    return path.suffix.lower() in READERS and path.stat().st_size <= MOST_BYTES


def read_tables(path: Path) -> list[StoredTable]:
    """The tables in a file, or none if it is not what its suffix suggests."""
    try:
        return [found for found in READERS[path.suffix.lower()](path) if len(found.table)]
    except (csv.Error, sqlite3.Error, ImportError, ValueError):
        return []


class DelimitedText:
    """A CSV file or the like. Saving it leaves every byte of an unchanged record as it was."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = path.read_bytes().decode(errors="surrogateescape").translate(SAFE_CHARACTERS)
        self.lines = list(io.StringIO(text, newline=""))
        if not self.lines:
            raise ValueError("This file is empty.")
        self.delimiter = max(DELIMITERS, key=self._evenness)
        if self._evenness(self.delimiter) < LEAST_RECORDS:
            raise ValueError("This is plain text.")
        reader = csv.reader(self.lines, delimiter=self.delimiter)
        records, ends = [], [0]
        for record in reader:
            records.append(record)
            ends.append(reader.line_num)
        width = _commonest([len(record) for record in records[:200] if record])
        kept = [at for at, record in enumerate(records) if len(record) == width]
        names = None
        if _is_header(records[kept[0]], [records[at] for at in kept[1:500]]):
            names = [name.strip('\ufeff" ') for name in records[kept.pop(0)]]
        self.records = [records[at] for at in kept]
        self.spans = [slice(ends[at], ends[at + 1]) for at in kept]
        cells = pd.DataFrame(self.records, dtype=object)
        self.table = pd.DataFrame({at: _typed(column) for at, column in cells.items()})
        if names and self.records:
            self.table.columns = names

    def _evenness(self, delimiter: str) -> int:
        """How many of the first records this divides into the same number of fields."""
        widths = [len(record) for record in csv.reader(self.lines[:50], delimiter=delimiter)]
        commonest = _commonest(widths)
        count = widths.count(commonest)
        is_prose = delimiter == " " and not self.lines[-1].strip()[:1].isdigit()
        return (
            count
            if commonest > 1 and count > 0.7 * np.count_nonzero(widths) and not is_prose
            else 0
        )

    def fields_of(self, record: Any) -> tuple[str, ...]:
        """The fields of a line, or of a record as the csv module gives it."""
        if isinstance(record, str):
            record = next(
                csv.reader(
                    [" ".join(record.strip().splitlines())[:LONGEST_LINE]], delimiter=self.delimiter
                ),
                [],
            )
        fields = record.values() if isinstance(record, dict) else record
        return tuple(str(field).strip() for field in fields)

    def save(self, table: pd.DataFrame, rows: Rows) -> None:
        for at in range(table.shape[1]):
            old, new = self.table.iloc[:, at], table.iloc[:, at]
            changed = np.flatnonzero((old != new) & new.notna())
            # A value that the file already has keeps its spelling: "007" must not become "7".
            reused = np.flatnonzero(old.isin(new.iloc[changed])).tolist()
            spelling = dict(
                zip(old.iloc[reused], (self.records[row][at] for row in reused), strict=True)
            )
            for row, value in zip(changed.tolist(), new.iloc[changed].tolist(), strict=True):
                self.records[row][at] = spelling.get(value) or _cell(value)
        for row in rows.tolist():
            old_lines, text = self.lines[self.spans[row]], io.StringIO()
            csv.writer(text, delimiter=self.delimiter).writerow(self.records[row])
            ending = old_lines[-1][len(old_lines[-1].rstrip("\r\n")) :]
            line = text.getvalue().removesuffix("\r\n") + ending
            self.lines[self.spans[row]] = [line, *[""] * (len(old_lines) - 1)]
        whole = "".join(self.lines).translate({new: old for old, new in SAFE_CHARACTERS.items()})
        self.path.write_bytes(whole.encode(errors="surrogateescape"))
        self.table = table


class Parquet:
    """A Parquet file, which keeps its schema."""

    def __init__(self, path: Path) -> None:
        self.path, self.table = path, pd.read_parquet(path)

    def save(self, table: pd.DataFrame, rows: Rows) -> None:
        table.to_parquet(self.path)
        self.table = table


class SqliteTable:
    """One table of a SQLite database."""

    def __init__(self, path: Path, name: str, database: sqlite3.Connection) -> None:
        self.path, self.name = path, _quoted(name)
        table = pd.read_sql(f"select rowid, * from {self.name}", database)
        self.row_ids, self.table = table.iloc[:, 0], table.iloc[:, 1:]

    def save(self, table: pd.DataFrame, rows: Rows) -> None:
        settings = ", ".join(f"{_quoted(name)} = ?" for name in table.columns)
        cells = table.iloc[rows].astype(object)
        records = cells.where(cells.notna(), None).itertuples(index=False)
        values = zip(records, self.row_ids.iloc[rows].tolist(), strict=True)
        with closing(sqlite3.connect(self.path)) as database, database:
            database.executemany(
                f"update or ignore {self.name} set {settings} where rowid = ?",
                [(*record, row_id) for record, row_id in values],
            )
        self.table = table


def _sqlite_tables(path: Path) -> list[StoredTable]:
    with closing(sqlite3.connect(path)) as database:
        names = database.execute("select name from sqlite_master where type = 'table'").fetchall()
        return [SqliteTable(path, name, database) for (name,) in names]


def _delimited_tables(path: Path) -> list[StoredTable]:
    return [DelimitedText(path)]


def _parquet_tables(path: Path) -> list[StoredTable]:
    return [Parquet(path)]


READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".data", ".dat"], _delimited_tables),
    **dict.fromkeys([".db", ".sqlite", ".sqlite3"], _sqlite_tables),
    ".parquet": _parquet_tables,
}


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _commonest(widths: list[int]) -> int:
    return Counter(widths).most_common(1)[0][0] if widths else 0


def _is_header(first: list[str], others: list[list[str]]) -> bool:
    """A header holds no numbers, and none of its names turns up in the column below."""
    if first[-1] == str(len(first) - 1) and first[0] == "0":  # as pandas writes unnamed columns
        return True
    if pd.to_numeric(pd.Series(first), errors="coerce").notna().any():
        return False
    names = [(at, name) for at, name in enumerate(first) if name]
    return not any(record[at] == name for record in others for at, name in names)


def _typed(column: pd.Series) -> pd.Series:
    """Numbers where the column is mostly numbers, and otherwise its text."""
    try:
        return column.astype(float)
    except ValueError:
        known = column.mask(column.str.strip().isin(MISSING))
    sample = known.dropna().iloc[:200]
    if pd.to_numeric(sample, errors="coerce").notna().mean() > NUMERIC_SHARE:
        return pd.to_numeric(known, errors="coerce").astype(float)
    return known


def _cell(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
