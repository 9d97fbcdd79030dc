"""Small summaries of values, to compare between runs."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from claimbench.leaks.adapters.values import as_pandas, form, shape
from claimbench.support.arrays import as_array
from claimbench.support.state import fitted_state

MOST_PARTS = 2000
MOST_VALUES = 2_000_000
BIG = 1e3  # beyond the arcsinh of any float
SINGLE_PRECISION, DOUBLE_PRECISION = 1e-5, 1e-9


@dataclass(frozen=True)
class Sketch:
    """One number for each row of a value, or for each part of one that has no rows."""

    layout: tuple[int, ...]
    numbers: NDArray[np.float64]
    tolerance: float

    def differs(self, other: "Sketch") -> NDArray[np.bool_]:
        if self.layout != other.layout or len(self.numbers) != len(other.numbers):
            return np.ones(max(len(self.numbers), 1), np.bool_)
        return np.asarray(np.abs(self.numbers - other.numbers) > self.tolerance)


def sketch(value: Any) -> Sketch:
    """A fixed random projection of each row, or of each array in an object's state."""
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        value = [value]
    if not shape(value):
        parts = [sketch(np.ravel(part)) for _, part in islice(fitted_state(value), MOST_PARTS)]
        numbers = np.concatenate([[], *(part.numbers for part in parts)])
        return Sketch((len(parts),), numbers, max((part.tolerance for part in parts), default=0))
    matrix, tolerance = _numeric(as_pandas(value))
    width = matrix.shape[1]
    return Sketch((width,), np.asarray(matrix @ _weights(width)), tolerance * max(width, 1) ** 0.5)


def _numeric(value: Any) -> tuple[Any, float]:
    """A matrix with a row for each row, squashed so that a large column hides no small one."""
    if form(value) == "sparse":
        matrix = scipy.sparse.csr_array(value.reshape(value.shape[0], -1), dtype=float, copy=True)
        matrix.data = np.arcsinh(np.nan_to_num(matrix.data))
        return matrix, 1e-6
    if form(value) == "list" and _are_records(value):
        value = pd.DataFrame(value)
    if isinstance(value, pd.DataFrame) and value.dtypes.astype(str).nunique() > 1:
        columns = [_numeric(column) for _, column in value.items()]
        return np.hstack([part for part, _ in columns]), max(limit for _, limit in columns)
    if form(value) == "list":
        return _summaries(value)[:, None], SINGLE_PRECISION
    if isinstance(value, pd.Series) and isinstance(
        value.dtype, pd.StringDtype | pd.CategoricalDtype
    ):
        codes, levels = pd.factorize(value)  # a gap has the code -1, and so takes the last summary
        return _summaries([*levels, None])[codes, None], SINGLE_PRECISION
    array = as_array(value)
    flat = array.reshape(len(array), array[:1].size)
    if array.dtype.kind in "mM":
        flat = flat.astype(np.int64)
    elif array.dtype.kind not in "biuf":
        return _summaries(flat.ravel().tolist()).reshape(flat.shape), SINGLE_PRECISION
    stride = min(flat.size // MOST_VALUES, flat.shape[1] // 128) | 1  # of many pixels, some will do
    is_single = array.dtype.kind == "f" and array.dtype.itemsize < 8
    return _squashed(flat[:, ::stride]), SINGLE_PRECISION if is_single else DOUBLE_PRECISION


def _are_records(items: Any) -> bool:
    """Whether these are dicts with the same keys, which are much quicker to sketch as a table."""
    return len(items) > 1 and all(
        type(item) is dict and item.keys() == items[0].keys() for item in items
    )


def _squashed(numbers: Any) -> NDArray[np.float64]:
    squashed = np.arcsinh(np.asarray(numbers, np.float64))
    if np.isfinite(squashed.sum()):
        return np.asarray(squashed)
    return np.asarray(np.nan_to_num(squashed, nan=-BIG / 2, posinf=BIG, neginf=-BIG))


def _summaries(items: Any) -> NDArray[np.float64]:
    """One number for each item of any kind."""
    numbers, others = np.zeros(len(items)), np.zeros(len(items))
    known: dict[Any, float] = {}
    for at, item in enumerate(items):
        if form(item) == "number":
            numbers[at] = item
        elif item is None or item is pd.NA:
            numbers[at] = np.nan
        elif isinstance(item, str | bytes | pd.Interval | pd.Timestamp | pd.Timedelta | pd.Period):
            if item not in known:
                known[item] = zlib.crc32(str(item).encode(errors="replace")) / 2**22
            others[at] = known[item]
        else:
            parts = sketch(item).numbers
            others[at] = parts @ _weights(len(parts))
    return _squashed(numbers) + others


@lru_cache(maxsize=64)
def _weights(count: int) -> NDArray[np.float64]:
    return np.random.default_rng(0).uniform(0.5, 1.5, count)
