"""Say which quantity each number of a table or a sentence reports."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from claimbench.errors import SuiteError
from claimbench.suite.experiment import Cell, Experiment
from claimbench.suite.quantity import Quantity
from claimbench.suite.writeup.document import Document, Passage
from claimbench.suite.writeup.figures import (
    UNIT_FACTORS,
    Figure,
    figure_at,
    header_unit,
    is_blank,
    read_cell,
)
from claimbench.suite.writeup.printed import Printed
from claimbench.suite.writeup.tables import PrintedTable

Rows = str | Sequence[str] | Mapping[Any, Any] | None
Column = str | tuple[str, Mapping[str, Any]] | Callable[[Cell], Quantity]
Selection = Cell | Mapping[str, Any] | None
"""What a row stands for: a cell, some of its parameters, or nothing that the suite runs."""

FIGURE_IN_TEXT = (
    r"(?<![\w.,])([-+\N{MINUS SIGN}]?\.?\d(?:[\d.,]*\d)?(?:[eE][-+]?\d+)?%?)(?![.,]?\d)"
)


def bind_table(
    table: PrintedTable,
    experiment: Experiment,
    rows: Rows,
    columns: Mapping[str, Column],
    blanks: Collection[str],
) -> list[Printed]:
    """The figures in some ``columns`` of a table. `Suite.table` describes the arguments."""
    positions = {header: _column_position(table, header) for header in columns}
    figures = {header: read_column(table, at, blanks) for header, at in positions.items()}
    largest = {
        header: max((abs(figure.numeral.value) for figure in column.values() if figure), default=0)
        for header, column in figures.items()
    }
    names = _RowNames(table, experiment, rows)
    bound = []
    for index, row in enumerate(table.rows):
        label = names.label(index)
        filled = [header for header in columns if index in figures[header]]
        selection = names.select(index) if filled else None
        for header in filled if selection is not None else ():
            passage, figure = row[positions[header]], figures[header][index]
            if figure is None:
                raise SuiteError(
                    f"{passage.place}: {passage.text!r} under {header!r} is not one number. If it "
                    f"stands for no result, pass blanks=[{passage.text!r}]."
                )
            quantity = _quantity(experiment, selection, columns[header], passage)
            unit = figure.unit or header_unit(table.headers[positions[header]])
            place, biggest = passage.place, largest[header]
            bound.append(Printed(passage, figure, quantity, label, header, unit, place, biggest))
    if not bound:
        raise SuiteError(f"{table.place}: the table has no figures in these rows and columns.")
    return bound


def read_column(
    table: PrintedTable, position: int, blanks: Collection[str] = ()
) -> dict[int, Figure | None]:
    """The figure in each row whose cell is not blank, or None where it cannot be read."""
    texts = {
        index: row[position].text
        for index, row in enumerate(table.rows)
        if position == 0 or row[position] is not row[0]  # a title across the table
    }
    texts = {index: text for index, text in texts.items() if not (is_blank(text) or text in blanks)}
    figures = map(read_cell, texts.values())
    decimal_comma = any(figure.numeral.has_decimal_comma for figure in figures if figure)
    return {index: read_cell(text, decimal_comma) for index, text in texts.items()}


def row_labels(
    table: PrintedTable, positions: Sequence[int], may_be_empty: Collection[int] = ()
) -> list[tuple[str, ...]]:
    """Each row's text in these columns.

    An empty cell repeats the one above, except in the rightmost column or one that may be empty.
    """
    columns = []
    for position in positions:
        texts = [row[position].text for row in table.rows]
        if position < max(positions) and position not in may_be_empty:
            for index in range(1, len(texts)):
                texts[index] = texts[index] or texts[index - 1]
        columns.append(texts)
    return list(zip(*columns, strict=True))


class _RowNames:
    """Reads the ``rows`` argument, in any of its forms."""

    def __init__(self, table: PrintedTable, experiment: Experiment, rows: Rows) -> None:
        self._table, self._experiment = table, experiment
        self._values: dict[str, list[Any]] = {}
        for cell in experiment.cells:
            for name, value in cell.params.items():
                if value not in self._values.setdefault(name, []):
                    self._values[name].append(value)
        self._by_label: dict[tuple[str, ...], Any] | None = None
        self._parameters: list[str] = []
        if isinstance(rows, Mapping) and not self._maps_headers(rows):
            self._by_label = {_as_label(key): value for key, value in rows.items()}
            positions = list(range(max(map(len, self._by_label), default=1)))
        elif isinstance(rows, Mapping):
            self._parameters = list(rows.values())
            positions = [_column_position(table, header) for header in rows]
        else:
            self._parameters = [rows] if isinstance(rows, str) else list(rows or self._values)
            positions = self._default_positions()
        if max(positions) >= len(table.headers):
            raise SuiteError(f"{table.place}: the table has fewer columns than rows= names.")
        columns = zip(positions, self._parameters, strict=False)
        may_be_empty = [
            at for at, name in columns if any(_spells("", v) for v in self._values[name])
        ]
        self._labels = row_labels(table, positions, may_be_empty)
        for key in self._by_label or ():
            if not any(_same_label(key, label) for label in self._labels):
                raise SuiteError(f"{table.place}: the table has no row {', '.join(key)!r}.")

    def _maps_headers(self, rows: Mapping[Any, Any]) -> bool:
        return all(isinstance(name, str) and name in self._values for name in rows.values())

    def _default_positions(self) -> list[int]:
        """The columns headed by the parameters' names if there are such, or else the first."""
        if unknown := [name for name in self._parameters if name not in self._values]:
            raise SuiteError(
                f"{self._table.place}: rows= names {unknown[0]!r}, but the grid of "
                f"{self._experiment.id} has: {', '.join(self._values) or 'no parameters'}."
            )
        headers = [_simplified(header) for header in self._table.headers]
        names = [_simplified(name) for name in self._parameters]
        if names and all(headers.count(name) == 1 for name in names):
            return [headers.index(name) for name in names]
        return list(range(len(names) or 1))

    def label(self, index: int) -> str:
        return ", ".join(filter(None, self._labels[index]))

    def select(self, index: int) -> Selection:
        texts, place = self._labels[index], self._table.rows[index][0].place
        if self._by_label is None:
            if not self._parameters and len(self._table.rows) > 1:
                raise SuiteError(
                    f"{place}: {self._experiment.id} has no grid, but the table has several rows. "
                    "Map each label to its experiment with rows={label: experiment}."
                )
            pairs = zip(self._parameters, texts, strict=False)
            return {name: self._grid_value(name, text, place) for name, text in pairs}
        keys = [key for key in self._by_label if key == texts] or [
            key for key in self._by_label if _same_label(key, texts)
        ]
        if len(keys) != 1:
            raise SuiteError(
                f"{place}: the row {self.label(index)!r} matches {len(keys)} labels in rows=. "
                "Give it one, mapped to None if the suite does not run it."
            )
        return self._selection(self._by_label[keys[0]], place)

    def _selection(self, target: Any, place: str) -> Selection:
        if isinstance(target, Experiment):
            return target.at()
        if target is None or isinstance(target, Cell | Mapping):
            return target
        names = [name for name, values in self._values.items() if target in values]
        if len(names) != 1:
            raise SuiteError(
                f"{place}: {target!r} is a value of {len(names)} grid parameters. "
                "Map the row to a dict of parameters."
            )
        return {names[0]: target}

    def _grid_value(self, name: str, text: str, place: str) -> Any:
        values = self._values[name]
        bare = re.sub(rf"^{re.escape(name)}\s*[=:]\s*", "", text, flags=re.IGNORECASE)
        matches = [value for value in values if str(value) in (text, bare)] or [
            value for value in values if _spells(bare, value)
        ]
        if len(matches) != 1:
            raise SuiteError(
                f"{place}: the row {text!r} matches {len(matches)} values of {name}, which are: "
                f"{', '.join(map(str, values[:20]))}. Mend it, or pass rows={{label: value}}."
            )
        return matches[0]


