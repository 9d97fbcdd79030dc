"""The published data sets: where to download them, and how to find them on disk."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from claimbench import DataError, DataSource, Download, cache_folder
from claimbench.images import is_image, read_files

SCENES_COMMIT = "1bbc11cd060f792b54b86baa8a5f7483133b9f2c"
ARCHIVE_SUFFIXES = ("", ".tar.gz", ".tgz", ".tar", ".zip")
SCENE_NAMES = ("scene15",)
CIFAR_NAMES = (  # the official copies come first
    "cifar-10-batches-bin",
    "cifar-10-batches-py",
    "cifar-10-binary",
    "cifar-10-python",
    "cifar10-jpeg",
)


def scenes_checksum(path: Path) -> str:
    """A hash of the photographs at ``path`` and their classes. GitHub's archives vary in bytes."""
    photographs = read_files(path, lambda name: is_image(name) and name.stem.startswith("image_"))
    entries = {
        f"{name.parent.name.lower()} {hashlib.sha256(content).hexdigest()}\n"
        for name, content in photographs
        if name.parent.parent.name in ("scene15", "train", "test")
    }
    return hashlib.sha256("".join(sorted(entries)).encode()).hexdigest()


def md5(path: Path) -> str:
    """The checksum that CIFAR-10's authors publish, of the file at ``path``."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").hexdigest()


SCENES = Download(
    "scene15.tar.gz",
    "https://github.com/lionelmessi6410/Scene-Recognition-with-Bag-of-Words/archive/"
    f"{SCENES_COMMIT}.tar.gz",
    "b42b4d5a7a8144318c8151e2a93f73346433c6d44ce77faa961d517dbc88038e",
    scenes_checksum,
)
CIFAR10 = Download(
    "cifar-10-binary.tar.gz",
    "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz",
    "c32a1d4ab5d03f1284b67883e8d87530",
    md5,
)


@dataclass(frozen=True)
class Found:
    """A data set on disk."""

    path: Path
    is_known: bool
    """False for the user's own data."""


def locate(source: DataSource, names: tuple[str, ...]) -> Found | None:
    """Find the user's own data, or a known data set in the given path or the cache.

    Parameters
    ----------
    source
        What the user gave.
    names
        The known data set's names, the preferred first.

    Returns
    -------
    None if there is no data, and a built-in set must stand in.
    """
    if own := own_data(source):
        return Found(own, is_known=False)
    for folder in filter(None, [source.path, cache_folder()]):
        if path := _find(folder, names):
            return Found(path, is_known=True)
    if source.path and source.sole_suite:
        raise DataError(f"{source.path} holds none of: {', '.join(names)}.")
    return None


def own_data(source: DataSource) -> Path | None:
    """The path of ``source``, unless it holds known data sets."""
    if source.path is None or _find(source.path, SCENE_NAMES + CIFAR_NAMES):
        return None
    if not source.sole_suite:
        raise DataError(
            f"{source.path} holds no known data set ({', '.join(SCENE_NAMES + CIFAR_NAMES)}). "
            "To use your own data, name one suite."
        )
    return source.path


def _find(place: Path, names: tuple[str, ...]) -> Path | None:
    for name in (name + suffix for name in names for suffix in ARCHIVE_SUFFIXES):
        if place.resolve().name == name and place.exists():
            return place
        if (place / name).exists():
            return place / name
    return None
