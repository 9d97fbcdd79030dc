"""The code behind a table: its file, and the project's files that it imports at any depth."""

import ast
import importlib.util
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from claimbench.suite.experiment import Experiment
from claimbench.suite.suite import Suite
from claimbench.support.environment import installed_beside, is_library
from claimbench.support.fingerprint import digest


@dataclass(frozen=True)
class Import:
    parts: tuple[str, ...]
    level: int = 0


@dataclass(frozen=True)
class Module:
    fingerprint: str
    """Ignores comments and layout, and is the same under every version of Python."""
    imports: frozenset[Import]
    strings: frozenset[str]


class ProjectCode:
    """The source of the project that ``suite_file`` is in, as it is when first looked at.

    For an installed suite, the project is the distribution that holds it. So a table has the same
    fingerprint in a checkout as in a wheel built from it.
    """

    def __init__(self, suite_file: Path) -> None:
        self._installed_packages = installed_beside(suite_file)
        self._modules: dict[Path, Module] = {}
        self._imported: dict[Path, set[Path]] = {}
        self._roots: dict[str, list[Path]] = {}

    def tables(self, suite: Suite) -> dict[str, str | None]:
        """The fingerprint of each table's code, by the table's id."""
        return {id: self._fingerprint(table) for id, table in suite.experiments.items()}

    def _fingerprint(self, experiment: Experiment) -> str | None:
        """A hash of the table's code. None if that is not on disk, as in a notebook."""
        files = files_of(experiment)
        if not all(path.is_file() for path in files):
            return None
        reached = self.imported_by(files)
        return digest(sorted((path.name, self.module(path).fingerprint) for path in reached))

    def module(self, path: Path) -> Module:
        if path not in self._modules:
            self._modules[path] = _parse(path.read_bytes())
        return self._modules[path]

    def imported_by(self, files: Iterable[Path]) -> set[Path]:
        """These files and every project file that they import, inside functions too."""
        found = {path for path in files if path.is_file()}
        queue = list(found)
        while queue:
            new = self._imported_directly(queue.pop()) - found
            found |= new
            queue += new
        return found

    def _imported_directly(self, importer: Path) -> set[Path]:
        if importer not in self._imported:
            self._imported[importer] = {
                path
                for statement in self.module(importer).imports
                for path in self._candidates(statement, importer.parent)
                if path.is_file()
            }
        return self._imported[importer]

    def _candidates(self, statement: Import, folder: Path) -> Iterator[Path]:
        """The files that an import made from ``folder`` may execute."""
        if statement.level:
            roots = [folder, *folder.parents][statement.level - 1 : statement.level]
            yield from (root / "__init__.py" for root in roots)
        else:
            roots = self._roots_of(statement.parts[0])
            if not (folder / "__init__.py").exists():  # a script imports its neighbours
                roots = [*roots, folder]
        for place in roots:
            for part in statement.parts:
                place = place / part
                yield from (place / "__init__.py", place.with_name(f"{part}.py"))

    def _roots_of(self, package: str) -> list[Path]:
        """The folders that hold this top-level package, if it is the project's."""
        if package not in self._roots:
            self._roots[package] = [
                place.parent
                for place in _places_of(package)
                if package in self._installed_packages or not is_library(place / "__init__.py")
            ]
        return self._roots[package]


def files_of(experiment: Experiment) -> set[Path]:
    """Where an experiment is declared, and where its function and its data set's are written."""
    functions = [experiment.function]
    if experiment.dataset:
        functions.append(experiment.dataset.function)
    written = filter(inspect.isfunction, map(inspect.unwrap, functions))
    return {experiment.declared_in, *(Path(f.__code__.co_filename).resolve() for f in written)}


def _places_of(package: str) -> list[Path]:
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    places = spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else [])
    return [Path(place).resolve() for place in places]


@lru_cache(maxsize=1024)
def _parse(source: bytes) -> Module:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # running it will report that better
        return Module(digest(source), frozenset(), frozenset())
    imports: set[Import] = set()
    strings: set[str] = set()
    outline: list[object] = []
    for node in ast.walk(tree):
        outline += [type(node).__name__, *_fields(node)]
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.add(node.value)
        elif isinstance(node, ast.Import):
            imports |= {Import(tuple(alias.name.split("."))) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            imports |= {Import((*package, alias.name), node.level) for alias in node.names}
    return Module(digest(repr(outline)), frozenset(imports), frozenset(strings))


def _fields(node: ast.AST) -> Iterator[tuple[str, object]]:
    """A node's own values, with a mark for each child.

    Empty fields are left out, because each version of Python adds some.
    """
    for name, value in ast.iter_fields(node):
        for item in value if isinstance(value, list) else [value]:
            if item is not None or isinstance(value, list):
                yield name, () if isinstance(item, ast.AST) else item
