"""An output as format 1 would have stored it, to compare with a file of that format.

Format 1 holds whatever is not an array of numbers as the text that ``str`` gives. That cannot be
turned back into values, so today's output is turned into the same text.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimbench.golden.pieces import Piece, as_rows, require_small
from claimbench.golden.snapshot import ROOT
from claimbench.support.arrays import as_dense, is_sparse

TIME_UNITS = ("ns", "us", "ms", "s")  # pandas 2 stores times in the first, and pandas 3 in any


def snapshot(value: Any, stored: Mapping[str, Piece], name: str = ROOT) -> dict[str, Piece]:
    """The pieces of ``value``, with times in the unit of the ``stored`` piece of that ``name``."""
    if isinstance(value, str):
        return {name: Piece("text", value.split("\n"))}
    if is_sparse(value):
        require_small(name, math.prod(value.shape))
    if hasattr(value, "iloc"):
        frame = value.to_frame() if value.ndim == 1 else value
        columns = {f"column {label}": column.to_numpy() for label, column in frame.items()}
        value = {"columns": list(map(str, frame)), "index": frame.index.to_numpy(), **columns}
    if isinstance(value, Mapping):
        prefix = "" if name == ROOT else f"{name}."
        parts = [snapshot(item, stored, f"{prefix}{key}") for key, item in value.items()]
        return {label: piece for part in parts for label, piece in part.items()}

    array = as_dense(value)
    require_small(name, array.size)
    if array.dtype.kind == "c":
        return snapshot({"real": array.real, "imaginary": array.imag}, stored, name)
    if array.dtype.kind in "biuf":
        return {name: Piece.of_numbers(array if array.dtype.kind == "f" else array.astype("i8"))}
    if array.dtype.kind in "mM":
        for unit in TIME_UNITS:
            converted = array.astype(f"{array.dtype.kind}8[{unit}]")
            lossless = np.array_equal(converted.astype(array.dtype), array, equal_nan=True)
            if lossless and _as_text(converted) == stored.get(name):
                return {name: stored[name]}
    return {name: _as_text(array)}


def _as_text(array: NDArray[Any]) -> Piece:
    lines = [json.dumps(list(map(str, row)), ensure_ascii=False)[1:-1] for row in as_rows(array)]
    return Piece("text", lines)
