"""A leaky script and its clean twin, written once.

A pair is one Python file. Its docstring starts with the kind of leak, it sets ``LEAKY = True``,
and the twins differ only in its ``if LEAKY:`` and ``if not LEAKY:`` statements, each with or
without an ``else``. A top-level ``prepare()`` may write the files they read; it sees the file's
imports and nothing else of it.
"""

import ast
import contextlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

KINDS = ("preprocessing", "overlap", "selection")
MARKER = "LEAKY"
BRANCH = re.compile(rf"(?P<indent> *)if (?P<negated>not )?{MARKER}:\s*(#.*)?")
INDENT = " " * 4


@dataclass(frozen=True)
class Pair:
    """A pair's file: its stem, the two parts of its docstring, and its text."""

    name: str
    kind: str
    summary: str
    source: str

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read the pair in the file at ``path``."""
        source = path.read_text(encoding="utf-8")
        kind, _, summary = (ast.get_docstring(ast.parse(source)) or "").partition(":")
        if kind not in KINDS:
            raise ValueError(f"The docstring of {path} must start with one of {', '.join(KINDS)}.")
        return cls(path.stem, kind, summary.strip(), source)

    def script(self, leaky: bool) -> str:
        """One twin, as a plain script that shows no sign of the other."""
        scaffolding = {node: "" for node in ast.parse(self.source).body if _is_scaffolding(node)}
        lines = _replace(self.source, scaffolding).splitlines()
        text = "\n".join(_take_branches(lines, leaky))
        if re.search(rf"\b{MARKER}\b", text):
            raise ValueError(f"{self.name} may use {MARKER} only as the whole test of an `if`.")
        return _tidy_blank_lines(_drop_unused_imports(text))

    def prepare(self, folder: Path) -> None:
        """Write the files that both twins read into ``folder``."""
        body = [node for node in ast.parse(self.source).body if _is_for_prepare(node)]
        folder.mkdir(parents=True, exist_ok=True)
        if any(isinstance(node, ast.FunctionDef) for node in body):
            names: dict[str, Any] = {}
            exec(compile(ast.Module(body, type_ignores=[]), self.name, "exec"), names)
            with contextlib.chdir(folder):
                names["prepare"]()

    def write(self, leaky: bool, folder: Path) -> Path:
        """Put one twin and its files in ``folder``, and return the script's path."""
        self.prepare(folder)
        path = folder / "train.py"
        path.write_text(self.script(leaky), encoding="utf-8")
        return path


def read_pairs(folder: Path) -> list[Pair]:
    """The pairs in ``folder``, by name."""
    return [Pair.read(path) for path in sorted(folder.glob("[!_]*.py"))]


def _is_scaffolding(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())) | ast.FunctionDef(name="prepare"):
            return True
        case ast.Assign(targets=[ast.Name(name)]):
            return name == MARKER
    return False


def _is_for_prepare(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name == "prepare"
    return isinstance(node, ast.Import | ast.ImportFrom)


def _replace(source: str, replacements: dict[ast.stmt, str]) -> str:
    """Swap top-level statements, given in order, for new text. Empty text removes their lines."""
    lines = source.splitlines()
    for node, text in reversed(replacements.items()):
        lines[node.lineno - 1 : node.end_lineno] = text.splitlines()
    return "\n".join(lines)


def _take_branches(lines: list[str], leaky: bool) -> list[str]:
    for start, line in enumerate(lines):
        if branch := BRANCH.fullmatch(line):
            indent = branch["indent"]
            then, rest = _split_block(lines[start + 1 :], indent)
            otherwise: list[str] = []
            if rest and rest[0].startswith(f"{indent}else:"):
                otherwise, rest = _split_block(rest[1:], indent)
            taken = then if leaky != bool(branch["negated"]) else otherwise
            return lines[:start] + _take_branches(taken + rest, leaky)
    return lines


def _split_block(lines: list[str], indent: str) -> tuple[list[str], list[str]]:
    """The leading lines that lie deeper than ``indent``, moved one level out, and the rest."""
    end = 0
    for number, line in enumerate(lines, 1):
        if line.startswith(indent + INDENT):
            end = number
        elif line.strip():
            break
    return [line.removeprefix(INDENT) for line in lines[:end]], lines[end:]


def _drop_unused_imports(source: str) -> str:
    """What only the other twin or ``prepare`` imports would give it away."""
    tree = ast.parse(source)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    shortened: dict[ast.stmt, str] = {}
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            kept = [each for each in node.names if (each.asname or each.name).split(".")[0] in used]
            if kept != node.names:
                node.names = kept
                shortened[node] = ast.unparse(node) if kept else ""
    return _replace(source, shortened)


def _tidy_blank_lines(source: str) -> str:
    """Close the gaps that removals left: two blank lines round a definition, otherwise one."""
    text, *chunks = re.split(r"\n{3,}", source.strip())
    for chunk in chunks:
        last_statement = re.findall(r"(?m)^\w.*", text)[-1:]
        wide = any(line.startswith(("def ", "class ", "@")) for line in [*last_statement, chunk])
        text += ("\n\n\n" if wide and not chunk.startswith(" ") else "\n\n") + chunk
    return text + "\n"
