"""Data sets that ``claimbench data fetch`` can get."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

import platformdirs

from claimbench.errors import DataError
from claimbench.running.loading import load_entry_point


def cache_folder() -> Path:
    """The user's cache of data sets: ``CLAIMBENCH_CACHE``, or the platform's usual place."""
    return Path(os.environ.get("CLAIMBENCH_CACHE") or platformdirs.user_cache_dir("claimbench"))


@dataclass(frozen=True)
class Download:
    """A file to fetch. Register it under the ``claimbench.downloads`` entry point.

    Parameters
    ----------
    filename : str
        Its name in `cache_folder`.
    url : str
        Where it is published.
    checksum : str
        What ``compute_checksum`` must give for it.
    compute_checksum : callable
        Takes the file's path. It may hash the content of an archive whose bytes are not stable.
    """

    filename: str
    url: str
    checksum: str
    compute_checksum: Callable[[Path], str]

    def fetch(self, url: str | None = None, *, progress: bool = False) -> Path:
        """Put the file in the cache, whole and verified or not at all, and return its path.

        Parameters
        ----------
        url : str, optional
            A mirror of the same file.
        progress : bool
            Show progress on standard error.
        """
        import pooch  # slow to import, and only a download needs it

        target, url = cache_folder() / self.filename, url or self.url
        if target.exists() and self._is_intact(target):
            return target
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".download-") as scratch:
            draft = Path(scratch) / self.filename
            try:
                pooch.HTTPDownloader(progressbar=progress, timeout=60)(url, str(draft), None)
            except OSError as error:
                raise DataError(f"Could not download {url}: {error}") from error
            if not self._is_intact(draft):
                raise DataError(
                    f"{url} does not have the checksum {self.checksum}, so it was not kept. "
                    "Try again, or name a mirror with --url."
                )
            draft.replace(target)
        return target

    def _is_intact(self, path: Path) -> bool:
        try:
            return self.compute_checksum(path) == self.checksum
        except DataError:
            return False


def find_download(name: str) -> Download:
    registered = entry_points(group="claimbench.downloads")
    download = load_entry_point(registered[name]) if name in registered.names else None
    if not isinstance(download, Download):
        raise DataError(
            f"There is no data set {name!r}. Try: {', '.join(sorted(registered.names))}."
        )
    return download
