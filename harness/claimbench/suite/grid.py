"""Turn a grid of parameters into the rows of a table."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from claimbench.errors import SuiteError
from claimbench.suite.experiment import params_key

MOST_CELLS = 100_000

Grid = Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]]


def expand(grid: Grid) -> list[dict[str, Any]]:
    """The rows of a grid: all combinations of a dict's lists, or a list of dicts as it is."""
    if isinstance(grid, Mapping):
        for name, values in grid.items():
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise SuiteError(f"The grid needs a list of values for {name!r}, not {values!r}.")
        combinations = itertools.islice(itertools.product(*grid.values()), MOST_CELLS + 1)
        grid = [dict(zip(grid, values, strict=True)) for values in combinations]
    if not 1 <= len(grid) <= MOST_CELLS:
        raise SuiteError(f"A grid must have between 1 and {MOST_CELLS:,} cells.")
    cells = [{name: _plain(name, value) for name, value in row.items()} for row in grid]
    if len(set(map(params_key, cells))) < len(cells):
        raise SuiteError("The grid has the same cell twice.")
    return cells


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) in (list, tuple):
        return type(value)(_plain(name, item) for item in value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise SuiteError(
        f"Grid values are numbers, text, None or tuples of them, but {name!r} has a "
        f"{type(value).__name__}. List names in the grid, and look the objects up by name."
    )
