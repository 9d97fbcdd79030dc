"""Arithmetic on metrics that have not been measured yet."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from claimbench.suite.experiment import Cell

Slopes = dict["Reading", float]
Linearised = tuple[float, Slopes]

# For each operator: its value, and its derivatives by the left and the right operand.
OPERATORS: dict[str, Callable[[float, float], tuple[float, float, float]]] = {
    "+": lambda a, b: (a + b, 1, 1),
    "-": lambda a, b: (a - b, 1, -1),
    "*": lambda a, b: (a * b, b, a),
    "/": lambda a, b: (a / b, 1 / b, -a / b**2),
}


class Quantity:
    """A metric of one cell, or a formula of several. Combine with ``+ - * /`` and numbers."""

    def readings(self) -> list[Reading]:
        raise NotImplementedError

    def linearise(self, means: Mapping[Reading, float]) -> Linearised:
        """The value at these means, and its derivative by each reading."""
        raise NotImplementedError

    def keeps_unit(self) -> bool:
        """Whether it is only a sum or difference, and so in the unit of its readings."""
        return True

    def __add__(self, other: Quantity | float) -> Quantity:
        return Formula(self, "+", other)

    def __radd__(self, other: float) -> Quantity:
        return Formula(other, "+", self)

    def __sub__(self, other: Quantity | float) -> Quantity:
        return Formula(self, "-", other)

    def __rsub__(self, other: float) -> Quantity:
        return Formula(other, "-", self)

    def __mul__(self, other: Quantity | float) -> Quantity:
        return Formula(self, "*", other)

    def __rmul__(self, other: float) -> Quantity:
        return Formula(other, "*", self)

    def __truediv__(self, other: Quantity | float) -> Quantity:
        return Formula(self, "/", other)

    def __rtruediv__(self, other: float) -> Quantity:
        return Formula(other, "/", self)


@dataclass(frozen=True)
class Reading(Quantity):
    cell: Cell
    metric: str

    def readings(self) -> list[Reading]:
        return [self]

    def linearise(self, means: Mapping[Reading, float]) -> Linearised:
        return means[self], {self: 1.0}

    def __str__(self) -> str:
        return f"{self.metric}({self.cell.label})" if self.cell.params else self.metric


@dataclass(frozen=True)
class Formula(Quantity):
    left: Quantity | float
    operator: str
    right: Quantity | float

    def readings(self) -> list[Reading]:
        return [reading for side in self._quantities() for reading in side.readings()]

    def linearise(self, means: Mapping[Reading, float]) -> Linearised:
        (a, a_slopes), (b, b_slopes) = (
            side.linearise(means) if isinstance(side, Quantity) else (side, {})
            for side in (self.left, self.right)
        )
        value, by_a, by_b = OPERATORS[self.operator](a, b)
        return value, {
            reading: by_a * a_slopes.get(reading, 0) + by_b * b_slopes.get(reading, 0)
            for reading in self.readings()
        }

    def keeps_unit(self) -> bool:
        return self.operator in "+-" and all(side.keeps_unit() for side in self._quantities())

    def _quantities(self) -> list[Quantity]:
        return [side for side in (self.left, self.right) if isinstance(side, Quantity)]

    def __str__(self) -> str:
        left, right = (
            f"({side})" if isinstance(side, Formula) else side for side in (self.left, self.right)
        )
        return f"{left} {self.operator} {right}"
