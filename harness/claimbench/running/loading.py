"""Find suites by name or path, and load them from the source as it is now."""

import importlib.util
import sys
import traceback
import types
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from claimbench.errors import SuiteError
from claimbench.running.modules import make_way_for, noting_imports, unload_neighbours
from claimbench.suite.suite import Suite
from claimbench.support.environment import is_library
from claimbench.support.fingerprint import digest

Target = str | Path | Suite


def load_suites(targets: Sequence[Target]) -> list[Suite]:
    """Load registered suites and ``.py`` files. No targets means the installed studies."""
    targets = targets or sorted(entry_points(group="claimbench.default_suites").names)
    unload_neighbours()
    suites = [suite for target in dict.fromkeys(targets) for suite in _load(target)]
    names = [suite.name for suite in suites]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise SuiteError(f"Two suites are called {min(repeated)!r}. Rename one.")
    return suites


def load_entry_point(entry: EntryPoint) -> object:
    try:
        return entry.load()
    except ModuleNotFoundError as error:
        message = f"{entry.name} needs {error.name}, which is not installed."
        if entry.extras and entry.dist:
            extras = ",".join(entry.extras)
            message += f' Run this in a clone of {entry.dist.name}: pip install ".[{extras}]"'
        raise SuiteError(message) from error


def describe_failure(error: BaseException) -> str:
    """An exception in one line, with the deepest place in the user's own code."""
    own = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename[0] != "<" and not is_library(Path(frame.filename).resolve())
    ]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


def _load(target: Target) -> list[Suite]:
    if isinstance(target, Suite):
        return [target]
    if str(target).endswith(".py"):
        module = _execute(Path(target))
        found = list(dict.fromkeys(v for v in vars(module).values() if isinstance(v, Suite)))
    else:
        entry = _registered(str(target))
        with noting_imports():
            found = [suite for suite in [load_entry_point(entry)] if isinstance(suite, Suite)]
        module = sys.modules[entry.module]
    if not found:
        raise SuiteError(f'{target} defines no suite. Add: suite = Suite("name")')
    for suite in found:
        suite.target, suite.file = str(target), Path(str(module.__file__)).resolve()
    return found


def _registered(name: str) -> EntryPoint:
    registered = entry_points(group="claimbench.suites")
    if name not in registered.names:
        names = ", ".join(sorted(registered.names))
        raise SuiteError(f"There is no suite {name!r}. Give a .py file or one of: {names}.")
    return registered[name]


def _execute(path: Path) -> types.ModuleType:
    """Run a suite file as Python runs a script, with its neighbours importable."""
    if not path.is_file():
        raise SuiteError(f"There is no file {path}.")
    path = path.resolve()
    sys.path[:] = [str(path.parent), *(entry for entry in sys.path if entry != str(path.parent))]
    importlib.invalidate_caches()
    make_way_for(path)
    module = types.ModuleType(f"claimbench_suite_{digest(path)}")
    module.__file__ = str(path)
    with noting_imports():
        sys.modules[module.__name__] = module
        try:
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise SuiteError(f"{path.name} failed to load: {describe_failure(error)}") from error
    return module
