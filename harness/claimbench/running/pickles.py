"""Pickles with a checksum, whose large arrays are mapped from the file rather than copied."""

import mmap
import pickle
import zlib
from pathlib import Path
from typing import Any

ALIGNMENT = 64
LEAST_MAPPED = 4096


def pack(value: object) -> bytes:
    """A checksum, the length of the head, the head (a pickle and sizes), then the arrays."""
    arrays: list[memoryview] = []

    def stays_in_pickle(buffer: pickle.PickleBuffer) -> bool:
        is_small = buffer.raw().nbytes < LEAST_MAPPED
        arrays.extend([] if is_small else [buffer.raw()])
        return is_small

    body = pickle.dumps(value, protocol=5, buffer_callback=stays_in_pickle)
    head = pickle.dumps((body, [array.nbytes for array in arrays]))
    parts: list[bytes | memoryview] = [len(head).to_bytes(8), head, bytes(_padding(12 + len(head)))]
    for array in arrays:
        parts += [array, bytes(_padding(array.nbytes))]
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return b"".join([checksum.to_bytes(4), *parts])


def load(path: Path) -> Any:
    """Raises OSError or ValueError if the file is missing or damaged."""
    with path.open("rb") as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    if len(content) < ALIGNMENT or content[:4] != zlib.crc32(content[4:]).to_bytes(4):
        raise ValueError(f"{path} is damaged.")
    end = 12 + int.from_bytes(content[4:12])
    body, sizes = pickle.loads(content[12:end])
    arrays = []
    for size in sizes:
        start = end + _padding(end)
        end = start + size
        arrays.append(content[start:end])
    return pickle.loads(body, buffers=arrays)


def _padding(length: int) -> int:
    return -length % ALIGNMENT
