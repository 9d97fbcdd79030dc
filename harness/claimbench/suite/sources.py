"""The project source that a function depends on, found by following its imports."""

import ast
import contextlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from claimbench.support.environment import is_library
from claimbench.support.fingerprint import digest


@dataclass(frozen=True)
class Import:
    parts: tuple[str, ...]
    level: int = 0


def stamp(path: Path) -> str | None:
    """Changes whenever the file does. None if there is no such file."""
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            status = path.stat()
            return f"{status.st_size}@{status.st_mtime_ns}"
    return None


def calling_file() -> Path:
    """The file whose code called the caller."""
    return Path(sys._getframe(2).f_code.co_filename).resolve()


def calling_place() -> str:
    """The same, with its line, for messages."""
    frame = sys._getframe(2)
    return f"{Path(frame.f_code.co_filename).name}, line {frame.f_lineno}"


def code_hash(function: Callable[..., object], declared_in: Path) -> str | None:
    """Hash a function's files, all that they import from the project, and its bound constants.

    None if the source is not on disk, as in a notebook: such work is never cached.
    """
    function = inspect.unwrap(function)
    files = {declared_in}
    if inspect.isfunction(function):
        files.add(Path(function.__code__.co_filename).resolve())
    if not all(map(stamp, files)):
        return None
    sources = sorted((path.name, _parse(path, stamp(path))[0]) for path in imported_by(files))
    return digest(sources, _constants(function))


def imported_by(files: Iterable[Path]) -> set[Path]:
    """These files and every project file they import, at any depth, inside functions too."""
    found = {path for path in files if stamp(path)}
    queue = list(found)
    while queue:
        importer = queue.pop()
        for statement in _parse(importer, stamp(importer))[1]:
            new = _resolved(statement, importer.parent) - found
            found |= new
            queue += new
    return found


@cache
def _resolved(statement: Import, folder: Path) -> frozenset[Path]:
    return frozenset(resolve(statement, folder))


def forget_imports() -> None:
    """Look again for what each import names, as files may have come or gone."""
    _resolved.cache_clear()


def resolve(statement: Import, folder: Path) -> Iterator[Path]:
    """The project files that one import, made from ``folder``, executes."""
    if statement.level:
        roots = [[folder, *folder.parents][statement.level - 1]]
        yield from filter(stamp, [roots[0] / "__init__.py"])
    else:
        roots = [*_roots_of(statement.parts[0]), folder]  # a script imports its neighbours
    for place in roots:
        for part in statement.parts:
            place = place / part
            if is_library(place):
                break
            yield from filter(stamp, [place / "__init__.py", place.with_name(f"{part}.py")])


def _roots_of(package: str) -> list[Path]:
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    places = spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else [])
    return [Path(place).parent.resolve() for place in places]


@cache
def _parse(path: Path, version: str | None) -> tuple[str, set[Import]]:
    """A hash that ignores comments and layout, and the file's imports."""
    source = path.read_bytes()
    try:
        tree = ast.parse(source)
    except SyntaxError:  # running it will report that better
        return digest(source), set()
    imports: set[Import] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {Import(tuple(alias.name.split("."))) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = node.module.split(".") if node.module else []
            imports |= {Import((*module, alias.name), node.level) for alias in node.names}
    return digest(ast.dump(tree)), imports


def _constants(function: Callable[..., object]) -> list[object]:
    """Scalars from outside the source, such as a rate read from the command line."""
    defaults = [parameter.default for parameter in inspect.signature(function).parameters.values()]
    bound: dict[str, object] = {}
    if inspect.isfunction(function):
        with contextlib.suppress(ValueError):  # a closure variable that is not yet assigned
            variables = inspect.getclosurevars(function)
            bound = {**variables.globals, **variables.nonlocals}
    values = [*defaults, *(bound[name] for name in sorted(bound))]
    return [value for value in values if isinstance(value, str | int | float)]
