"""Data sets, experiments and the cells of their grids."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

import msgspec

from claimbench.errors import SuiteError
from claimbench.suite.quantity import Quantity
from claimbench.suite.split import Split

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PROFILES = ("quick", "standard", "full")
Role = Literal["lead", "result", "background"]
ROLES = get_args(Role)

Details = dict["Cell", list[dict[str, Any]]]
"""For each cell, the `Detail` values of each seed."""
Drawing = TypeVar("Drawing", bound=Callable[["Figure", Details], None])


@dataclass(frozen=True, eq=False)
class Dataset:
    """A function that returns a `Split`, as `Suite.dataset` registers it."""

    name: str
    function: Callable[..., Split]
    wants: tuple[str, ...]
    place: str
    fresh: bool = False
    """Each seed draws new examples."""

    def __call__(self, *args: Any, **kwargs: Any) -> Split:
        return self.function(*args, **kwargs)


@dataclass(eq=False)
class Cell:
    """One row of a table. ``cell["accuracy"]`` is a quantity to make claims about."""

    experiment: Experiment = field(repr=False)
    params: dict[str, Any]
    cited: dict[str, float] = field(default_factory=dict)

    def __getitem__(self, metric: str) -> Reading:
        return Reading(self, metric)

    def cite(self, **figures: float) -> None:
        """Show the article's figures beside ours, each given as ``metric=figure``."""
        self.cited.update(figures)

    @cached_property
    def key(self) -> str:
        """The parameters in a form that does not depend on their order."""
        return params_key(self.params)

    @property
    def label(self) -> str:
        """The parameters as a reader sees them: ``C=1.0, kernel=rbf``."""
        return params_label(self.params)

    def __str__(self) -> str:
        return f"{self.experiment.id} {self.label}".strip()


@dataclass(frozen=True)
class Reading(Quantity):
    """One metric of one cell, as ``cell["accuracy"]`` gives it."""

    cell: Cell
    metric: str

    def __str__(self) -> str:
        return f"{self.metric}({self.cell.label})" if self.cell.params else self.metric


def readings_of(quantity: Quantity) -> list[Reading]:
    """The metrics of single cells that a quantity is computed from."""
    return [variable for variable in quantity.variables() if isinstance(variable, Reading)]


@dataclass(frozen=True)
class Plot:
    """What a table's plot shows. `Experiment.plot` describes the fields."""

    metrics: Sequence[str]
    x: str | None = None
    baselines: Mapping[Cell, Cell] = field(default_factory=dict)
    """For each cell, the one that its gain is measured from."""


