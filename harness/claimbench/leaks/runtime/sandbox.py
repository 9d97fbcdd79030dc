"""Keep a run from changing the user's files.

The script runs in a mirror of the file system, made of symbolic links. Just before a path is
written, the links along it are replaced by folders and a private copy. Python's audit events
announce its own writes; for compiled code, the watcher announces the paths that a call is given.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

from claimbench.leaks.runtime.landlock import write_only_in

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
DEVICES = ("/dev/", "/proc/")
# For each audit event: the positions of the paths that it changes, and of their `dir_fd`s.
CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.chmod": ((0, 2),),
    "os.chown": ((0, 3),),
    "os.link": ((0, 2), (1, 3)),
    "os.mkdir": ((0, 2),),
    "os.remove": ((0, 1),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "os.utime": ((0, 3),),
    "os.chdir": ((0, None),),
    "sqlite3.connect": ((0, None),),
}
STARTS_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}
READ_ONLY_PROGRAMS = {
    "ls",
    "fc-list",
    "lscpu",
    "sysctl",
    "uname",
    "ldconfig",
    "system_profiler",
    "nvidia-smi",
}
READS = re.compile(r"read|load|fetch|open$|glob|exists|^is_|stat$|getsize|listdir|scandir|from")
SAVES = re.compile(r"save|dump|export|write")
TREATS_AS_TEXT = {"builtins", "posixpath", "pathlib", "pathlib._local", "argparse", "re", "logging"}


class Refused(PermissionError):
    """The script tried something that the sandbox could not contain."""


class Sandbox:
    """The mirror for one run, in a folder of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "mirror"
        self.has_forked = False
        self._busy = False

    def enter(self, cwd: Path) -> None:
        """Confine this process, for good."""
        (self.folder / "tmp").mkdir(parents=True)
        self.root.symlink_to("/")
        self.make_private(self.inside(cwd))
        os.chdir(self.inside(cwd))
        tempfile.tempdir = os.environ["TMPDIR"] = str(self.folder / "tmp")
        os.environ["HOME"] = str(self.inside(Path.home()))
        write_only_in([self.folder, *filter(Path.exists, map(Path, DEVICES))])
        sys.addaudithook(self._audit)

    def inside(self, path: str | PurePath) -> Path:
        return self.root / os.path.relpath(path, "/")

    def outside(self, text: str) -> str:
        return text.replace(str(self.root), "")

    def has_changed(self, path: str | PurePath) -> bool:
        """Whether the script has written this file, so that it is no longer the user's own."""
        mirrored = Path(os.path.abspath(path))  # noqa: PTH100, as links must not be followed
        original = Path(self.outside(str(mirrored)))
        if not mirrored.is_relative_to(self.root):
            return mirrored.is_relative_to(self.folder)
        return not original.exists() or original.stat().st_mtime_ns != mirrored.stat().st_mtime_ns

    def redirect(self, value: Any) -> Any:
        """An absolute path's place in the mirror. Anything else is returned as it is."""
        text = str(value)
        top = text.split("/", 2)[1] if text.startswith("/") and "\0" not in text else ""
        ours = text.startswith((str(self.folder), *DEVICES))
        if not top or ours or not os.path.isdir(f"/{top}"):  # noqa: PTH112
            return value
        return type(value)(f"{self.root}{text}")

    def prepare_call(self, name: str, module: str, path: str | PurePath) -> None:
        """Get ready for a library function to be given this path, which it may well write."""
        if name in ("walk", "rglob") or (name in ("glob", "iglob") and "**" in str(path)):
            self.make_private(str(path).partition("*")[0] or ".", subfolders=True)
        elif module not in TREATS_AS_TEXT and not READS.search(name):
            text = str(path)
            if len(text) < 1024 and "\0" not in text and ("/" in text or os.path.lexists(text)):
                self.make_private(text)
                if SAVES.search(name):  # into a folder, perhaps, under names of its own choice
                    for file in Path(text).glob("*") if os.path.isdir(text) else ():  # noqa: PTH112
                        self.make_private(file)

    def make_private(self, path: str | PurePath, subfolders: bool = False) -> None:
        """Replace every link along a path in the mirror, so that writing to it is harmless."""
        absolute = Path(os.path.abspath(path))  # noqa: PTH100, as links must not be followed
        if not absolute.is_relative_to(self.root):
            return
        with self._unobserved():
            for part in [*reversed(absolute.parents), absolute][len(self.root.parents) :]:
                self._unlink(part)
            for parent, folders, _ in os.walk(absolute) if subfolders else ():
                for name in folders:
                    self._unlink(Path(parent, name), follow=False)

    def _unlink(self, path: Path, follow: bool = True) -> None:
        if not os.path.islink(path):  # noqa: PTH114, which also forgives a name that is too long
            return
        original = path.resolve()
        if not follow and path.readlink().is_symlink():  # the user's own link, perhaps a loop
            return
        path.unlink()
        if original.is_dir():
            path.mkdir()
            for entry in original.iterdir():
                (path / entry.name).symlink_to(entry)
        elif original.is_file():
            shutil.copy2(original, path)

    @contextmanager
    def _unobserved(self) -> Iterator[None]:
        self._busy = True
        try:
            yield
        finally:
            self._busy = False

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._busy:
            return
        if event == "open":
            if arguments[2] & WRITING:
                self._allow_change(arguments[0])
        elif event == "shutil.rmtree":
            self.make_private(os.fsdecode(arguments[0]), subfolders=True)
            self._allow_change(arguments[0])
        elif event in CHANGES:
            for path, folder in CHANGES[event]:
                if folder is None or arguments[folder] in (None, -1):
                    self._allow_change(arguments[path], exists_ok=event == "os.mkdir")
        elif event in STARTS_PROGRAM:
            program = os.fsdecode(arguments[0])
            if Path(program).name not in READ_ONLY_PROGRAMS:
                raise Refused(f"A replay may not start another program ({program:.60}).")
        elif event == "os.fork":
            self.has_forked = True
        elif event in ("socket.connect", "socket.sendto"):
            raise Refused("A replay may not use the network.")

    def _allow_change(self, path: Any, exists_ok: bool = False) -> None:
        if isinstance(path, int) or str(path) in (":memory:", ""):
            return
        name = os.fsdecode(path)
        if name.startswith("file:"):  # SQLite's form, which may end in options
            name = name.removeprefix("file:").partition("?")[0]
        self.make_private(name)
        real = Path(name).resolve()
        if real.is_relative_to(self.folder) or str(real).startswith(DEVICES):
            return
        if not (exists_ok and real.exists()):
            raise Refused(f"A replay may not change {real}.")
