"""Find suites by name or path."""

import contextlib
import importlib.util
import os
import sys
import traceback
import types
from collections.abc import Callable, Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from claimbench.errors import SuiteError
from claimbench.suite.sources import forget_imports
from claimbench.suite.suite import Suite
from claimbench.support.environment import is_library
from claimbench.support.fingerprint import digest

Target = str | Path | Suite

DEFAULT_SUITES = ("bovw", "vit", "dct")

_modules_before: dict[Path, set[str]] = {}


def load_suites(targets: Sequence[Target]) -> list[Suite]:
    """Load registered suites and ``.py`` files. No targets means the built-in studies."""
    _forget_neighbours(lambda top: True)
    _modules_before.clear()
    forget_imports()
    suites = [
        suite for target in dict.fromkeys(targets or DEFAULT_SUITES) for suite in _load(target)
    ]
    names = [suite.name for suite in suites]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise SuiteError(f"Two suites are called {min(repeated)!r}. Rename one.")
    return suites


def load_entry_point(entry: EntryPoint) -> object:
    try:
        return entry.load()
    except ModuleNotFoundError as error:
        raise SuiteError(
            f"{entry.name} needs {error.name}, which is not installed. For the built-in studies, "
            'run this in a clone of claimbench: pip install ".[studies]"'
        ) from error


def describe_failure(error: BaseException) -> str:
    """An exception in one line, with the deepest place in the user's own code."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not is_library(Path(f.filename).resolve()) and f.filename[0] != "<"]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


def _load(target: Target) -> list[Suite]:
    if isinstance(target, Suite):
        return [target]
    registered = entry_points(group="claimbench.suites")
    if str(target).endswith(".py"):
        module = _execute(Path(target))
        found = list(dict.fromkeys(v for v in vars(module).values() if isinstance(v, Suite)))
    elif target in registered.names:
        entry = registered[str(target)]
        found = [suite for suite in [load_entry_point(entry)] if isinstance(suite, Suite)]
        module = sys.modules[entry.module]
    else:
        names = ", ".join(sorted(registered.names))
        raise SuiteError(f"There is no suite {str(target)!r}. Give a .py file or one of: {names}.")
    if not found:
        raise SuiteError(f'{target} defines no suite. Add: suite = Suite("name")')
    for suite in found:
        suite.target, suite.file = str(target), Path(str(module.__file__)).resolve()
    return found


def _execute(path: Path) -> types.ModuleType:
    """Run a suite file as Python runs a script, with its neighbours importable."""
    if not path.is_file():
        raise SuiteError(f"There is no file {path}.")
    path = path.resolve()
    folder = path.parent
    if folder not in _modules_before:
        _forget_neighbours(lambda top: (folder / top).is_dir() or (folder / f"{top}.py").is_file())
        _modules_before[folder] = set(sys.modules)
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    importlib.invalidate_caches()
    module = types.ModuleType(f"claimbench_suite_{digest(path)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise SuiteError(f"{path.name} failed to load: {describe_failure(error)}") from error
    return module


def _forget_neighbours(should: Callable[[str], bool]) -> None:
    """Unload helpers that earlier suite files imported: they may be edited, or share a name."""
    for folder, before in _modules_before.items():
        for name in set(sys.modules) - before:
            module, top = sys.modules[name], name.partition(".")[0]
            file = str(getattr(module, "__dict__", {}).get("__file__"))
            if file.startswith((f"{folder / top}.py", f"{folder / top}{os.sep}")) and should(top):
                del sys.modules[name]
                # Python trusts cached bytecode after a same-sized edit in the same second.
                with contextlib.suppress(OSError):
                    Path(importlib.util.cache_from_source(file)).unlink()
