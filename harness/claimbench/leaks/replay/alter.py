"""Change some rows of a data set enough to move any statistic, while keeping the data valid.

A category is only swapped for one that came earlier, and never dies out. Encoding categories
learns nothing but their names and order, so it gives the same result. File names, row numbers
and gaps stay as they are, and so do dates unless they are asked for.
"""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from claimbench.leaks.adapters import columns
from claimbench.leaks.adapters.tables import as_table, in_form_of
from claimbench.leaks.adapters.values import Rows, form, is_instance, shape
from claimbench.leaks.replay.plan import Alteration, ColumnUses
from claimbench.support.arrays import as_array

MOST_CODED_COLUMNS = 15  # more columns of small integers than this are pixels or counts
LEAST_UNALTERED = 3
YEARS_LATER = 28  # which has the same weekdays and leap days
NEW_WORDS = "zebrawood quixotic zebrawood"
OTHER_DIGITS = str.maketrans("0123456789", "0567891234")


def alter_rows(value: Any, rows: Rows, how: Alteration, uses: ColumnUses) -> Any:
    """A copy of a table, array or list in which the rows at these positions are changed."""
    table = as_table(value)
    if table is None:
        return _alter_whole_rows(value, rows)
    coded = {at for at in range(table.shape[1]) if columns.is_coded(table.iloc[:, at])}
    if len(coded) > MOST_CODED_COLUMNS or how.is_harder:
        coded = {at for at in coded if table.iloc[:, at].dtype.kind == "b"}
    rng = np.random.default_rng(int(how.is_harder))
    for at in range(table.shape[1]):
        column = table.iloc[:, at]
        if at in uses.labels or at in uses.keys:
            if how.labels:
                table.isetitem(at, _swap_categories(column, rows, cycle=at in uses.labels))
        elif at in uses.categories or at in coded or _holds_categories(column):
            if how.new_categories:
                table.isetitem(
                    at, _alter_column(column.astype(object).infer_objects(), rows, how, rng)
                )
            elif how.categories:
                is_encoded = at in uses.categories or column.nunique() <= columns.MOST_LEVELS
                table.isetitem(at, _swap_categories(column, rows, keep_rare=is_encoded))
        else:
            table.isetitem(at, _alter_column(column, rows, how, rng))
    return in_form_of(value, table, rows)


