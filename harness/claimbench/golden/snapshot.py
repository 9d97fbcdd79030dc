"""Arrays, tables and text in a form that is stored, and compared, line by line."""

import difflib
import json
import math
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from claimbench.errors import SuiteError
from claimbench.support.arrays import array_differences, as_array

MOST_VALUES = 1_000_000


class Piece(msgspec.Struct, omit_defaults=True):
    """A text, or an array with one line for each row. A table is one piece for each column."""

    kind: Literal["text", "integers", "floats"]
    lines: list[str]
    shape: list[int] = []

    def __post_init__(self) -> None:
        if self.kind != "text":
            self.array()

    def array(self) -> NDArray[Any]:
        words = " ".join(self.lines).split()
        return np.array(words, np.float64 if self.kind == "floats" else np.int64).reshape(
            self.shape
        )


def snapshot(value: Any, name: str = "output") -> dict[str, Piece]:
    if isinstance(value, str):
        return {name: Piece("text", value.split("\n"))}
    if hasattr(value, "tocsr"):
        _require_small(name, math.prod(value.shape))
        value = value.toarray()
    if hasattr(value, "iloc"):
        frame = value.to_frame() if value.ndim == 1 else value
        columns = {f"column {label}": column.to_numpy() for label, column in frame.items()}
        value = {"columns": list(map(str, frame)), "index": frame.index.to_numpy(), **columns}
    if isinstance(value, Mapping):
        prefix = "" if name == "output" else f"{name}."
        parts = [snapshot(item, f"{prefix}{key}") for key, item in value.items()]
        return {label: piece for part in parts for label, piece in part.items()}
    if value is None:
        raise SuiteError(f"{name} is None. Return an array, a table, text, or a dict of those.")

    array = as_array(value)
    _require_small(name, array.size)
    rows = (
        array.reshape(-1, array.shape[-1])
        if array.ndim > 1 and array.size
        else array.reshape(-1, 1)
    )
    if array.dtype.kind == "c":
        return snapshot({"real": array.real, "imaginary": array.imag}, name)
    if array.dtype.kind not in "biuf":
        lines = [json.dumps(list(map(str, row)), ensure_ascii=False)[1:-1] for row in rows]
        return {name: Piece("text", lines)}
    floats = array.dtype.kind == "f"
    lines = [" ".join(map(str, row if floats else row.astype(np.int64))) for row in rows]
    return {name: Piece("floats" if floats else "integers", lines, list(array.shape))}


def _require_small(name: str, size: int) -> None:
    if size > MOST_VALUES:
        raise SuiteError(f"{name} has {size:,} values; a golden holds at most {MOST_VALUES:,}.")


def differences(
    expected: Mapping[str, Piece], actual: Mapping[str, Piece], rtol: float, atol: float
) -> list[str]:
    """Lines that say where two snapshots differ. Empty if they match."""
    lines = [f"{name}: no longer returned" for name in expected if name not in actual]
    for name, new in actual.items():
        old = expected.get(name)
        if old is None:
            lines.append(f"{name}: not in the golden file")
        elif (old.kind, old.shape) != (new.kind, new.shape):
            lines.append(f"{name}: was {old.kind} {old.shape}, is {new.kind} {new.shape}")
        elif new.kind != "text":
            lines += array_differences(name, old.array(), new.array(), rtol, atol)
        elif old.lines != new.lines:
            diff = difflib.unified_diff(old.lines, new.lines, "golden", "now", n=1, lineterm="")
            lines += [f"{name}: the text differs", *(f"  {line}" for line in list(diff)[:20])]
    return lines
