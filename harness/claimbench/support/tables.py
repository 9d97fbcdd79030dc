"""Read a table as people save it: CSV, TSV, JSON Lines or Parquet."""

import csv
import itertools
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from claimbench.errors import DataError

JSON_LINES, PARQUET = (".jsonl", ".ndjson"), (".parquet", ".pq")
SUFFIXES = (".csv", ".tsv", *JSON_LINES, *PARQUET)
SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 30
LINES_AT_ONCE = 20_000

ZERO_PADDED = re.compile(r"0\d+")
DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
GROUPED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+")


@dataclass(frozen=True)
class Table:
    """A file's rows. ``frame`` is indexed by line number, and its column names are `normalised`.

    Text is stripped, and an empty cell is missing. ``NA`` and ``null`` are text like any other.
    """

    path: Path
    frame: pd.DataFrame

    def __contains__(self, name: str) -> bool:
        return normalised(name) in self.frame

    def __len__(self) -> int:
        return len(self.frame)

    def place(self, row: int) -> str:
        """The file and line of the row at this position, for a message."""
        unit = "row" if self.path.suffix.lower() in PARQUET else "line"
        return f"{self.path}, {unit} {self.frame.index[row]}"

    def column(self, name: str, complete: bool = True) -> pd.Series:
        """A column, which unless ``complete`` is false must have no empty cell."""
        if name not in self:
            names = ", ".join(self.frame.columns[:30])
            raise DataError(f"{self.path} has no column {name!r}. It has: {names}.")
        column = self.frame[normalised(name)]
        if isinstance(column, pd.DataFrame):
            raise DataError(f"{self.path} has two columns named {name}.")
        if complete and (empty := column.isna().to_numpy()).any():
            raise DataError(f"{self.place(empty.argmax())}: The {name} is empty or NaN.")
        return column

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column of finite numbers. Booleans count as 0 and 1, and a decimal comma is read."""
        column = self.column(name)
        values = column if column.dtype.kind in "biuf" else self._parse_numbers(name, column)
        numbers = np.asarray(values.to_numpy(np.float64, na_value=np.nan))
        if (wrong := ~np.isfinite(numbers)).any():
            row = int(wrong.argmax())
            shown = repr(str(column.iloc[row]))
            raise DataError(f"{self.place(row)}: The {name} {shown:.40} is not a finite number.")
        return numbers

    def _parse_numbers(self, name: str, column: pd.Series) -> pd.Series:
        text = column.astype(str).str.lower().replace({"true": "1", "false": "0"})
        with_comma = text.str.fullmatch(DECIMAL_COMMA)
        if with_comma.any() and not text.str.contains(".", regex=False).any():
            if text[with_comma].str.fullmatch(GROUPED_THOUSANDS).all():
                row = int(with_comma.to_numpy().argmax())
                raise DataError(
                    f"{self.place(row)}: The comma in the {name} {text.iloc[row]!r} could mark "
                    "decimals or thousands. Save numbers with a point, and without separators."
                )
            text = text.str.replace(",", ".")
        return pd.to_numeric(text, errors="coerce")


def normalised(name: object) -> str:
    """Column names match whatever their case and the spaces around them."""
    return " ".join(str(name).split()).lower()


def read_table(path: Path, header: Collection[str], as_text: bool = False) -> Table:
    """Read a UTF-8 file by its suffix; anything but JSON Lines and Parquet is delimited text.

    Parameters
    ----------
    path : Path
        The file.
    header : collection of str
        Columns that delimited text must have. The first line to have them is its header, and
        shows its separator; lines above that are titles.
    as_text : bool
        Keep the cells of delimited text as text, even in a column of numbers.

    Raises
    ------
    DataError
        With the cause, and the line if there is one.
    """
    suffix = path.suffix.lower()
    try:
        if suffix in PARQUET:
            frame = _read_parquet(path)
        elif suffix in JSON_LINES:
            frame = _read_json_lines(path)
        else:
            frame = _read_delimited(path, header, as_text)
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8. Save it as CSV UTF-8.") from error
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror or error}.") from error
    frame.columns = [normalised(name) for name in frame.columns]
    return Table(path, frame)


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(path)
    except ImportError as error:
        raise DataError(f"Reading {path} needs pyarrow: pip install pyarrow") from error
    except ValueError as error:
        raise DataError(f"{path} is not a Parquet file: {error}") from error
    saved_index = [name for name in frame.index.names if name and name not in frame]
    frame = frame.reset_index(saved_index) if saved_index else frame
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def _read_json_lines(path: Path) -> pd.DataFrame:
    parts = []
    with path.open(encoding="utf-8-sig") as file:
        records = _json_records(path, file)
        while batch := dict(itertools.islice(records, LINES_AT_ONCE)):
            parts.append(pd.DataFrame(list(batch.values()), index=list(batch)))
    return pd.concat(parts) if parts else pd.DataFrame()


def _json_records(path: Path, lines: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    decode = msgspec.json.Decoder().decode
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            record = decode(line)
        except msgspec.DecodeError:
            try:
                record = json.loads(line)  # slower, but it reads the NaN that Python writes
            except json.JSONDecodeError as error:
                raise DataError(f"{path}, line {number}: not JSON ({error.msg}).") from error
        if not isinstance(record, dict):
            raise DataError(f"{path}, line {number}: each line must hold one JSON object.")
        yield number, record


def _read_delimited(path: Path, header: Collection[str], as_text: bool) -> pd.DataFrame:
    header_line, separator, (names, *early_rows) = _find_header(path, header)
    width = max(map(len, [names, *early_rows]))
    codes = {at for row in early_rows for at, cell in enumerate(row) if ZERO_PADDED.fullmatch(cell)}
    try:
        frame = pd.read_csv(
            path,
            sep=separator,
            skiprows=header_line,
            header=None,
            names=range(width),
            dtype="string" if as_text else dict.fromkeys(codes, "string"),
            encoding="utf-8-sig",
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
            dtype_backend="numpy_nullable",  # or one blank line would round long ids to floats
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_columns(path, int(line[1])) from error
        raise DataError(f"{path} cannot be read; a quote may be left open. {error}") from error
    frame.index += header_line + 1
    for column in frame.select_dtypes(["string", object]):
        frame[column] = frame[column].str.strip().replace("", None)
    extra = frame.iloc[:, len(names) :].notna().any(axis=1)
    if extra.any():
        raise _too_many_columns(path, extra.idxmax())
    return frame.iloc[:, : len(names)].dropna(how="all").set_axis(names, axis=1)


def _too_many_columns(path: Path, line: int) -> DataError:
    return DataError(f"{path}, line {line}: too many columns. Quote text that has a separator.")


def _find_header(path: Path, wanted: Collection[str]) -> tuple[int, str, list[list[str]]]:
    """The header's row number, the separator, and the header with the first few rows."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        top = list(itertools.islice(file, 2 * LINES_ABOVE_HEADER))
    candidates = []
    for separator in SEPARATORS:
        try:
            rows = list(csv.reader(top, delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise DataError(f"{path} cannot be read: {error}.") from error
        for number, row in enumerate(rows[:LINES_ABOVE_HEADER], 1):
            if {*map(normalised, wanted)} <= {*map(normalised, row)}:
                candidates.append((number, separator, rows[number - 1 :]))
                break
    if not candidates:
        first = "".join(top[:1]).strip()
        raise DataError(
            f"{path} has no header row with the columns {' and '.join(wanted)}. "
            f"It starts with {first!r:.120}."
        )
    return min(candidates, key=lambda found: (found[0], -len(found[2][0])))
