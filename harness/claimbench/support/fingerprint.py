"""Content hashes of data, stable across processes and library versions."""

import dataclasses
import hashlib
import pickle
import weakref
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimbench.errors import DataError
from claimbench.support.arrays import as_array

_read_only: dict[tuple[int, bool], bytes] = {}


def digest(*values: object, portable: bool = False) -> str:
    """Hash the content of arrays, tables, text and containers of them.

    A ``portable`` hash reads floats at single precision, so that the last-bit differences between
    CPUs do not change it.
    """
    return _hash(_parts(values, portable)).hex()[:24]


def row_hashes(*columns: Any) -> NDArray[np.uint64]:
    """A hash for each example. Repeats are numbered, so that the hashes are distinct."""
    seen: dict[bytes, int] = {}
    hashes = []
    for row in zip(*map(rows, columns), strict=True):
        content = _hash(_parts(row, portable=False))
        seen[content] = repeat = seen.get(content, -1) + 1
        hashes.append(int.from_bytes(content[:7]) + repeat)
    return np.array(hashes, np.uint64)


def rows(data: Any) -> Iterable[Any]:
    """The examples of an array, a table, a sparse matrix or a sequence."""
    if hasattr(data, "tocsr"):
        matrix = data.tocsr()
        spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
        return ((matrix.indices[span], matrix.data[span]) for span in spans)
    if hasattr(data, "__array__"):
        return iter(as_array(data))
    return (data[index] for index in range(len(data)))


def _hash(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def _parts(value: Any, portable: bool) -> Iterator[bytes]:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and portable:
        value = float(np.float32(value))

    if value is None or isinstance(value, str | bytes | int | float | PurePath):
        yield f"{value!r},".encode()
    elif isinstance(value, np.ndarray):
        yield _array_hash(value, portable)
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}]".encode()
        for item in value:
            yield from _parts(item, portable)
    else:
        yield from _parts(_content(value), portable)


def _content(value: Any) -> object:
    """Restate a richer object in arrays, lists and scalars."""
    if hasattr(value, "tocsr"):
        matrix = value.tocsr().sorted_indices()
        return [matrix.shape, matrix.indptr, matrix.indices, matrix.data]
    if isinstance(value, Mapping) or (hasattr(value, "iloc") and value.ndim == 2):
        return list(value.items())
    if isinstance(value, Set):
        return sorted(map(digest, value))
    if hasattr(value, "__array__"):
        return as_array(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = (field.name for field in dataclasses.fields(value) if field.compare)
        return [type(value).__name__, *(getattr(value, name) for name in fields)]
    try:
        return pickle.dumps(value, protocol=5)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise DataError(
            f"Cannot fingerprint a {type(value).__name__}. Use arrays, tables or lists."
        ) from error


def _array_hash(array: NDArray[Any], portable: bool) -> bytes:
    key = (id(array), portable)
    if key in _read_only:
        return _read_only[key]
    if array.dtype.kind in "OUT":
        result = _hash(_parts(array.tolist(), portable))
    else:
        content = array
        if portable and array.dtype.kind == "f":
            content = array.astype(np.float32)
        hasher = hashlib.sha256(f"{content.dtype.str}{content.shape}".encode())
        hasher.update(np.ascontiguousarray(content).reshape(-1).view(np.uint8).data)
        result = hasher.digest()
    if not array.flags.writeable:
        _read_only[key] = result
        weakref.finalize(array, _read_only.pop, key, None)
    return result
