"""Change some rows of a data set enough to move any statistic, while keeping the data valid.

Categories are only swapped for others that came earlier, so that encoding them (which learns
nothing but their names and order) gives the same result. Identifiers and dates stay as they are.
"""

import re
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from claimbench.leaks.adapters.tables import as_table, in_form_of
from claimbench.leaks.adapters.values import Rows, form, is_instance, shape
from claimbench.leaks.tracking.trace import Plan, Strength
from claimbench.support.arrays import as_array

MOST_LEVELS = 20
MOST_CODED_COLUMNS = 15  # more columns of small integers than this are pixels or counts
IDENTIFIER = re.compile(r"(^|[_ ])(id|ID|Id|idx|index|key)$|[a-z]I[Dd]$|^Unnamed")
NEW_WORDS = "zebrawood quixotic zebrawood"

Column = NDArray[Any]


def is_text(column: pd.Series) -> bool:
    """Whether a column holds prose, as opposed to names of categories, paths or dates."""
    texts = [text for text in column.iloc[:200] if isinstance(text, str)]
    words = [len(re.findall(r"(?<!\S)[^\W\d]{2}|[\u3040-\u9fff]", text)) for text in texts]
    variety = len(set(texts)) / max(len(texts), 1)
    return bool(texts) and float(np.mean(words)) >= (1.5 if variety > 0.5 else 3.5)


def is_identifier(name: object, column: pd.Series) -> bool:
    if column.dtype.kind in "iuf":
        is_count = bool((np.diff(np.sort(column.to_numpy(float, na_value=np.nan))) == 1).all())
        return is_count or (bool(IDENTIFIER.search(str(name))) and column.nunique() > MOST_LEVELS)
    return column.dtype.kind in "mM" or not (is_text(column) or _levels(column) <= len(column) / 2)


def _levels(column: pd.Series) -> float:
    try:
        return int(column.nunique())
    except TypeError:  # lists or arrays in cells
        return np.inf


def alter_rows(value: Any, rows: Rows, labels: set[int], plan: Plan) -> Any:
    """A copy in which these rows are changed. ``labels`` are the columns of class labels."""
    table, strength = as_table(value), plan.strength
    if table is None:
        return _alter_whole_rows(value, rows)
    columns = [table.iloc[:, at] for at in range(table.shape[1])]
    coded = [_is_coded(column) for column in columns]
    rng = np.random.default_rng(0)
    for at, (name, column) in enumerate(zip(table.columns, columns, strict=True)):
        is_category = coded[at] and sum(coded) <= MOST_CODED_COLUMNS
        is_key = name in plan.join_keys
        if (is_key or at in labels) and strength != "inputs and labels":
            continue
        if at in labels or is_category:
            changed = _swap_categories(column, rows, cycle=at in labels)
        elif column.dtype.kind in "iuf":
            keeps = is_key or is_identifier(name, column)
            changed = column if keeps else _shift(column, rows, strength, rng)
        else:
            changed = _alter_strings(name, column, rows, strength, rng)
        table.isetitem(at, changed)
    return in_form_of(value, table, rows)


