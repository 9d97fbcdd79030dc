"""Scripts and notebooks as syntax trees."""

import ast
import textwrap
from dataclasses import dataclass
from pathlib import Path

import msgspec

from claimbench.errors import ClaimbenchError

MAGICS_THAT_RUN_CODE = {"time", "timeit", "capture", "prun"}


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str]


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


@dataclass(frozen=True)
class CodeCell:
    """A notebook's cell. Lines are counted through all the code cells, as if they were one file."""

    number: int
    first_line: int
    text: str


@dataclass(frozen=True)
class Script:
    """A Python file, or the code cells of a notebook."""

    path: Path
    source: bytes
    cells: tuple[CodeCell, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Script":
        if not path.is_file():
            raise ClaimbenchError(f"There is no file {path}.")
        if path.suffix.lower() != ".ipynb":
            return cls(path, path.read_bytes())
        try:
            notebook = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_Notebook)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise ClaimbenchError(f"{path} is not a Jupyter notebook: {error}.") from error
        cells, first_line = [], 1
        for number, cell in enumerate(notebook.cells, start=1):
            if cell.cell_type == "code":
                cells.append(CodeCell(number, first_line, "".join(cell.source)))
                first_line += cells[-1].text.count("\n") + 1
        return cls(path, "\n".join(cell.text for cell in cells).encode(), tuple(cells))

    def parse(self) -> ast.Module:
        if not self.cells:
            return ast.parse(self.source, str(self.path))
        body = []
        for cell in self.cells:
            tree = _parse_cell(cell.text, f"cell {cell.number}")
            body += ast.increment_lineno(tree, cell.first_line - 1).body
        body.sort(key=lambda node: getattr(node, "module", "") != "__future__")
        return ast.Module(body, type_ignores=[])

    def imports(self) -> set[str]:
        """The modules that it names, and the names that it takes from them."""
        try:
            nodes = list(ast.walk(self.parse()))
        except SyntaxError:  # running it reports this
            return set()
        names = set()
        for node in nodes:
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                prefix = f"{node.module}." if node.module else ""
                names |= {node.module or "", *(prefix + alias.name for alias in node.names)}
        return names - {""}

    def locate(self, line: int) -> tuple[int | None, int]:
        """The cell, if this is a notebook, and the line within it."""
        for cell in reversed(self.cells):
            if cell.first_line <= line:
                return cell.number, line - cell.first_line + 1
        return None, line


@dataclass(frozen=True)
class Job:
    """A script to check, and how to run it."""

    script: Script
    arguments: list[str]
    test_files: list[str]
    cwd: Path
    start_method: str
    """How `multiprocessing` starts each run."""
    restart: tuple[int, int] | None = None
    """An execution of a site, whose result is to be taken as a source."""


def _parse_cell(text: str, name: str) -> ast.Module:
    try:
        return ast.parse(text, name)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

    python = TransformerManager().transform_cell(text)  # type: ignore[no-untyped-call]
    tree = _WithoutMagics(name).visit(ast.parse(python, name))
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")  # which IPython drops
    return ast.increment_lineno(tree, blank_lines)  # type: ignore[no-any-return]


@dataclass
class _WithoutMagics(ast.NodeTransformer):
    """Keeps the code that a magic such as ``%time`` runs. Other magics and commands go."""

    name: str

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        return self._code_in(node.value) or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not ast.unparse(node.func).startswith("get_ipython()."):
            return self.generic_visit(node)
        match self._code_in(node):
            case [ast.Expr(value)]:  # as in `model = %time fit()`
                return value
        return ast.copy_location(ast.Constant(None), node)

    def _code_in(self, node: ast.expr) -> list[ast.stmt]:
        match node:
            case ast.Call(
                ast.Attribute(attr="run_line_magic" | "run_cell_magic" as method),
                [ast.Constant(magic), *_, ast.Constant(str(code))],
            ) if magic in MAGICS_THAT_RUN_CODE and not code.startswith("-"):
                offset = node.lineno if method == "run_cell_magic" else node.lineno - 1
                tree = _parse_cell(textwrap.dedent(code), self.name)
                return ast.increment_lineno(tree, offset).body
        return []
