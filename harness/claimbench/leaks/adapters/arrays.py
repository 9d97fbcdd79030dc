"""What the operations of NumPy, pandas, polars and torch do to rows. They share most names."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from claimbench.leaks.adapters.columns import levels_of
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import as_number, as_pandas, form, is_array, shape
from claimbench.leaks.runtime.calls import Call

SIZES = {"len", "shape", "size", "ndim", "dtype", "numel", "range", "print", "isinstance", "format"}
LISTINGS = {"unique", "nunique", "columns", "dtypes", "keys", "set", "categories", "select_dtypes"}
"""These learn only which columns or categories there are, which is taken as harmless."""
REDUCTIONS = {
    "mean", "median", "std", "var", "sum", "min", "max", "nanmean", "nanmedian", "nanstd", "nanmin",
    "nanmax", "average", "ptp", "percentile", "nanpercentile", "quantile", "mode", "value_counts",
    "describe", "nunique", "unique", "bincount", "histogram", "corr", "cov", "corrcoef", "agg",
    "aggregate", "count", "size", "most_common", "columns", "dtypes",
}  # fmt: skip
ROBUST_REDUCTIONS = {"mode", "median", "value_counts"}
"""A minority of altered rows may not move these, or the commonest value that they give."""
POOLS_AND_SPREADS = {
    "rank", "rankdata", "qcut", "zscore", "scale", "minmax_scale", "maxabs_scale", "robust_scale",
}  # fmt: skip
"""Like a grouped ``transform``, these pool all rows and then give each row its own value."""
SELECTIONS = {
    "sample", "sort_values", "sort_index", "take", "permutation", "choice", "dropna", "drop",
    "drop_duplicates", "query", "head", "tail", "nlargest", "nsmallest", "filter", "compress",
    "drop_nulls", "slice", "sort",
}  # fmt: skip
REORDERINGS = SELECTIONS | {
    "reindex", "permuted", "sorted", "choices", "merge", "join", "apply", "get_group", "explode",
    "extract", "reversed",
}  # fmt: skip
SORTS = {"sort", "sorted", "sort_values", "choice", "permutation"}
"""Even with as many rows as before, their results never have them in the same order."""
FILTERS = {"query", "drop", "delete", "compress", "filter"}
BY_POSITION = {"delete", "take", "repeat", "tile", "flip", "flipud", "roll"}
JOINS = {
    "concat", "concatenate", "vstack", "hstack", "cat", "append", "extend", "row_stack", "stack",
    "array", "asarray", "Add",
}  # fmt: skip
LOOKUPS = {"", "choice", "choices", "repeat", "tile", "take"}  # an index has no name
PRODUCTS = {"MatMult", "dot", "matmul"}
RESHAPES = {"reshape", "view", "ravel", "flatten"}
ITERATORS = {"zip", "enumerate", "map", "iter", "tqdm", "iterrows", "itertuples", "items"}
CHOOSERS = {"max", "min", "argmax", "argmin", "nanargmax", "nanargmin", "idxmax", "idxmin"}
RANKERS = {"sorted", "sort", "argsort", "sort_values", "nlargest", "nsmallest"}
MATCHES = {"Eq", "NotEq", "Sub", "eq", "ne", "equal", "isclose", "subtract"}
ORDERS = {"Gt", "GtE", "Lt", "LtE"}
TOTALS = {"Add", "sum", "mean", "average"}

READER = re.compile(r"read|load|fetch|^make_|^from(file|txt)|genfromtxt|^scan_|^open$|^connect$")
RANDOM = re.compile(r"rand|^normal$|bernoulli|poisson|^rvs$")
GENERATORS = ("numpy", "random", "torch", "scipy.stats")
QUERIES = {"read_sql", "read_sql_query", "read_database", "collect", "fetchall"}
ENCODERS = {"get_dummies", "to_dummies", "factorize", "Categorical"}


def role_of(call: Call) -> Role | None:
    if call.name in QUERIES:
        return Role.QUERY
    if call.name in ENCODERS:
        return Role.ENCODE
    if call.module.startswith("pandas.plotting") or (call.package, call.name) == ("pandas", "plot"):
        return Role.PLOT
    if call.name == "shuffle" and "random" in call.module:
        return Role.SHUFFLE
    return None


def is_random_draw(call: Call) -> bool:
    return "random" in call.module or bool(RANDOM.search(call.name))


def is_indexer(value: Any) -> bool:
    """Whether this is ``table.loc`` or one of its kin."""
    return type(value).__module__ == "pandas.core.indexing"


def is_grouped(value: Any) -> bool:
    return isinstance(value, DataFrameGroupBy | SeriesGroupBy)


def is_along_rows(call: Call) -> bool:
    """Whether a reduction gives one value for each row."""
    axis = call.keyword("axis", "dim")
    if axis is None and call.arguments and "tile" not in call.name:
        axis = call.arguments[-1]  # the last argument of a percentile is no axis
    if isinstance(axis, str):
        return axis == "columns"
    return all(map(as_number, axis if isinstance(axis, tuple) else (axis,)))


def encoded_levels(call: Call, result: Any) -> list[frozenset[object]]:
    """The values of each column that this call took for categories."""
    is_cast = call.name == "astype" and "category" in map(str, call.arguments[:1])
    if not (is_cast or call.name in ENCODERS):
        return []
    data = as_pandas(next(filter(is_array, call.operands), None))
    if not isinstance(data, pd.DataFrame):
        return [levels_of(data)] if len(shape(data)) == 1 else []
    kept = () if is_cast else getattr(result, "columns", ())
    return [levels_of(column) for name, column in data.items() if name not in kept]


def key_levels(call: Call) -> list[frozenset[object]]:
    """The values of each column that two tables are merged by."""
    tables = [as_pandas(value) for value in call.operands if len(shape(value)) == 2]
    tables = [table for table in tables if isinstance(table, pd.DataFrame)]
    if call.name not in ("merge", "join") or len(tables) < 2:
        return []
    named = [call.keyword(name) for name in ("on", "left_on", "right_on")]
    keys = {key for names in named for key in (names if form(names) == "list" else [names])}
    if keys == {None}:
        keys = set.intersection(*(set(table.columns) for table in tables))
    return [levels_of(table[key]) for table in tables for key in keys if key in table.columns]


def table_behind(view: Any) -> Any:
    """The NumPy array that a view is one row of, if any."""
    if not (isinstance(view, np.ndarray) and isinstance(view.base, np.ndarray)):
        return None
    return view.base if view.base.shape[1:] == view.shape and view.base.flags.c_contiguous else None
