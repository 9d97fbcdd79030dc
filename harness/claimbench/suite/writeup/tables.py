"""Find the pipe tables and HTML tables of a document."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser

from markdown_it.token import Token

from claimbench.errors import SuiteError
from claimbench.suite.writeup.document import MARKDOWN, Document, Passage

MOST_SPANNED = 1000


@dataclass(frozen=True)
class PrintedTable:
    """A table whose rows all have a cell for each column. A merged cell fills all its places."""

    header_rows: list[list[Passage]]
    rows: list[list[Passage]]

    @property
    def line(self) -> int:
        """The index of its first line."""
        return self.header_rows[0][0].line

    @property
    def place(self) -> str:
        """Its file and first line, for messages."""
        return self.header_rows[0][0].place

    @property
    def headers(self) -> list[str]:
        """The name of each column. Stacked headers are joined by a space."""
        columns = zip(*self.header_rows, strict=True)
        return [" ".join(cell.text for cell in dict.fromkeys(cells)).strip() for cells in columns]

    def transposed(self) -> "PrintedTable":
        """The table with its first column as the header."""
        first, *rest = map(list, zip(*self.header_rows, *self.rows, strict=True))
        return PrintedTable([first], rest)


def find_table(document: Document, under: str | Sequence[str] | None, nth: int) -> PrintedTable:
    """The ``nth`` table, counting from 1, in the section ``under`` a heading."""
    lines = document.section(under)
    tables = tables_in(document, lines)
    if not 1 <= nth <= len(tables):
        where = f"The section at {document.place(lines.start)}" if under else document.name
        count = f"{len(tables)} table(s), so there is no number {nth}" if tables else "no table"
        raise SuiteError(f"{where} has {count}.")
    return tables[nth - 1]


def tables_in(document: Document, lines: range) -> list[PrintedTable]:
    """The tables that start on these lines, in order.

    A table in a code block counts only where there is no other: then it is pasted output, and not
    an example of the syntax.
    """
    rendered = [*_pipe_tables(document, document.tokens), *_html_tables(document)]
    found = [table for table in rendered if table.line in lines]
    if not found:
        found = [table for table in _pasted_tables(document) if table.line in lines]
    return sorted(found, key=lambda table: table.header_rows[0][0].start)


def _pasted_tables(document: Document) -> Iterator[PrintedTable]:
    for token in document.tokens:
        if token.type in ("fence", "code_block") and token.map:
            first_line = token.map[0] + 1 if token.type == "fence" else token.map[0]
            yield from _pipe_tables(document, MARKDOWN.parse(token.content), first_line)


def _pipe_tables(
    document: Document, tokens: Sequence[Token], first_line: int = 0
) -> Iterator[PrintedTable]:
    rows: list[list[Passage]] = []
    line = position = 0
    inside = False
    for token in tokens:
        if token.type == "table_open":
            rows, inside = [], True
        elif token.type == "tr_open" and token.map:
            line = first_line + token.map[0]
            position = document.line_starts[line]
            rows.append([])
        elif token.type == "inline" and inside:
            # The parser gives a cell's source but not its column, and has unescaped its pipes.
            source = token.content.replace("|", r"\|")
            start = document.source.find(source, position, document.line_starts[line + 1])
            if start < 0:
                raise SuiteError(f"{document.place(line)} holds a character that is not text.")
            position = start + len(source)
            rows[-1].append(Passage(document, start, position, line))
        elif token.type == "table_close":
            inside = False
            yield PrintedTable(rows[:1], rows[1:])


def _html_tables(document: Document) -> list[PrintedTable]:
    """Blank lines cut an HTML table into several blocks, so all of them go through one parser."""
    is_html = [False] * len(document.line_starts)
    for token in document.tokens:
        if token.map and token.type in ("html_block", "inline"):
            has_tags = token.type == "html_block" or any(
                child.type == "html_inline" for child in token.children or ()
            )
            for line in range(*token.map):
                is_html[line] |= has_tags
    lines = (document.source[start:end] for start, end in itertools.pairwise(document.line_starts))
    masked = "".join(text if is_html[n] else " " * len(text) for n, text in enumerate(lines))
    reader = _TableReader(document)
    reader.feed(masked.replace("\n", " "))  # on one line, the parser's column is the position
    reader.close()
    return reader.tables


@dataclass
class _OpenTable:
    """An HTML table whose end has not been reached."""

    cells: dict[tuple[int, int], Passage] = field(default_factory=dict)
    is_header: list[bool] = field(default_factory=list)
    in_head: bool = False
    in_row: bool = False
    open_cell: tuple[int, int, int] | None = None
    """Where its content starts, and the rows and columns that it spans."""


class _TableReader(HTMLParser):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.tables: list[PrintedTable] = []
        self._document = document
        self._open: list[_OpenTable] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self._open.append(_OpenTable())
        if not self._open or tag not in ("thead", "tbody", "tfoot", "tr", "td", "th"):
            return
        table = self._open[-1]
        self._close_cell(table)  # end tags are optional
        if tag in ("thead", "tbody", "tfoot"):
            table.in_head = tag == "thead"
        elif tag == "tr" or not table.in_row:
            table.is_header.append(True)
            table.in_row = True
        if tag in ("td", "th"):
            table.is_header[-1] &= tag == "th" or table.in_head
            start = self.getpos()[1] + len(self.get_starttag_text() or "")
            spans = dict(attrs)
            table.open_cell = start, _span(spans.get("rowspan")), _span(spans.get("colspan"))

    def handle_endtag(self, tag: str) -> None:
        if not self._open or tag not in ("table", "thead", "tr", "td", "th"):
            return
        table = self._open[-1]
        self._close_cell(table)
        table.in_head &= tag != "thead"
        table.in_row &= tag in ("td", "th")
        if tag == "table" and self._open.pop().cells:
            self.tables.append(self._finish(table))

    def _close_cell(self, table: _OpenTable) -> None:
        if table.open_cell is None:
            return
        start, rows, columns = table.open_cell
        table.open_cell = None
        line = self._document.line_at(start)
        cell = Passage(self._document, start, self.getpos()[1], line)
        row, column = len(table.is_header) - 1, 0
        while (row, column) in table.cells:
            column += 1
        for down in range(rows):
            for across in range(columns):
                table.cells[row + down, column + across] = cell

    def _finish(self, table: _OpenTable) -> PrintedTable:
        width = 1 + max(column for _, column in table.cells)
        rows, is_header = [], []
        for row, heads in enumerate(table.is_header):
            if first := table.cells.get((row, 0)):
                missing = Passage(self._document, first.start, first.start, first.line)
                rows.append([table.cells.get((row, column), missing) for column in range(width)])
                is_header.append(heads)
        depth = is_header.index(False) if False in is_header else 1
        # A header cell that spans rows makes headers of them all, whatever their tags.
        depth = max(depth, sum(row[0] is rows[0][0] for row in rows))
        return PrintedTable(rows[:depth], rows[depth:])


def _span(attribute: str | None) -> int:
    return min(max(int(attribute), 1), MOST_SPANNED) if attribute and attribute.isdecimal() else 1
