"""Atomic writes, and the versioned JSON that everything stored is kept in."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from claimbench.errors import FormatError
from claimbench.support.terminal import complain

FORMAT = 2
"""Format 2 only adds fields, each with a default, so one reader opens both."""


class Versioned(msgspec.Struct, kw_only=True):
    format: int


Document = TypeVar("Document", bound=Versioned)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file so that readers see the old content or the new, never a part.

    Parameters
    ----------
    path : Path
        Missing folders are made.
    content : bytes
    """
    write_together({path: content})


def write_together(files: Mapping[Path, bytes | None]) -> None:
    """The same for several files: none is replaced until all are on the disk. None deletes one."""
    contents = {path: content for path, content in files.items() if content is not None}
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
        for path in files.keys() - contents.keys():
            path.unlink(missing_ok=True)
    except BaseException:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
        raise


@contextmanager
def locked(path: Path, holder: str) -> Iterator[None]:
    """Hold a lock file. If ``holder`` has it, say so and wait."""
    import filelock  # slow to import, and most commands take no lock

    lock = filelock.FileLock(path)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        complain(f"Waiting for {holder} ({path}).")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def encode_document(document: Versioned) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"


def write_document(path: Path, document: Versioned) -> None:
    write_atomically(path, encode_document(document))


def read_document(path: Path, kind: type[Document]) -> Document:
    return decode_document(path.read_bytes(), path, kind)


def decode_document(content: bytes, path: Path, kind: type[Document]) -> Document:
    try:
        text = content.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=Versioned).format
        if not 1 <= version <= FORMAT:
            raise FormatError(
                f"{path} has format {version}, and this claimbench reads 1 to {FORMAT}. "
                "Upgrade claimbench."
            )
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FormatError(
            f"{path} is damaged ({error}). Restore it, or delete it and record it again."
        ) from error
