"""The files that code turns out to use as it runs.

Imports show most dependencies, but not a settings file, a module imported by a computed name or a
script run as a command. Python's audit events show those.
"""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from claimbench.suite.sources import Import, imported_by, resolve, stamp
from claimbench.support.environment import is_library

SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/")

_listeners: list["Inputs"] = []


class Inputs:
    """Every input seen so far. It only grows, as code may read a file once and remember it."""

    def __init__(self, ignored_folder: Path) -> None:
        self.stamps: dict[str, str] = {}
        self._ignored_folder = ignored_folder
        self._written: set[Path] = set()
        self._events: list[tuple[str, tuple[Any, ...]]] = []

    def forget(self, files: set[Path]) -> None:
        for path in files:
            self.stamps.pop(str(path), None)

    def adopt(self, stamps: Mapping[str, str]) -> None:
        self.stamps = {**stamps, **self.stamps}

    @contextmanager
    def watching(self, code_only: bool = False) -> Iterator[None]:
        _install_hook()
        started = time.time_ns()
        _listeners.append(self)
        try:
            yield
        finally:
            _listeners.pop()
            self._record(started, code_only)

    def _record(self, started: int, code_only: bool) -> None:
        events, self._events = self._events, []
        opened = {(os.fsdecode(a[0]), a[2]) for event, a in events if event == "open"}
        written = {
            Path(name).resolve() for name, flags in opened if flags & (os.O_WRONLY | os.O_RDWR)
        }
        read = {_source_of(Path(name)).resolve() for name, _ in opened}
        for event, arguments in events:
            if event != "open":
                read |= _files_in_command(event, arguments)
        self.forget(written)
        self._written |= written
        for path in read - self._written:
            is_code = path.suffix == ".py"
            version = None if self._is_foreign(path) else stamp(path)
            # A data file that changed during the run is its output, written by a subprocess.
            if version and (is_code or (not code_only and path.stat().st_mtime_ns < started)):
                self.stamps.setdefault(str(path), version)

    def _is_foreign(self, path: Path) -> bool:
        return (
            is_library(path)
            or str(path).startswith(SYSTEM_FOLDERS)
            or path.is_relative_to(self._ignored_folder)
        )


@cache
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _listeners and (
            event in ("subprocess.Popen", "os.system")
            or (event == "open" and not isinstance(arguments[0], int))
        ):
            _listeners[-1]._events.append((event, arguments))

    sys.addaudithook(hook)


def _source_of(path: Path) -> Path:
    if path.parent.name == "__pycache__":
        return path.parent.with_name(f"{path.name.partition('.')[0]}.py")
    return path


def _files_in_command(event: str, arguments: tuple[Any, ...]) -> set[Path]:
    command, folder = (arguments[0], None) if event == "os.system" else arguments[1:3]
    parts = [os.fsdecode(part) for part in (command if isinstance(command, list) else [command])]
    # A shell's command line, or an option such as --config=a.yaml, holds several words.
    words = [word.strip("'\"") for part in parts for word in part.replace("=", " ").split()]
    base = Path(os.fsdecode(folder or ".")).resolve()
    files = {(base / word).resolve() for word in {*parts, *words} if stamp(base / word)}
    for option, module in pairwise(words):
        if option == "-m" and all(part.isidentifier() for part in module.split(".")):
            files |= set(resolve(Import((*module.split("."), "__main__")), base))
    return files | imported_by(path for path in files if path.suffix == ".py")