def alter_item(value: Any) -> Any:
    """A changed copy of one image, document or array."""
    if isinstance(value, str):
        words = value.split(" ")
        return " ".join([*words[len(words) // 3 :], NEW_WORDS])
    if isinstance(value, list | tuple):
        return type(value)(map(alter_item, value))
    if is_instance(value, "PIL.Image", "Image"):
        image = value.copy()
        pixels = np.asarray(value)
        image.frombytes(np.packbits(~pixels, axis=1) if value.mode == "1" else _scramble(pixels))
        return image
    if form(value) == "tensor" and shape(value):
        return value.new_tensor(_scramble(as_array(value)))
    return _scramble(value) if form(value) == "array" and value.dtype.kind in "iuf" else value


def _scramble(pixels: Column) -> Column:
    """Brighter and striped, so that gradients change as well as means."""
    top = 255 if pixels.dtype.kind in "iu" and pixels.max() <= 255 else float(pixels.max())
    stripes = np.indices(pixels.shape[:2]).sum(axis=0) // 3 % 2
    stripes = stripes.reshape(stripes.shape + (1,) * (pixels.ndim - stripes.ndim))
    changed = 0.4 * pixels + top * (0.25 + 0.35 * stripes)
    return np.ascontiguousarray(np.minimum(changed, top), pixels.dtype)


def _is_coded(column: pd.Series) -> bool:
    if column.dtype.kind not in "biuf" or not 1 < column.nunique() <= MOST_LEVELS:
        return False
    return bool((column.dropna().astype(float) % 1 == 0).all())


def _swap_categories(column: pd.Series, rows: Rows, cycle: bool) -> pd.Series:
    """Give each row the next class, or else the second commonest category, to move the mode."""
    codes, _ = pd.factorize(column)
    levels, first = np.unique(codes, return_index=True)
    first = first[levels >= 0]
    is_split = np.ptp(codes[rows]) == 0 and (codes == codes[rows[0]]).sum() < 1.4 * len(rows)
    if len(first) < 2 or is_split:
        return column
    runner_up = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[1]
    donors = first[(codes[rows] + 1) % len(first) if cycle else np.full(len(rows), runner_up)]
    usable = (codes[rows] >= 0) & (donors < rows) & ~np.isin(rows, first)
    order = np.arange(len(column))
    order[rows[usable]] = donors[usable]
    return column.take(order).set_axis(column.index)


def _shift(column: pd.Series, rows: Rows, strength: Strength, rng: np.random.Generator) -> Any:
    """Put most rows above all the others and a few below, keeping signs and missing values."""
    values = column.to_numpy(float, na_value=np.nan, copy=True)
    known, rows = values[np.isfinite(values)], rows[np.isfinite(values[rows])]
    if not len(rows):
        return column
    low, high = known.min(), known.max()
    span = (high - low or 1.0) * 10 ** rng.uniform(-0.3, 0.7)  # unequal, to reorder any ranking
    above = high + span * rng.uniform(0.5, 1.5, len(rows)) + (column.dtype.kind != "f")
    below = low / 2 if low >= 0 else low - span
    if strength == "inputs, within their range":
        above, below = rng.choice(np.sort(known)[-max(len(known) // 10, 2) :], len(rows)), low
    values[rows] = np.where(np.arange(len(rows)) % 8 == rng.integers(1, 8), below, above)
    if (known % 1 == 0).all():
        values = np.floor(values)
    if column.dtype.kind in "iu":
        limits = np.iinfo(getattr(column.dtype, "numpy_dtype", column.dtype))
        values = values.clip(limits.min, limits.max)
    changed = column.copy()
    changed.iloc[rows] = pd.Series(values[rows]).astype(column.dtype).array
    return changed


def _alter_strings(
    name: object, column: pd.Series, rows: Rows, strength: Strength, rng: np.random.Generator
) -> pd.Series:
    if column.dtype.kind in "mM" or _levels(column) == np.inf:
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _swap_categories(column, rows, cycle=False)
    changed, numbers = column.copy(), pd.to_numeric(column, errors="coerce")
    if numbers.notna().mean() > 0.7 and not _is_coded(numbers):  # as the csv module gives them
        if not is_identifier(name, numbers):
            rows = rows[numbers.notna().to_numpy()[rows]]
            shifted = _shift(numbers, rows, strength, rng).iloc[rows]
            pairs = zip(column.iloc[rows], shifted, strict=True)
            changed.iloc[rows] = [
                f"{new:.12g}" if isinstance(old, str) else new for old, new in pairs
            ]
    elif is_text(column):
        changed.iloc[rows] = [alter_item(text) for text in column.iloc[rows]]
    elif not is_identifier(name, column):
        return _swap_categories(column, rows, cycle=False)
    return changed


def _alter_whole_rows(value: Any, rows: Rows) -> Any:
    chosen = np.isin(np.arange(shape(value)[0]), rows)
    if form(value) == "sparse":
        scaling = scipy.sparse.diags_array(np.where(chosen, 5.0, 1.0))
        return type(value)(scaling @ value, dtype=value.dtype)
    items = [alter_item(one) if pick else one for one, pick in zip(value, chosen, strict=True)]
    if form(value) == "list":
        return items
    stacked = np.stack(list(map(as_array, items)))
    return value.new_tensor(stacked) if form(value) == "tensor" else stacked
