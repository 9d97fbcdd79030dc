"""Keep the project's modules in memory in step with their files.

A notebook or a test run outlives many edits, and Python never reads a module twice. So a suite
file's helpers are unloaded before it is loaded again, and old code is never stored under the
fingerprint of new code.
"""

import contextlib
import importlib.util
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

import psutil

from claimbench.running.code import ProjectCode
from claimbench.running.dependencies import Dependencies, changed_after
from claimbench.suite.suite import Suite
from claimbench.support.environment import installation_records, is_library

_read_after: dict[Path, float] = {}
"""For each file that was imported while a suite loaded, when that load began."""
_modules_before: dict[Path, set[str]] = {}
"""For the folder of each suite file, the modules that were there before its first load."""


@contextlib.contextmanager
def noting_imports() -> Iterator[None]:
    """Remember when the project's modules that are imported in this block were read."""
    started, before = time.time(), dict(sys.modules)
    try:
        yield
    finally:
        for name, path in _project_modules().items():
            if before.get(name) is not sys.modules[name]:
                _read_after[path] = started


def unload_neighbours() -> None:
    """Unload what earlier suite files imported from beside them: it may hold old settings."""
    _unload_neighbours(lambda package: True)
    _modules_before.clear()


def make_way_for(suite_file: Path) -> None:
    """Unload other suites' helpers that share a name with this one's, and edited modules."""
    folder = suite_file.parent
    if folder not in _modules_before:
        _unload_neighbours(
            lambda name: (folder / name).is_dir() or (folder / f"{name}.py").exists()
        )
    modules = _project_modules()
    edited = {path for path in modules.values() if changed_after(_read_time(path), [path])}
    if edited:
        # An unedited module may hold names that it imported from an edited one.
        outdated = edited | ProjectCode(suite_file).imported_by([suite_file])
        _unload(name for name, path in modules.items() if path in outdated)
    _modules_before.setdefault(folder, set(sys.modules))


def outdated_in_memory(suite: Suite, dependencies: Dependencies) -> str | None:
    """Why the code and settings that this process holds may not be those on disk."""
    if not suite.file.is_file():
        return "The suite has no source file."
    in_memory = (path for path in _project_modules().values() if str(path) in dependencies.stamps)
    read_times = {path: _read_time(path) for path in in_memory}
    read_times[suite.file] = _read_after.get(suite.file, suite.declared_at)
    edited = [changed_after(moment, [path]) for path, moment in read_times.items()]
    # A module may have read an input when it was imported.
    first_import = min(
        moment for path, moment in read_times.items() if path in dependencies.imported
    )
    edited.append(changed_after(first_import, dependencies.input_files()))
    if path := next(filter(None, edited), None):
        return f"{path} changed after this process loaded the suite's code."
    if changed_after(_process_start(), installation_records()):
        return "A package was installed after this process started."
    return None


def _read_time(path: Path) -> float:
    """The earliest moment at which a module in memory can have been read from this file."""
    return _read_after.get(path, _process_start())


@cache
def _process_start() -> float:
    created = float(psutil.Process().create_time())
    if sys.platform == "linux":
        # Linux counts from its boot, which psutil knows to the second only, in ticks rounded down.
        boot = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
        created += boot - float(psutil.boot_time()) + 1 / os.sysconf("SC_CLK_TCK")
    return created


def _project_modules() -> dict[str, Path]:
    # Asking a lazy module for an attribute would make it import, so look in its dictionary.
    files = {
        name: getattr(module, "__dict__", {}).get("__file__")
        for name, module in list(sys.modules.items())
    }
    paths = {name: _project_path(file) for name, file in files.items() if isinstance(file, str)}
    return {name: path for name, path in paths.items() if path and name != "__main__"}


@cache
def _project_path(file: str) -> Path | None:
    if is_library(Path(file)) or not file.endswith(".py"):
        return None
    path = Path(file).resolve()
    return None if is_library(path) else path


def _unload_neighbours(is_in_the_way: Callable[[str], bool]) -> None:
    for folder, before in _modules_before.items():
        for name in set(sys.modules) - before:
            package = name.partition(".")[0]
            file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
            beside = f"{folder / package}.py", f"{folder / package}{os.sep}"
            if file.startswith(beside) and is_in_the_way(package):
                _unload([name])


def _unload(names: Iterable[str]) -> None:
    for name in names:
        module = sys.modules.pop(name)
        package, _, attribute = name.rpartition(".")
        if package in sys.modules:  # `from package import module` would still find it there
            vars(sys.modules[package]).pop(attribute, None)
        # Python trusts cached bytecode after a same-sized edit in the same second.
        with contextlib.suppress(OSError):
            Path(importlib.util.cache_from_source(str(module.__file__))).unlink()
