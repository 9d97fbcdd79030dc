"""The files that a suite's results are taken to depend on, and whether they have changed."""

import hashlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from claimbench.errors import SuiteError
from claimbench.running.code import ProjectCode, files_of
from claimbench.suite.suite import Suite
from claimbench.support.environment import HARNESS_FOLDER, is_library
from claimbench.support.fingerprint import digest

SOURCE_SUFFIXES = (".py", ".so", ".pyd")
MOST_PROJECT_FOLDERS = 20_000
PROJECT_MARKERS = (".git", "pyproject.toml")
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
NEVER_INPUTS = (".claimbench", ".git", "__pycache__")

Stamp = tuple[int, int, int] | None


@dataclass
class Dependencies:
    """A suite's source and inputs, as they were when a command began.

    Only the two fingerprints go into keys, and they hold content alone. The stamps serve to
    notice an edit while the command runs.
    """

    source_fingerprint: str
    inputs_fingerprint: str
    imported: set[Path]
    input_places: list[Path]
    stamps: dict[str, Stamp]

    @classmethod
    def of(cls, suite: Suite, code: ProjectCode) -> "Dependencies":
        imported = imported_files(suite, code)
        # A suite that declares its inputs may also run a script, or import by a computed name.
        others = set() if suite.inputs is None else _project_source(suite) - imported
        places = [place for meanings in suite.inputs or () for place in _existing(meanings)]
        stamps = {str(path): _stamp(path) for path in {*imported, *others, *_input_files(places)}}
        source = [(label(path), code.module(path).fingerprint) for path in imported]
        source += [(label(path), _content(path)) for path in others]
        return cls(digest(sorted(source)), inputs_fingerprint(suite), imported, places, stamps)

    def input_files(self) -> Iterator[Path]:
        return _input_files(self.input_places)

    def edited(self) -> str | None:
        """A file that has been changed, added or removed since, if there is one."""
        for path in dict.fromkeys([*self.stamps, *map(str, self.input_files())]):
            if path not in self.stamps or _stamp(path) != self.stamps[path]:
                return path
        return None


def imported_files(suite: Suite, code: ProjectCode) -> set[Path]:
    """The suite's own files, and the project's files that they import."""
    tables = (path for experiment in suite.experiments.values() for path in files_of(experiment))
    return code.imported_by({suite.file, *tables})


def inputs_fingerprint(suite: Suite) -> str:
    """A hash of the declared inputs: their content, and their names within each declared folder."""
    return digest(
        [
            [(file.relative_to(place).as_posix(), _content(file)) for file in _input_files([place])]
            for meanings in suite.inputs or ()
            for place in _existing(meanings)
        ]
    )


def changed_after(moment: float, files: Iterable[str | Path]) -> str | None:
    """One of these files that was written after ``moment``, in seconds since the epoch."""
    now = time.time()
    for file in files:
        stamp = _stamp(file)
        # An archive from another time zone leaves modification times that lie in the future.
        if stamp and any(moment < nanoseconds / 1e9 <= now for nanoseconds in stamp[1:]):
            return str(file)
    return None


def _existing(meanings: list[Path]) -> list[Path]:
    places = list(dict.fromkeys(place.resolve() for place in meanings if place.exists()))
    if not places:
        raise SuiteError(f"The suite's inputs name {meanings[0]}, which is missing.")
    return places


def _input_files(places: Iterable[Path]) -> Iterator[Path]:
    for place in places:
        if not place.is_dir():
            yield place
        visited = set()
        for folder, subfolders, names in os.walk(place, followlinks=True):
            if os.path.realpath(folder) in visited:  # a link back to a folder above
                subfolders.clear()
                continue
            visited.add(os.path.realpath(folder))
            subfolders[:] = sorted(name for name in subfolders if name not in NEVER_INPUTS)
            yield from (Path(folder, name) for name in sorted(names))


def _project_source(suite: Suite) -> set[Path]:
    """Every source file in the suite's project, on the import path, or in the harness."""
    folders = suite.file.parents
    marked = (f for f in folders if any((f / marker).exists() for marker in PROJECT_MARKERS))
    roots = {next(marked, folders[0]), *(Path(entry).resolve() for entry in sys.path)}
    if Path.cwd() in folders:
        roots.add(Path.cwd())
    roots = {root for root in roots if not is_library(root / "__init__.py")}
    outermost = {root for root in roots if roots.isdisjoint(root.parents)}
    return {path for root in {*outermost, HARNESS_FOLDER} for path in _source_under(root)}


def _source_under(root: Path) -> Iterator[Path]:
    for count, (folder, subfolders, names) in enumerate(os.walk(root)):
        if count > MOST_PROJECT_FOLDERS:
            raise SuiteError(
                f"{root} has over {MOST_PROJECT_FOLDERS:,} folders to search for source. Give the "
                "suite a project folder of its own and run it there, or leave out inputs=."
            )
        if any(marker in names or marker in subfolders for marker in ENVIRONMENT_MARKERS):
            subfolders.clear()
        subfolders[:] = [name for name in subfolders if name[0] != "." and name != "node_modules"]
        yield from (Path(folder, name) for name in names if name.endswith(SOURCE_SUFFIXES))


def label(path: Path) -> str:
    """A source file's name in keys, which stays the same when its project or library moves."""
    if path.is_relative_to(Path.cwd()):
        return path.relative_to(Path.cwd()).as_posix()
    outside = (folder for folder in path.parents if not (folder / "__init__.py").exists())
    return path.relative_to(next(outside, path.parent)).as_posix()


def _content(path: Path) -> str:
    if not path.is_file():  # a broken link, or a pipe that would never end
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamp(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 - this runs for every file after every run
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
