"""Finished runs and stages on disk, one file each, named by the hash of what made them."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from claimbench.errors import FormatError
from claimbench.running import pickles
from claimbench.running.inputs import Inputs
from claimbench.suite.metrics import Outputs
from claimbench.suite.sources import stamp
from claimbench.support.environment import Environment
from claimbench.support.files import FORMAT, Versioned, read_document, write_atomically
from claimbench.support.fingerprint import digest

DEFAULT_FOLDER = Path(".claimbench")
PARTS = ("runs", "stages", "work", "inputs")


class Run(Versioned):
    experiment: str
    params: dict[str, Any]
    seed: int
    data: str | None
    code: str | None
    environment: Environment
    seconds: float
    outputs: Outputs
    inputs: str = ""
    checksum: int = 0


class Manifest(Versioned):
    stamps: dict[str, str]


class Store:
    """A folder of finished work. An entry counts only while the files it read are unchanged.

    A damaged entry counts as missing. If the folder cannot be written, work goes on without it.
    """

    def __init__(self, folder: Path, is_writable: bool = True) -> None:
        self.folder, self.is_writable = folder.resolve(), is_writable
        self.inputs = Inputs(ignored_folder=self.folder)
        self.trouble: OSError | None = None
        """Why something could not be stored."""
        self._checked: dict[str, dict[str, str] | None] = {"": {}}
        self._latest = ""

    def load_run(self, key: str) -> Run | None:
        try:
            run = read_document(self.folder / "runs" / f"{key}.json", Run)
        except (OSError, FormatError):
            return None
        is_sound = run.checksum == _checksum(key, run)
        return run if is_sound and self._unchanged(run.inputs) is not None else None

    def save_run(self, key: str, run: Run) -> None:
        run.inputs = self._save_inputs()
        run.checksum = _checksum(key, run)
        self._write(f"runs/{key}.json", msgspec.json.encode(run))

    def load_stage(self, key: str) -> Any:
        """The stored value. Raises KeyError if there is none, or it is stale."""
        try:
            inputs, value = pickles.load(self.folder / "stages" / key)
        except (OSError, ValueError):
            raise KeyError(key) from None
        stamps = self._unchanged(inputs)
        if stamps is None:
            raise KeyError(key)
        self.inputs.adopt(stamps)
        return value

    def save_stage(self, key: str, value: object) -> None:
        self._write(f"stages/{key}", pickles.pack((self._save_inputs(), value)))

    @contextmanager
    def workdir(self, key: str) -> Iterator[Path]:
        """A folder for one run's checkpoints, which stays until the run succeeds."""
        folder = self.folder / "work" / key
        if not self._write("work/.keep", b""):
            with scratch() as temporary:
                yield temporary
            return
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(exist_ok=True)
            yield folder
            shutil.rmtree(folder)

    def contents(self) -> dict[str, list[Path]]:
        """The files of each part of the store."""
        found = {part: (self.folder / part).rglob("*") for part in PARTS}
        return {part: [one for one in paths if one.is_file()] for part, paths in found.items()}

    def clear(self) -> None:
        for part in filter(Path.exists, (self.folder / part for part in PARTS)):
            shutil.rmtree(part)

    def _write(self, name: str, content: bytes) -> bool:
        if not self.is_writable:
            return False
        try:
            if not (self.folder / ".gitignore").exists():
                write_atomically(self.folder / ".gitignore", b"*\n")
            write_atomically(self.folder / name, content)
        except OSError as error:
            self.trouble = error
            return False
        return True

    def _save_inputs(self) -> str:
        if self.inputs.stamps != self._checked[self._latest]:
            stamps = dict(self.inputs.stamps)
            self._latest = digest(stamps)
            self._checked[self._latest] = stamps
            manifest = msgspec.json.encode(Manifest(stamps, format=FORMAT))
            self._write(f"inputs/{self._latest}.json", manifest)
        return self._latest

    def _unchanged(self, name: str) -> dict[str, str] | None:
        if name not in self._checked:
            try:
                stamps = read_document(self.folder / "inputs" / f"{name}.json", Manifest).stamps
            except (OSError, FormatError):
                return None
            unchanged = all(stamp(Path(path)) == version for path, version in stamps.items())
            self._checked[name] = stamps if unchanged else None
        return self._checked[name]


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _checksum(key: str, run: Run) -> int:
    return zlib.crc32(msgspec.json.encode([key, run.inputs, run.outputs]))
