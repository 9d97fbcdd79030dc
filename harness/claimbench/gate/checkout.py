"""Copies of a git project at another commit, made without touching its working tree."""

import itertools
import os
import shutil
import subprocess
from pathlib import Path

from claimbench.errors import ClaimbenchError

MOST_COPIED_FILES, MOST_COPIED_BYTES = 2000, 2**28
CODE_SUFFIXES = (".py", ".pyc")


class Commit:
    """A commit of the repository that holds ``inside``."""

    def __init__(self, ref: str, inside: Path) -> None:
        self.root = inside
        try:
            self.root = Path(self._git("rev-parse", "--show-toplevel").strip()).resolve()
            named = "--end-of-options", f"{ref}^{{commit}}"
            self._id = self._git("rev-parse", "--verify", *named).strip()
        except ClaimbenchError as error:
            raise ClaimbenchError(
                f"--against {ref} needs a git repository that has that commit; a shallow clone "
                f"may have to fetch it. {error}"
            ) from None

    def check_out(self, folder: Path) -> None:
        """The commit's files, and beside them today's files that git does not track."""
        index = {"GIT_INDEX_FILE": str(folder.with_suffix(".index"))}  # leaves the real one alone
        self._git("read-tree", self._id, environment=index)
        self._git("checkout-index", "--all", f"--prefix={folder}{os.sep}", environment=index)
        for submodule in [path for path in folder.rglob("*/") if not any(path.iterdir())]:
            submodule.rmdir()
            self._bring(submodule.relative_to(folder), folder)
        for path in self._files("--others", "--directory"):
            self._bring(path, folder)

    def check_out_code(self, folder: Path) -> None:
        """The commit's Python files, among today's version of every other file."""
        self.check_out(folder)
        for path in self._files("--cached"):
            if path.suffix not in CODE_SUFFIXES and (self.root / path).is_file():
                (folder / path).unlink(missing_ok=True)
                self._bring(path, folder)

    def _files(self, *which: str) -> list[Path]:
        return [Path(name) for name in self._git("ls-files", "-z", *which).split("\0") if name]

    def _bring(self, path: Path, folder: Path) -> None:
        """Copy a file or folder of today's, so that a run cannot change it. Link a large one."""
        source, target = self.root / path, folder / path
        if os.path.lexists(target) or not source.exists() or path.name == "__pycache__":
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        if _is_large(source):
            target.symlink_to(source, target_is_directory=source.is_dir())
        elif source.is_dir():
            shutil.copytree(source, target, ignore_dangling_symlinks=True)
        else:
            shutil.copy2(source, target)

    def _git(self, *arguments: str, environment: dict[str, str] | None = None) -> str:
        finished = subprocess.run(
            ["git", "-C", self.root, *arguments],
            capture_output=True,
            env=os.environ | (environment or {}),
            check=False,
        )
        if finished.returncode:
            raise ClaimbenchError(f"git says: {os.fsdecode(finished.stderr).strip()}")
        return os.fsdecode(finished.stdout)


def _is_large(path: Path) -> bool:
    inside = list(itertools.islice(path.rglob("*"), MOST_COPIED_FILES)) if path.is_dir() else [path]
    size = sum(file.stat().st_size for file in inside if file.is_file())
    is_environment = (path / "pyvenv.cfg").is_file()
    return is_environment or len(inside) == MOST_COPIED_FILES or size > MOST_COPIED_BYTES
