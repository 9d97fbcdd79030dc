"""Hashes that say whether two data sets, or two examples, are the same data.

Labels and types that leave the data as it is do not count. To key stored work, where they must,
use `claimbench.support.keys`.
"""

import dataclasses
import hashlib
import pickle
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimbench.errors import DataError
from claimbench.support.arrays import as_array, is_sparse, table_columns

Hashes = NDArray[np.uint64]

PLAIN_TYPES = frozenset([type(None), bool, int, str, bytes])
BLOCK_VALUES = 2**15  # few enough that the steps of a hash stay in the CPU's cache
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def digest(*values: object, portable: bool = False) -> str:
    """Hash the content of arrays, tables, text and containers of them.

    A table's index does not count, and a list equals a tuple. Baselines store this hash, so it is
    the same in every release.

    Parameters
    ----------
    *values
        The data.
    portable
        Read floats at single precision, so that the last-bit differences between CPUs do not
        change the hash.

    Examples
    --------
    >>> digest([0.1 + 0.2]) == digest([0.3])
    False
    >>> digest([0.1 + 0.2], portable=True) == digest([0.3], portable=True)
    True
    """
    return _hash(_parts(values, portable)).hex()[:24]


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
        if value and set(map(type, value)) <= PLAIN_TYPES:  # the same bytes, many times faster
            yield f"{','.join(map(repr, value))},".encode()
        else:
            for item in value:
                yield from _parts(item, portable)
    else:
        yield from _parts(_content(value), portable)


def _content(value: Any) -> object:
    """Restate a richer object in arrays, lists and scalars."""
    if is_sparse(value):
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
    if array.dtype.kind in "OUT":
        return _hash(_parts(array.tolist(), portable))
    if portable and array.dtype.kind == "f":
        array = array.astype(np.float32)
    hasher = hashlib.sha256(f"{array.dtype.str}{array.shape}".encode())
    hasher.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return hasher.digest()


def rows(data: Any) -> Iterable[Any]:
    """The examples of ``data``: an array, a table, a sparse matrix or a sequence."""
    if is_sparse(data):
        matrix = data.tocsr()
        spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
        return ((matrix.indices[span], matrix.data[span]) for span in spans)
    if hasattr(data, "__array__"):
        return iter(as_array(data))
    return (data[index] for index in range(len(data)))


def content_hashes(*parts: Any) -> Hashes:
    """A hash for each example, equal for examples that hold the same values.

    Numbers count by value, whatever their type, and a table's index and column names do not count.
    Baselines store these hashes, so they are the same in every release.

    Parameters
    ----------
    *parts
        Arrays, tables, sparse matrices or sequences of one length, such as inputs and labels.

    Examples
    --------
    >>> first, second, third = content_hashes(["a", "b", "a"], [1, 1, 1.0])
    >>> bool(first == second), bool(first == third)
    (False, True)
    """
    return _mix(_weighted_sum(np.stack([_hash_rows(part) for part in parts], axis=1)))


def row_hashes(*parts: Any) -> Hashes:
    """`content_hashes` of the same ``parts``, but repeats are numbered so that all are distinct."""
    hashes = content_hashes(*parts)
    order = np.argsort(hashes, kind="stable")
    in_order = hashes[order]
    repeats = np.arange(len(hashes)) - np.searchsorted(in_order, in_order)
    hashes[order] += repeats.astype(np.uint64)
    return hashes


def _hash_rows(data: Any) -> Hashes:
    """Each row's sum of hashed values, weighted by column. Zeros add nothing, stored or not."""
    if is_sparse(data):
        matrix = data.tocsr(copy=True)
        matrix.sum_duplicates()
        terms = _hash_values(matrix.data) * _column_weights(matrix.indices)
        totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])
        return np.asarray(np.diff(totals[matrix.indptr]))
    if columns := table_columns(data):
        hashed = [_hash_values(_as_examples(column)) for _, column in columns]
        return _weighted_sum(np.stack(hashed, axis=1))
    array = _as_examples(data)
    array = array.reshape(len(array), array[:1].size)
    step = max(1, BLOCK_VALUES // max(1, array.shape[1]))
    sums = np.zeros(len(array), np.uint64)
    for start in range(0, len(array), step):
        sums[start : start + step] = _weighted_sum(_hash_values(array[start : start + step]))
    return sums


def _as_examples(data: Any) -> NDArray[Any]:
    if getattr(getattr(data, "dtype", None), "tz", None):  # or pandas makes an object of each time
        return np.asarray(data, f"datetime64[{data.dtype.unit}]")
    if hasattr(data, "__array__"):
        return as_array(data)
    return np.fromiter(data if isinstance(data, list | tuple) else rows(data), object, len(data))


def _hash_values(values: NDArray[Any]) -> Hashes:
    kind = values.dtype.kind
    if kind == "f":
        floats = values.astype(np.float64) + 0.0  # adding zero turns -0.0 into 0.0
        floats[np.isnan(floats)] = np.nan  # NaN has many bit patterns
        return _mix(floats.view(np.uint64))
    if kind in "biu":
        floats = values.astype(np.float64)
        too_large = np.abs(floats) >= 2**53  # for a float to hold exactly
        bits = floats.view(np.uint64)
        bits[too_large] = _mix(values[too_large].astype(np.uint64))
        return _mix(bits)
    if kind in "mM":
        seconds = values.astype(f"{kind}8[s]")  # so that the unit of storage does not count
        nanoseconds = (values - seconds).astype("m8[ns]")
        return _mix(_mix(seconds.view(np.uint64)) ^ nanoseconds.view(np.uint64))
    return _hash_objects(values.astype(object).ravel()).reshape(values.shape)


def _hash_objects(objects: NDArray[np.object_]) -> Hashes:
    import pandas as pd  # slow to import, and numbers do not need it

    objects = np.where(pd.isna(objects), np.nan, objects)  # each library marks a gap differently
    hashes = np.empty(len(objects), np.uint64)
    types = np.fromiter(map(id, map(type, objects)), np.uint64, len(objects))
    for type_id in np.unique(types):
        chosen = types == type_id
        alike = objects[chosen]
        is_number = isinstance(alike[0], int | float | np.bool_ | np.integer | np.floating)
        if is_number and (numbers := np.array(alike.tolist())).dtype != object:
            hashes[chosen] = _hash_values(numbers)
            continue
        if isinstance(alike[0], str):
            contents = [text.encode(errors="surrogatepass") for text in alike]
        else:
            contents = [_hash(_parts(item, portable=False)) for item in alike]
        hashes[chosen] = pd.util.hash_array(np.array(contents, object), categorize=False)
    return hashes


def _weighted_sum(hashes: Hashes) -> Hashes:
    return hashes @ _column_weights(np.arange(hashes.shape[1]))


def _column_weights(columns: NDArray[np.integer]) -> Hashes:
    """Odd numbers, since multiplying by one loses no bits."""
    return _mix((columns.astype(np.uint64) + np.uint64(1)) * GOLDEN_RATIO) | np.uint64(1)


def _mix(words: Hashes) -> Hashes:
    """SplitMix64's finaliser: one to one, and each bit of a word moves every bit of its hash."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))
