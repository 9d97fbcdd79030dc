"""A Markdown file as its readers see it, with the way back to its source."""

import bisect
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from claimbench.errors import SuiteError
from claimbench.suite.writeup.figures import Numeral

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LINE_END = re.compile(r"\r\n?|\n")
HTML_HEADING = re.compile(r"<h([1-6])\b[^>]*>(.*?)</h\1>", re.IGNORECASE | re.DOTALL)
MATHS = re.compile(r"\$([^$]+)\$")
MATHS_STYLING = re.compile(r"\\(?:(?:text|math)(?:bf|it|rm)?|underline|bf)\b|\\[,; ]|[{}]|_(?=\{)")
MARKER = "7" * 17


@dataclass(frozen=True)
class Heading:
    """A heading, and the index of its line."""

    text: str
    level: int
    line: int


class Document:
    """A Markdown file, read once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = os.path.relpath(path)
        try:
            self.content = path.read_bytes()
        except OSError as error:
            raise SuiteError(f"{self.name} cannot be read: {error.strerror}.") from None
        # Bytes that are not UTF-8 are kept, so that an update can write them back.
        self.source = self.content.decode("utf-8", "surrogateescape")
        self._references: dict[str, Any] = {}
        self.tokens: list[Token] = MARKDOWN.parse(
            self.source.removeprefix("\N{BYTE ORDER MARK}"), self._references
        )
        ends = (match.end() for match in LINE_END.finditer(self.source))
        self.line_starts = [0, *ends, len(self.source)]

    def line_at(self, position: int) -> int:
        """The index of the line that holds this position of `source`."""
        return bisect.bisect_right(self.line_starts, position) - 1

    def place(self, line: int) -> str:
        """The file and the line with this index, for messages."""
        return f"{self.name}, line {line + 1}"

    def visible_text(self, source: str) -> str:
        """What a reader sees of some inline Markdown or HTML."""
        one_line = re.sub(r"[\r\n][\s>]*", " ", source).replace(r"\|", "|")
        reader = _TextReader()
        reader.feed(MARKDOWN.renderInline(one_line, self._references))
        reader.close()
        text = MATHS.sub(_plain_maths, "".join(reader.pieces))
        return re.sub(r"[ \t]+", " ", text).strip()

    @cached_property
    def headings(self) -> list[Heading]:
        """The Markdown and HTML headings, in order."""
        found = []
        for index, token in enumerate(self.tokens):
            if token.type == "heading_open" and token.map:
                text = self.visible_text(self.tokens[index + 1].content)
                found.append(Heading(text, int(token.tag[1]), token.map[0]))
            elif token.type == "html_block" and token.map:
                for match in HTML_HEADING.finditer(token.content):
                    line = token.map[0] + token.content.count("\n", 0, match.start())
                    found.append(Heading(self.visible_text(match[2]), int(match[1]), line))
        return found

    def section(self, under: str | Sequence[str] | None) -> range:
        """The lines under a heading, or under the last of several nested ones."""
        lines = range(len(self.line_starts))
        for wanted in [under] if isinstance(under, str) else under or []:
            inside = [heading for heading in self.headings if heading.line in lines]
            matches = [heading for heading in inside if heading.text == wanted.strip("# ")] or [
                heading for heading in inside if _words(heading.text) == _words(wanted)
            ]
            if not matches:
                known = "; ".join(heading.text for heading in inside) or "none"
                raise SuiteError(f"{self.name} has no heading {wanted!r}. Its headings: {known}.")
            first = matches[0]
            later = (h.line for h in inside if h.line > first.line and h.level <= first.level)
            lines = range(first.line, next(later, lines.stop))
        return lines

    def paragraphs(self) -> Iterator["Passage"]:
        """Running text: paragraphs, list items, headings, table rows and blocks of HTML."""
        for token in self.tokens:
            is_text = token.type in ("paragraph_open", "heading_open", "tr_open", "html_block")
            if is_text and token.map:
                first, after = token.map
                yield Passage(self, self.line_starts[first], self.line_starts[after], first)


@dataclass(frozen=True, eq=False)
class Passage:
    """A stretch of a document's source, such as a table cell."""

    document: Document
    start: int
    end: int
    line: int

    @property
    def source(self) -> str:
        """Its characters in the file."""
        return self.document.source[self.start : self.end]

    @cached_property
    def text(self) -> str:
        """What a reader sees."""
        return self.document.visible_text(self.source)

    @property
    def place(self) -> str:
        """Its file and first line, for messages."""
        return self.document.place(self.line)

    def locate(self, numeral: Numeral) -> tuple[int, int]:
        """Where a numeral of `text` stands in the document's source.

        The same digits may also be in a link or an attribute. The right ones are those that change
        what the reader sees in that very place.
        """
        spellings = (c if c.isdigit() else rf"(?:\\?{re.escape(c)}|&#?\w+;)" for c in numeral.text)
        wanted = self.text[: numeral.start] + MARKER + self.text[numeral.end :]
        for match in re.finditer(f"(?=({''.join(spellings)}))", self.source):
            start, end = match.span(1)
            marked = self.source[:start] + MARKER + self.source[end:]
            if self.document.visible_text(marked) == wanted:
                return self.start + start, self.start + end
        raise SuiteError(f"{self.place}: markup divides {numeral.text}. Write it in one piece.")


class _TextReader(HTMLParser):
    """Collects text. Struck-out text is left out, and a superscript starts with ``^``."""

    STRUCK = ("s", "del", "strike")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._struck = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._struck |= tag in self.STRUCK
        self.pieces.append({"br": " ", "p": " ", "td": " ", "sup": "^"}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._struck &= tag not in self.STRUCK

    def handle_data(self, data: str) -> None:
        if not self._struck:
            self.pieces.append(data)


def _plain_maths(match: re.Match[str]) -> str:
    return MATHS_STYLING.sub("", match[1]).replace(r"\pm", "±")


def _words(heading: str) -> list[str]:
    """A heading's words, without its number, emoji and punctuation."""
    return re.findall(r"\w+", re.sub(r":\w+:|^[\d.]+\s", "", heading).casefold())