def alter_item(value: Any) -> Any:
    """A changed copy of one image, document or array."""
    if isinstance(value, str):
        text, words = value.rstrip(), value.split()
        repeated = " ".join(words[len(words) // 2 :])
        return f"{text} {repeated} {NEW_WORDS}{value[len(text) :]}"
    if isinstance(value, list | tuple):
        return type(value)(map(alter_item, value))
    if is_instance(value, "PIL.Image", "Image"):
        image = value.copy()
        pixels = np.asarray(value)
        image.frombytes(np.packbits(~pixels, axis=1) if value.mode == "1" else _stripe(pixels))
        return image
    if form(value) == "tensor" and shape(value):
        return value.new_tensor(_stripe(as_array(value)))
    return _stripe(value) if form(value) == "array" and value.dtype.kind in "iuf" else value


def _stripe(pixels: NDArray[Any]) -> NDArray[Any]:
    """Brighter and striped, so that gradients change as well as means."""
    top = 255 if pixels.dtype.kind in "iu" and pixels.max() <= 255 else float(pixels.max())
    stripes = np.indices(pixels.shape[:2]).sum(axis=0) // 3 % 2
    stripes = stripes.reshape(stripes.shape + (1,) * (pixels.ndim - stripes.ndim))
    changed = 0.4 * pixels + top * (0.25 + 0.35 * stripes)
    return np.ascontiguousarray(np.minimum(changed, top), pixels.dtype)


def _holds_categories(column: pd.Series) -> bool:
    """Whether a column holds names or ids that repeat."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if column.dtype.kind != "O" or columns.level_count(column) > column.count() / 2:
        return False
    numbers = _as_numbers(column)
    if numbers is not None:
        return columns.is_coded(numbers)
    return not (columns.is_text(column) or columns.is_date(column))


def _as_numbers(column: pd.Series) -> pd.Series | None:
    """The numbers in a column of strings, such as the csv module gives, if it is mostly those."""
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if numbers.count() > 0.7 * column.count() else None


def _swap_categories(
    column: pd.Series, rows: Rows, cycle: bool = False, keep_rare: bool = True
) -> pd.Series:
    """Give each row the next class, or else the second commonest category, to move the mode."""
    codes, _ = pd.factorize(column)
    rows = rows[codes[rows] >= 0]
    levels, first_rows = np.unique(codes, return_index=True)
    first_rows = first_rows[levels >= 0]
    if len(first_rows) < 2 or not len(rows):
        return column
    counts = np.bincount(codes[codes >= 0])
    names_the_split = np.ptp(codes[rows]) == 0 and counts[codes[rows[0]]] < 1.4 * len(rows)
    if names_the_split:
        return column
    if cycle:
        donors = first_rows[(codes[rows] + 1) % len(first_rows)]
    else:
        runner_up = first_rows[np.argsort(-counts, kind="stable")[1]]
        donors = np.where(runner_up < rows, runner_up, first_rows[0])
    is_swapped = (donors < rows) & ~np.isin(rows, first_rows)
    if keep_rare and not cycle:
        unaltered = counts - np.bincount(codes[rows], minlength=len(counts))
        is_swapped &= unaltered[codes[rows]] >= LEAST_UNALTERED
    if keep_rare and len(rows) > 2 * len(counts):  # the test rows may be encoded by themselves
        is_swapped[np.unique(codes[rows], return_index=True)[1]] = False
    order = np.arange(len(column))
    order[rows[is_swapped]] = donors[is_swapped]
    return column.take(order).set_axis(column.index)


def _alter_column(
    column: pd.Series, rows: Rows, how: Alteration, rng: np.random.Generator
) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column if columns.is_counter(column) else _shift(column, rows, how, rng)
    if columns.is_date(column):
        return _postpone(column, rows) if how.dates else column
    if column.dtype.kind != "O" or columns.is_file_name(column):
        return column
    changed, cells = column.copy(), column.iloc[rows].tolist()
    if columns.level_count(column) == np.inf:
        for row, cell in zip(rows, cells, strict=True):
            changed.iat[row] = alter_item(cell)
    elif (numbers := _as_numbers(column)) is not None:
        shifted = _alter_column(numbers, rows, how, rng).iloc[rows].tolist()
        changed.iloc[rows] = list(map(_written_like, cells, shifted))
    elif columns.is_text(column):
        changed.iloc[rows] = list(map(alter_item, cells))
    elif how.out_of_range:
        changed.iloc[rows] = list(map(_other_code, cells))
    return changed


def _postpone(column: pd.Series, rows: Rows) -> pd.Series:
    changed = column.copy()
    if column.dtype.kind == "M":
        changed.iloc[rows] = (column.iloc[rows] + pd.DateOffset(years=YEARS_LATER)).array
    elif column.dtype.kind == "O":
        changed.iloc[rows] = (
            column.iloc[rows]
            .str.replace(
                r"(?<![\d.])(19|20)\d\d\b", lambda year: str(int(year[0]) + YEARS_LATER), regex=True
            )
            .array
        )
    return changed


def _written_like(cell: Any, number: float) -> Any:
    if pd.isna(number):
        return cell
    return f"{number:.12g}" if isinstance(cell, str) else number


def _other_code(code: Any) -> Any:
    """A code in the same format: other digits if it has any, and otherwise a longer one."""
    if not isinstance(code, str):
        return code
    changed = code.translate(OTHER_DIGITS)
    return changed if changed != code else code + code[-1:] * 3


def _shift(column: pd.Series, rows: Rows, how: Alteration, rng: np.random.Generator) -> pd.Series:
    """Put most rows above all the others and a few below, keeping signs and missing values."""
    values = column.to_numpy(float, na_value=np.nan, copy=True)
    known, rows = values[np.isfinite(values)], rows[np.isfinite(values[rows])]
    if not len(rows):
        return column
    low, high = known.min(), known.max()
    if how.out_of_range:
        span = (high - low or 1.0) * 10 ** rng.uniform(-0.3, 0.7)  # unequal, to reorder any ranking
        above = high + span * rng.uniform(0.5, 1.5, len(rows))
        below = low / 2 if low >= 0 else low - span
        if (known % 1 == 0).all():
            above, below = np.ceil(above), np.floor(below)
    else:
        top_tenth = np.sort(known)[-max(len(known) // 10, 2) :]
        above, below = rng.choice(top_tenth, len(rows)), low
    goes_below = np.arange(len(rows)) % 8 == rng.integers(1, 8)
    values[rows] = np.where(goes_below, below, above)
    if column.dtype.kind in "iu":
        limits = np.iinfo(getattr(column.dtype, "numpy_dtype", column.dtype))
        values = values.clip(limits.min, limits.max)
    changed = column.copy()
    changed.iloc[rows] = pd.Series(values[rows]).astype(column.dtype).array
    return changed


def _alter_whole_rows(value: Any, rows: Rows) -> Any:
    is_chosen = np.isin(np.arange(shape(value)[0]), rows)
    if form(value) == "sparse":
        scaling = scipy.sparse.diags_array(np.where(is_chosen, 5.0, 1.0))
        return type(value)(scaling @ value, dtype=value.dtype)
    pairs = zip(value, is_chosen, strict=True)
    items = [alter_item(item) if chosen else item for item, chosen in pairs]
    if form(value) == "list":
        return items
    stacked = np.stack(list(map(as_array, items)))
    return value.new_tensor(stacked) if form(value) == "tensor" else stacked
