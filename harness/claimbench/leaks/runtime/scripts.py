"""Scripts and notebooks as syntax trees."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from claimbench.errors import ClaimbenchError

TIMING_MAGIC = re.compile(r"^(\s*)%%?(time|timeit|capture)\b *")
OTHER_MAGIC = re.compile(r"^(\s*)([%!?].*|[\w.]+\?+|\w+ *= *[%!].*)$")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str]


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


@dataclass(frozen=True)
class Script:
    path: Path
    source: str | bytes
    cells: tuple[tuple[int, int], ...] = ()
    """For a notebook: each code cell's number, and its first line in ``source``."""

    @classmethod
    def read(cls, path: Path) -> "Script":
        if not path.is_file():
            raise ClaimbenchError(f"There is no file {path}.")
        if path.suffix.lower() != ".ipynb":
            return cls(path, path.read_bytes())
        try:
            text = path.read_text(encoding="utf-8-sig")
            notebook = msgspec.json.decode(text, type=_Notebook)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise ClaimbenchError(f"{path} is not a Jupyter notebook: {error}.") from error
        lines: list[str] = []
        cells = []
        for number, cell in enumerate(notebook.cells, start=1):
            if cell.cell_type == "code":
                cells.append((number, len(lines) + 1))
                lines += _plain_python("".join(cell.source))
        return cls(path, "\n".join(lines), tuple(cells))

    def parse(self) -> ast.Module:
        return ast.parse(self.source, str(self.path))

    def place(self, line: int) -> tuple[int | None, int]:
        """The cell, if this is a notebook, and the line within it."""
        for number, first in reversed(self.cells):
            if first <= line:
                return number, line - first + 1
        return None, line


@dataclass(frozen=True)
class Job:
    script: Script
    arguments: list[str]
    test: list[str]
    cwd: Path


def _plain_python(cell: str) -> list[str]:
    """A cell's lines without IPython's magics and shell commands."""
    lines = cell.splitlines()
    try:
        ast.parse(cell)
    except SyntaxError:
        if lines[0].startswith("%%"):
            return ["", *_plain_python("\n".join(lines[1:]))] if TIMING_MAGIC.match(cell) else []
        return [OTHER_MAGIC.sub(r"\1pass", TIMING_MAGIC.sub(r"\1", line)) for line in lines]
    return lines
