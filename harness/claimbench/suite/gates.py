"""Gates as a user declares them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from claimbench.errors import SuiteError
from claimbench.suite.experiment import Cell
from claimbench.suite.metric_names import convention

DEFAULT_SEEDS = 10


@dataclass(frozen=True)
class MinDrop:
    """The smallest worsening that must not go unseen: an amount, or a share of the old value."""

    amount: float
    relative: bool = False

    @classmethod
    def parse(cls, given: float | str) -> "MinDrop":
        """Read ``0.02`` or ``"5%"``.

        >>> MinDrop.parse("5%").of(-40), MinDrop.parse(0.02).of(-40)
        (2.0, 0.02)
        """
        text = str(given).strip()
        try:
            amount = float(text.removesuffix("%"))
        except ValueError:
            amount = math.nan
        if not 0 < amount < math.inf:
            raise SuiteError(f'min_drop is a number above 0, or a share such as "5%", not {text}.')
        return cls(amount / 100, relative=True) if text.endswith("%") else cls(amount)

    def of(self, old: float) -> float:
        return self.amount * abs(old) if self.relative else self.amount


@dataclass(frozen=True)
class Guard:
    """What to hold a metric to. None stands for what was neither stated nor known from its name."""

    metric: str
    lower_is_better: bool | None
    min_drop: MinDrop | None
    by: tuple[str, ...] = ()
    """The ways to slice the test set."""


@dataclass(frozen=True, eq=False)
class Gate:
    """A guard on some cells of one experiment."""

    cells: list[Cell]
    guard: Guard
    seeds: int | None
    at_least: float | None
    at_most: float | None
    place: str

    @property
    def metric(self) -> str:
        return self.guard.metric

    def seeds_in(self, profile: str) -> int:
        """How many seeds it runs; 0 if its experiment is not in this profile."""
        experiment = self.cells[0].experiment
        declared = experiment.seeds_in(profile)
        if not declared:
            return 0
        has_one_run = set(experiment.seeds.values()) == {1}
        return self.seeds or (1 if has_one_run else max(declared, DEFAULT_SEEDS))

    def __str__(self) -> str:
        first = self.cells[0]
        name = f"{first if len(self.cells) == 1 else first.experiment.id} {self.metric}"
        return " by ".join([name, *self.guard.by])


def declare_gate(
    cells: list[Cell],
    metric: str,
    *,
    min_drop: float | str | None,
    lower_is_better: bool | None,
    seeds: int | None,
    by: str | None,
    at_least: float | None,
    at_most: float | None,
    place: str,
    earlier: Sequence[Gate],
) -> Gate:
    """Check the arguments of `Suite.gate`, and fill in what the metric's name implies."""
    if seeds is not None and not (isinstance(seeds, int) and seeds >= 1):
        raise SuiteError(f"A gate's seeds is a count of at least 1, not {seeds!r}.")
    if by is not None and not isinstance(by, str):
        raise SuiteError('by names one of Predictions(slices=...), as in by="country".')
    known = convention(metric)
    for limit in (at_least, at_most):
        if limit is not None and not (isinstance(limit, int | float) and math.isfinite(limit)):
            raise SuiteError(f"at_least and at_most are numbers, not {limit!r}.")
    if at_least is not None and at_most is not None and at_least > at_most:
        raise SuiteError(f"No value is at least {at_least} and at most {at_most}.")
    guard = Guard(
        metric,
        known.lower_is_better if lower_is_better is None else lower_is_better,
        None if min_drop is None else MinDrop.parse(min_drop),
        () if by is None else (by,),
    )
    for gate in earlier:
        if (gate.metric, gate.guard.by) == (metric, guard.by) and set(gate.cells) & set(cells):
            raise SuiteError(f"{metric!r} of {cells[0].experiment.id} is gated twice.")
    return Gate(cells, guard, seeds, at_least, at_most, place)