@dataclass(eq=False)
class Experiment:
    """A function run for every cell of a grid and every seed: one table of the report."""

    id: str
    function: Callable[..., Any]
    dataset: Dataset | None
    seeds: Mapping[str, int]
    wants: tuple[str, ...]
    priority: int
    declared_in: Path
    place: str
    cells: list[Cell] = field(default_factory=list)
    figures: list[Callable[[Figure, Details], None]] = field(default_factory=list)
    listings: dict[str, str] = field(default_factory=dict)
    subtables: dict[str, list[str]] = field(default_factory=dict)
    title: str = ""
    role: Role = "result"
    cites: str = "article"
    chosen_plot: Plot | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __getitem__(self, metric: str) -> Reading:
        return self.at()[metric]

    def at(self, **params: Any) -> Cell:
        """The one cell whose parameters include these, as in ``svm.at(C=1.0)``."""
        matches = [cell for cell in self.cells if params.items() <= cell.params.items()]
        if len(matches) != 1:
            labels = "; ".join(cell.label for cell in (matches or self.cells)[:12])
            raise SuiteError(
                f"{self.id}.at({params_label(params)}) matches {len(matches)} cells, "
                f"and must match one of: {labels}."
            )
        return matches[0]

    def plot(
        self, *metrics: str, x: str | None = None, baseline: Mapping[str, Any] | None = None
    ) -> None:
        """Choose what this table's plot shows, in place of the report's own choice.

        Parameters
        ----------
        *metrics : str
            One panel for each. With none, no plot is drawn.
        x : str, optional
            A numeric grid parameter to draw curves along. By default, the one with the most
            values, if it has at least three.
        baseline : dict, optional
            Show each row's paired difference from the row that has these grid values and otherwise
            its own, in the plot and in the table. If there is no such row, it is the only row with
            these values.

        Examples
        --------
        >>> from claimbench import Suite
        >>> @Suite("demo").experiment(grid={"kernel": ["linear", "rbf"], "C": [1, 10]})
        ... def svm(kernel, C): ...
        >>> svm.plot("accuracy", baseline={"kernel": "linear"})
        """
        if x and not is_numeric(x, self.cells):
            raise SuiteError(f"x must name a grid parameter of {self.id} that is always a number.")
        self.chosen_plot = Plot(metrics, x, self._baselines(baseline) if baseline else {})

    def _baselines(self, values: Mapping[str, Any]) -> dict[Cell, Cell]:
        by_key = {cell.key: cell for cell in self.cells}
        # The grid's own values make the key, since 1 equals 1.0 but is written otherwise.
        first = next((c for c in self.cells if values.items() <= c.params.items()), None)
        own_values = {name: (first or self.at(**values)).params[name] for name in values}
        found = {cell: by_key.get(params_key(cell.params | own_values)) for cell in self.cells}
        only = None if all(found.values()) else self.at(**values)
        pairs = {cell: baseline or only for cell, baseline in found.items()}
        return {cell: other for cell, other in pairs.items() if other and other is not cell}

    def figure(self, draw: Drawing) -> Drawing:
        """Add ``draw(figure, details)`` to this table. Its docstring is the caption."""
        self.figures.append(draw)
        return draw

    def listing(self, title: str, source: str) -> None:
        """Show ``source``, which is Python or a unified diff, above this table under ``title``."""
        self.listings[title] = source

    def subtable(self, title: str, metrics: Iterable[str]) -> None:
        """Show some metrics in a grid of their own, as when they describe another model.

        Parameters
        ----------
        title : str
            A few words, shown above that grid and under those metrics' plots.
        metrics : list of str
            Names that the experiment returns.
        """
        self.subtables[title] = list(metrics)

    def seeds_in(self, profile: str) -> int:
        """The seed count of the largest declared profile up to this one; 0 if there is none."""
        declared = [name for name in PROFILES[: PROFILES.index(profile) + 1] if name in self.seeds]
        return self.seeds[declared[-1]] if declared else 0


def is_numeric(parameter: str, cells: Iterable[Cell]) -> bool:
    """Whether a parameter is a finite number in every cell, and so can be an axis."""
    values = (cell.params.get(parameter) for cell in cells)
    return all(isinstance(value, Real) and math.isfinite(value) for value in values)


def params_key(params: Mapping[str, Any]) -> str:
    """`Cell.key`, for parameters read from a file."""
    return msgspec.json.encode(params, order="sorted").decode()


def params_label(params: Mapping[str, Any]) -> str:
    """`Cell.label`, for parameters read from a file."""
    return ", ".join(f"{name}={value}" for name, value in params.items())


def wanted_arguments(
    function: Callable[..., object],
    offered: Sequence[str],
    *,
    given: Iterable[str] = (),
    data: bool,
) -> tuple[str, ...]:
    """Which of the ``offered`` arguments a function names, checking that it can be called."""
    signature = inspect.signature(function)
    wants = tuple(name for name in offered if name in signature.parameters)
    if clash := set(given) & set(offered):
        raise SuiteError(f"{sorted(clash)} cannot be in a grid: claimbench supplies that itself.")
    try:
        signature.bind(*([None] if data else []), **dict.fromkeys([*wants, *given]))
    except TypeError as error:
        expected = ", ".join(["data", *given] if data else given)
        raise SuiteError(
            f"{function.__name__}{signature} cannot be called: {error}. It should take "
            f"({expected}) and any of: {', '.join(offered)}."
        ) from None
    return wants
