"""Finished runs and stages on disk, one file each, named by the hash of what made them."""

import pickle
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from claimbench.errors import FormatError
from claimbench.suite.metrics import Outputs
from claimbench.support.environment import Environment
from claimbench.support.files import Versioned, locked, read_document, write_atomically

DEFAULT_FOLDER = Path(".claimbench")
PARTS = ("runs", "stages", "work", "unfinished")
CHECKSUM_BYTES = 4


class Run(Versioned):
    """One cell for one seed: what made it, and what it returned."""

    experiment: str
    params: dict[str, Any]
    seed: int
    data: str | None
    environment: Environment
    seconds: float
    outputs: Outputs
    inputs: str = ""
    """The store's scope."""
    checksum: int = 0


@dataclass
class Store:
    """A folder of finished work.

    A damaged entry counts as missing. If the folder cannot be written, work goes on without it.
    """

    folder: Path
    scope: str = ""
    """A hash of the suite, its source and inputs, and the environment. Every key includes it."""
    edited: Callable[[], str | None] | None = None
    """Names a file that ``scope`` no longer describes. From then on, nothing is stored."""
    keeps_runs: bool = True
    keeps_stages: bool = True
    trouble: str | None = None
    """Why something could not be stored."""

    @classmethod
    def temporary(cls) -> "Store":
        """A store that shares stages for as long as it is in use, and keeps no run."""
        store = cls(Path(tempfile.mkdtemp(prefix="claimbench-")), keeps_runs=False)
        weakref.finalize(store, shutil.rmtree, store.folder, ignore_errors=True)
        return store

    def load_run(self, key: str) -> Run | None:
        try:
            run = read_document(self.folder / "runs" / f"{key}.json", Run)
        except (OSError, FormatError):
            return None
        return run if run.checksum == _checksum(key, run) else None

    def save_run(self, key: str, run: Run) -> None:
        if self.keeps_runs:
            run.inputs = self.scope
            run.checksum = _checksum(key, run)
            self._write(f"runs/{key}.json", msgspec.json.encode(run))

    def load_stage(self, key: str) -> Any:
        """The stored value. Raises KeyError if there is none."""
        try:
            with (self.folder / "stages" / key).open("rb") as file:
                checksum, content = file.read(CHECKSUM_BYTES), file.read()
        except OSError:
            raise KeyError(key) from None
        if checksum != zlib.crc32(content).to_bytes(CHECKSUM_BYTES):
            raise KeyError(key)
        return pickle.loads(content)

    def save_stage(self, key: str, value: object) -> None:
        try:
            content = pickle.dumps(value, protocol=5)  # earlier protocols lose read-only flags
        except (pickle.PicklingError, TypeError, AttributeError):
            return  # it is still shared in memory
        self._write(f"stages/{key}", zlib.crc32(content).to_bytes(CHECKSUM_BYTES) + content)

    @contextmanager
    def workdir(self, key: str) -> Iterator[Path]:
        """A folder for one run's checkpoints, which stays until the run succeeds."""
        if not (self.keeps_runs and self._write("work/.keep", b"")):
            with tempfile.TemporaryDirectory() as temporary:
                yield Path(temporary)
            return
        folder = self.folder / "work" / key
        with locked(folder.with_suffix(".lock"), "another bench that is making the same run"):
            folder.mkdir(exist_ok=True)
            yield folder
            shutil.rmtree(folder)

    def contents(self) -> dict[str, list[Path]]:
        """The files of each part of the store."""
        found = {part: (self.folder / part).rglob("*") for part in PARTS}
        return {part: list(filter(Path.is_file, paths)) for part, paths in found.items()}

    def clear(self) -> None:
        for part in filter(Path.exists, (self.folder / part for part in PARTS)):
            shutil.rmtree(part)

    def _write(self, name: str, content: bytes) -> bool:
        if self.edited and (path := self.edited()):
            self.trouble = f"{path} changed while the bench ran."
            return False
        try:
            write_atomically(self.folder / name, content)
        except OSError as error:
            self.trouble = str(error)
            return False
        return True


def _checksum(key: str, run: Run) -> int:
    return zlib.crc32(msgspec.json.encode([key, run.inputs, run.outputs]))
