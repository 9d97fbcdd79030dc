"""What an experiment may return, and the form it is stored in."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from claimbench.errors import SuiteError
from claimbench.stats.series import Kind
from claimbench.suite.split import Split, length
from claimbench.support.arrays import as_array
from claimbench.support.fingerprint import row_hashes


class Exact(float):
    """A number free of noise, such as a parameter count. One seed is enough."""


class Measured(float):
    """A number that varies between runs but not with the test examples, such as a time."""


@dataclass(frozen=True)
class PerExample:
    """One value for each row of ``of``, for examples other than the test set's."""

    values: ArrayLike
    of: Any


@dataclass(frozen=True)
class Detail:
    """Anything JSON can hold, or an array: stored for figures, and given no interval."""

    value: Any


class Metric(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    value: float
    count: int = 0
    packed: bytes = b""
    units: bytes = b""

    def examples(self) -> NDArray[np.float64]:
        if self.kind == "hits":
            return unpack_hits(self.packed, self.count).astype(np.float64)
        return np.frombuffer(self.packed, "<f8")


class Outputs(msgspec.Struct):
    metrics: dict[str, Metric]
    remarks: dict[str, str]
    details: dict[str, Any]


def pack_hits(hits: NDArray[np.bool_]) -> bytes:
    return zlib.compress(np.packbits(hits).tobytes(), wbits=-9, level=1)


def unpack_hits(packed: bytes, count: int) -> NDArray[np.bool_]:
    bits = np.frombuffer(zlib.decompress(packed, wbits=-9), np.uint8)
    return np.unpackbits(bits, count=count).astype(np.bool_)


def read_outputs(returned: object, split: Split | None) -> Outputs:
    """Sort an experiment's return value into metrics, remarks and details."""
    if not isinstance(returned, Mapping) or not returned:
        raise SuiteError(
            f'An experiment returns a dict such as {{"accuracy": 0.9}}, not {returned!r:.60}.'
        )
    outputs = Outputs({}, {}, {})
    test_size = length(split.x_test) if split else None
    for name, value in returned.items():
        if isinstance(value, str):
            outputs.remarks[str(name)] = value
        elif isinstance(value, Detail):
            text = msgspec.json.encode(value.value, enc_hook=lambda array: array.tolist())
            outputs.details[str(name)] = msgspec.json.decode(text)
        else:
            outputs.metrics[str(name)] = _metric(name, value, test_size)
    return outputs


def _metric(name: str, value: Any, expected: int | None) -> Metric:
    units = b""
    if isinstance(value, PerExample):
        hashes = row_hashes(value.of)
        value, units, expected = value.values, hashes.astype("<u8").tobytes(), len(hashes)
    array = as_array(value)
    if array.dtype.kind not in "biuf":
        raise SuiteError(f"Metric {name!r} is not numeric. Wrap other results in Detail(...).")
    if not np.isfinite(array).all():
        raise SuiteError(f"Metric {name!r} is NaN or infinite.")

    if array.ndim == 0:
        if isinstance(value, Exact):
            return Metric("exact", float(value))
        if array.dtype.kind == "b":
            return Metric("flag", float(array))
        counted = isinstance(value, Measured) or array.dtype.kind != "f" or expected is None
        return Metric("measured" if counted else "score", float(array))
    if array.shape != (expected,):
        raise SuiteError(
            f"Metric {name!r} has shape {array.shape}. Return a number, or one value for each of "
            f"the {expected or 0} test examples; wrap anything else in Detail(...)."
        )
    mean = float(array.mean(dtype=np.float64))
    if array.dtype.kind == "b":
        return Metric("hits", mean, len(array), pack_hits(array), units)
    return Metric("examples", mean, len(array), array.astype("<f8").tobytes(), units)
