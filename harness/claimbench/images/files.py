"""The files in a folder, a tar or a zip. Nothing is ever unpacked to disk."""

import contextlib
import hashlib
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from claimbench.errors import DataError
from claimbench.support.fingerprint import digest

MOST_FILES = 100_000
MOST_FILE_BYTES = 256 * 10**6
MOST_ARCHIVE_BYTES = 16 * 10**9

CHUNK_BYTES = 2**16
ZIP_DECLARES_UTF8, ZIP_UNIX = 0x800, 3
HIDDEN = (".", "__MACOSX", "@eaDir")
DAMAGE = (
    OSError,
    EOFError,
    KeyError,  # a link to a member that the tar lacks
    RuntimeError,  # an encrypted zip, an unknown compression, or links that form a loop
    UnicodeDecodeError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)

Wanted = Callable[[PurePosixPath], bool]
Opener = Callable[[], IO[bytes] | None]


class _Entry(NamedTuple):
    name: str
    open: Opener | None
    """None for a folder."""
    unpacked_bytes: int = 0


@dataclass(frozen=True)
class Listing:
    """What a folder or an archive holds, by names relative to it."""

    path: Path
    files: dict[PurePosixPath, Opener]
    """In stored order, which is the only quick order in which to read a compressed tar."""
    folders: set[PurePosixPath]
    hidden: set[PurePosixPath]
    """Files and folders that are left out for their names, such as ``.git`` and ``__MACOSX``."""

    def read(
        self, name: PurePosixPath, wanted_start: Callable[[bytes], bool] | None = None
    ) -> bytes:
        """The content of the file ``name``, or no bytes if ``wanted_start`` rejects its start."""
        with _explaining(f"Cannot read {self.path / name}"):
            file = self.files[name]()
            if file is None and wanted_start:
                return b""
            if file is None:
                raise OSError("it is a broken link, or not a regular file")
            with file:
                start = file.read(CHUNK_BYTES)
                if wanted_start and not wanted_start(start):
                    return b""
                chunks = iter(partial(file.read, CHUNK_BYTES), b"")
                content = b"".join([start, *islice(chunks, MOST_FILE_BYTES // CHUNK_BYTES)])
        if len(content) > MOST_FILE_BYTES:
            raise DataError(f"{self.path / name} is over the limit of {MOST_FILE_BYTES:,} bytes.")
        return content


@contextlib.contextmanager
def open_files(path: Path) -> Iterator[Listing]:
    """List the folder, tar or zip at ``path``, and hold it open.

    Limits are checked before any file is read.
    """
    with contextlib.ExitStack() as stack:
        with _explaining(f"Cannot read {path} as a folder, a tar or a zip"):
            if path.is_dir():
                entries = _walk(path)
            elif path.suffix.lower() == ".zip":
                entries = _zip_entries(stack.enter_context(zipfile.ZipFile(path)))
            else:
                entries = _tar_entries(stack.enter_context(tarfile.open(path)))
            listing = _list(path, entries)
        yield listing


def read_files(path: Path, wanted: Wanted) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The name and content of each wanted file.

    Parameters
    ----------
    path
        A folder, a tar or a zip.
    wanted
        Says by its name whether to read a file, as `is_image` does.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Path(folder, "notes.txt").touch()
    ...     list(read_files(Path(folder), lambda name: name.suffix == ".txt"))
    [(PurePosixPath('notes.txt'), b'')]
    """
    with open_files(path) as listing:
        for name in filter(wanted, listing.files):
            yield name, listing.read(name)


def version(path: Path) -> str:
    """A hash of the file at ``path``, or of the names and contents of everything below it."""
    if not path.is_dir():
        return _content_hash(partial(_open_regular, path))
    with open_files(path) as listing:
        hashes = [f"{name} {_content_hash(opener)}" for name, opener in listing.files.items()]
        return digest(hashes, sorted(map(str, listing.folders)))


def _content_hash(opener: Opener) -> str:
    hasher = hashlib.sha256()
    try:
        with opener() or io.BytesIO() as file:
            for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
                hasher.update(chunk)
    except OSError:  # an unreadable file matters only if it is wanted, and is named then
        return ""
    return hasher.hexdigest()


def _list(path: Path, entries: Iterable[_Entry]) -> Listing:
    listing, unpacked_bytes = Listing(path, {}, set(), set()), 0
    for count, entry in enumerate(entries, 1):
        unpacked_bytes += entry.unpacked_bytes
        if unpacked_bytes > MOST_ARCHIVE_BYTES:
            raise DataError(
                f"{path} unpacks to over the limit of {MOST_ARCHIVE_BYTES:,} bytes. "
                "Unpack it, and give the folder."
            )
        parts = [part for part in entry.name.split("/") if part not in ("", ".", "..")]
        hidden_depths = [depth for depth, part in enumerate(parts, 1) if part.startswith(HIDDEN)]
        if hidden_depths:
            listing.hidden.add(PurePosixPath(*parts[: hidden_depths[0]]))
        elif entry.open:
            listing.files[PurePosixPath(*parts)] = entry.open
        else:
            listing.folders.add(PurePosixPath(*parts))
        # macOS packs a hidden twin with every file, so entries get a wider limit than files.
        if len(listing.files) > MOST_FILES or count > 3 * MOST_FILES:
            raise DataError(f"{path} holds more than {MOST_FILES:,} files, which is the limit.")
    return listing


def _walk(folder: Path, prefix: str = "", above: tuple[Path, ...] = ()) -> Iterator[_Entry]:
    """Links are followed, unless they lead back to where the walk has come from."""
    real = folder.resolve()
    if any(earlier.is_relative_to(real) for earlier in above):
        return
    yield _Entry(prefix, None)
    for name in sorted(os.listdir(folder)):  # noqa: PTH208 - strings sort much faster than paths
        child = folder / name
        if not name.startswith(HIDDEN) and child.is_dir():
            yield from _walk(child, f"{prefix}{name}/", (*above, real))
        else:
            yield _Entry(prefix + name, partial(_open_regular, child))


def _open_regular(file: Path) -> IO[bytes] | None:
    return file.open("rb") if file.is_file() else None  # opening a pipe would wait for ever


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 and Chinese Windows in GBK, and neither says so."""
    if not member.flag_bits & ZIP_DECLARES_UTF8:
        for encoding in ("utf-8", "gbk") if member.create_system == ZIP_UNIX else ("gbk", "utf-8"):
            with contextlib.suppress(UnicodeDecodeError):
                return member.orig_filename.encode("cp437").decode(encoding)
    return member.filename


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[_Entry]:
    for member in archive.infolist():
        name = _zip_name(member).replace("\\", "/")  # as Windows PowerShell writes them
        opener = None if name.endswith("/") else partial(archive.open, member)
        yield _Entry(name, opener, member.file_size)


def _tar_entries(archive: tarfile.TarFile) -> Iterator[_Entry]:
    for member in archive:
        opener = None if member.isdir() else partial(archive.extractfile, member)
        yield _Entry(member.name, opener, member.size)


@contextlib.contextmanager
def _explaining(failure: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise DataError(f"{failure}: {cause}.") from error
