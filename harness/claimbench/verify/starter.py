"""Draft a suite for a table of results, for ``claimbench init --from``."""

import json
import keyword
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from claimbench.errors import SuiteError
from claimbench.suite.metric_names import convention
from claimbench.suite.writeup.binding import read_column, row_labels
from claimbench.suite.writeup.document import Document, Heading
from claimbench.suite.writeup.figures import NUMERAL, Numeral
from claimbench.suite.writeup.tables import PrintedTable, tables_in

SUPPLIED_ARGUMENTS = ("data", "seed", "profile", "workdir")
SOUNDS_LIKE_RESULTS = re.compile(r"result|benchmark|performance|evaluation|accuracy", re.IGNORECASE)

SUITE = '''"""Check a table of results against the code that makes them: claimbench verify."""

from claimbench import Suite

suite = Suite("model")


@suite.dataset
def examples(seed):
    # Return claimbench.Split(x_train, x_test, y_train, y_test). If the table was made on one fixed
    # split, make that very split here.
    raise NotImplementedError("Load your data in examples().")


ROWS = [
{rows}]


@suite.experiment(examples, grid=ROWS, seeds=10)
def results(data, seed, {parameters}):
    # Train this row's model, and return:
{returned}    raise NotImplementedError("Train and score your model in results().")


suite.table(
{arguments})
'''


class Draft(NamedTuple):
    """The source of a suite, and the place of the table that it checks."""

    source: str
    place: str


class _Layout(NamedTuple):
    """Which columns of a table name its rows, and which hold its figures."""

    table: PrintedTable
    label_columns: list[int]
    figure_columns: list[int]


def draft_suite(write_up: Path, under: str | None, folder: Path) -> Draft:
    """A suite, to be saved in ``folder``, for the likeliest table of results in a section."""
    document = Document(write_up.resolve())
    tables = tables_in(document, document.section(under))
    layouts = [layout for table in tables if (layout := _layout(table))]
    if not layouts:
        raise SuiteError(
            f"{document.name} has no table with distinct row labels and a column of numbers"
            + (f" under {under!r}." if under else ".")
        )
    layout = max(layouts, key=lambda layout: _likelihood(layout, document))
    table, headers = layout.table, layout.table.headers

    parameters = _names([headers[at] for at in layout.label_columns], "row", SUPPLIED_ARGUMENTS)
    metrics = _names([headers[at] for at in layout.figure_columns], "value", parameters)
    readings = [read_column(table, at) for at in layout.figure_columns]
    labels = _labels_with_figures(table, layout.label_columns, layout.figure_columns)
    values = zip(*map(_grid_values, zip(*labels, strict=True)), strict=True)
    unreadable = {
        table.rows[row][at].text
        for at, figures in zip(layout.figure_columns, readings, strict=True)
        for row, figure in figures.items()
        if figure is None
    }
    heading = _heading_above(table, document)
    neighbours = [other.line for other in tables_in(document, document.section(heading))]
    arguments = {
        "under": heading,
        "nth": neighbours.index(table.line) + 1,
        "rows": parameters[0] if len(parameters) == 1 else parameters,
        "columns": dict(zip((headers[at] for at in layout.figure_columns), metrics, strict=True)),
        "blanks": sorted(unreadable),
    }
    path = Path(os.path.relpath(write_up, folder)).as_posix()
    given = [f"{name}={_literal(v)}" for name, v in arguments.items() if v not in (None, 1, [])]
    source = SUITE.format(
        rows=_indented(_literal(dict(zip(parameters, row, strict=True))) for row in values),
        parameters=", ".join(parameters),
        returned="    # {" + ", ".join(f'"{metric}": ...' for metric in metrics) + "}\n",
        arguments=_indented([_literal(path), "results", *given]),
    )
    return Draft(source, table.place)


def _layout(table: PrintedTable) -> _Layout | None:
    """Rows are named by the fewest leading columns that tell them apart."""
    headers = table.headers
    numeric = []
    for position in range(1, len(headers)):
        figures = list(read_column(table, position).values())
        is_named = headers[position] and headers.count(headers[position]) == 1
        if is_named and figures.count(None) < len(figures) / 2:
            numeric.append(position)
    for count in range(1, max(numeric, default=0) + 1):
        label_columns, figure_columns = list(range(count)), [at for at in numeric if at >= count]
        labels = _labels_with_figures(table, label_columns, figure_columns)
        if len(set(labels)) == len(labels):
            return _Layout(table, label_columns, figure_columns)
    return None


def _labels_with_figures(
    table: PrintedTable, label_columns: Sequence[int], figure_columns: Sequence[int]
) -> list[tuple[str, ...]]:
    filled = {row for at in figure_columns for row, read in read_column(table, at).items() if read}
    return [label for row, label in enumerate(row_labels(table, label_columns)) if row in filled]


def _likelihood(layout: _Layout, document: Document) -> tuple[bool, bool]:
    """Known metrics, and then a telling heading, set results apart from a table of settings."""
    headers = [_name(layout.table.headers[at]) for at in layout.figure_columns]
    has_metric = any(convention(header).lower_is_better is not None for header in headers)
    headings = _heading_above(layout.table, document) or []
    return has_metric, bool(SOUNDS_LIKE_RESULTS.search(str(headings)))


def _heading_above(table: PrintedTable, document: Document) -> str | list[str] | None:
    """The nearest heading if that is enough to find the table, or else all that enclose it."""
    enclosing: list[Heading] = []
    for heading in document.headings:
        if heading.line < table.line:
            enclosing = [*(outer for outer in enclosing if outer.level < heading.level), heading]
    texts = [heading.text for heading in enclosing]
    candidates: list[str | list[str]] = [*texts[-1:], texts] if texts else []
    for under in candidates:
        try:
            if table.line in document.section(under):
                return under
        except SuiteError:  # an earlier heading has the same text
            continue
    return None


def _grid_values(texts: Sequence[str]) -> list[Any]:
    """A column's labels: numbers if they all are distinct ones, and otherwise text."""
    numerals = [Numeral.at(text, 0) for text in texts if NUMERAL.fullmatch(text)]
    values = [numeral.value for numeral in numerals if numeral]
    if len(values) < len(texts) or len(set(values)) < len(set(texts)):
        return list(texts)
    is_whole = all(numeral.last_digit == 1 for numeral in numerals if numeral)
    return list(map(int, values)) if is_whole else values


def _name(header: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", re.sub(r"\(.*?\)", "", header).lower()))


def _names(headers: Iterable[str], fallback: str, taken: Sequence[str]) -> list[str]:
    """A distinct Python name for each header. A single letter, such as C, keeps its case."""
    names: list[str] = []
    for header in headers:
        name = header if re.fullmatch("[A-Z]", header) else _name(header) or fallback
        name = name if name.isidentifier() else f"{fallback}_{name}"
        while name in names or name in taken or keyword.iskeyword(name):
            name += "_"
        names.append(name)
    return names


def _literal(value: Any) -> str:
    # For text, numbers, lists and dicts, JSON is Python with the usual double quotes.
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()


def _indented(items: Iterable[str]) -> str:
    return "".join(f"    {item},\n" for item in items)