def _as_label(key: Any) -> tuple[str, ...]:
    return tuple(map(str, key)) if isinstance(key, tuple) else (str(key),)


def _same_label(first: Sequence[str], second: Sequence[str]) -> bool:
    return list(map(_simplified, first)) == list(map(_simplified, second))


def _spells(text: str, value: Any) -> bool:
    if value is None:
        return is_blank(text) or text.casefold() == "none"
    if isinstance(value, bool):
        return text.casefold() in (("true", "yes", "✓") if value else ("false", "no", "✗"))
    if isinstance(value, int | float):
        figure = read_cell(text)
        if figure is None:
            return False
        printed = figure.numeral.value
        return printed == value or math.isclose(printed * UNIT_FACTORS.get(figure.unit, 1), value)
    return _simplified(text) == _simplified(str(value))


def _simplified(label: str) -> str:
    """A label without case, word separators, arrows and footnote marks."""
    return re.sub(r"[\s_^*†‡↑↓]|(?<=\w)-", "", label.casefold())


def _column_position(table: PrintedTable, wanted: str) -> int:
    def without_unit(header: str) -> str:
        return re.sub(r"\(.*?\)|\[.*?\]|,?%", "", _simplified(header))

    headers = table.headers
    for matches in (
        [at for at, header in enumerate(headers) if header == wanted],
        [at for at, header in enumerate(headers) if _simplified(header) == _simplified(wanted)],
        [at for at, header in enumerate(headers) if without_unit(header) == _simplified(wanted)],
    ):
        if matches:
            break
    if len(matches) != 1:
        raise SuiteError(
            f"{table.place}: {wanted!r} matches {len(matches)} columns, and must match one of: "
            f"{'; '.join(headers)}."
        )
    return matches[0]


def _quantity(
    experiment: Experiment, selection: Selection, column: Column, passage: Passage
) -> Quantity:
    metric, fixed = column if isinstance(column, tuple) else (column, {})
    if isinstance(selection, Cell):
        experiment, selection = selection.experiment, selection.params
    try:
        cell = experiment.at(**{**(selection or {}), **fixed})
    except SuiteError as error:
        raise SuiteError(f"{passage.place}: {error}") from None
    return cell[metric] if isinstance(metric, str) else metric(cell)


def bind_sentence(document: Document, words: str, quantities: Sequence[Quantity]) -> list[Printed]:
    """The figures that stand where ``words`` has ``{}``, one for each of the ``quantities``."""
    pieces = " ".join(words.split()).split("{}")
    if len(pieces) != len(quantities) + 1 or not quantities:
        raise SuiteError(f"{words!r} needs one {{}} for each quantity, and at least one.")
    pattern = re.compile(FIGURE_IN_TEXT.join(map(re.escape, pieces)))
    found = [
        (passage, match)
        for passage in document.paragraphs()
        for match in pattern.finditer(passage.text)
    ]
    if len(found) != 1:
        lines = ", ".join(str(passage.line + 1) for passage, _ in found)
        raise SuiteError(
            f"{document.name} has {words!r} {len(found)} times"
            + (f" (lines {lines}). Quote more of it." if found else ". Quote it without markup.")
        )
    return list(_sentence_figures(*found[0], quantities))


def _sentence_figures(
    passage: Passage, match: re.Match[str], quantities: Sequence[Quantity]
) -> Iterator[Printed]:
    for group, quantity in enumerate(quantities, start=1):
        read = figure_at(passage.text, match.start(group))
        if read is None or read[0].numeral.text != match[group].removesuffix("%"):
            raise SuiteError(f"{passage.place}: {match[group]!r} is not one number.")
        figure = read[0]
        line = passage.document.line_at(passage.locate(figure.numeral)[0])
        place = passage.document.place(line)
        yield Printed(passage, figure, quantity, "", match[0], figure.unit, place)
