"""Arithmetic on metrics that have not been measured yet."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any

from claimbench.stats.series import ARITHMETIC_NOISE, UNBOUNDED, Limits

Linearised = tuple[float, dict["Quantity", float]]

# For each operator: its value, and its derivatives by the left and the right operand.
OPERATORS: dict[str, Callable[[float, float], tuple[float, float, float]]] = {
    "+": lambda a, b: (a + b, 1, 1),
    "-": lambda a, b: (a - b, 1, -1),
    "*": lambda a, b: (a * b, b, a),
    "/": lambda a, b: (a / b, 1 / b, -a / b**2),
}


class Quantity:
    """A metric of one cell, or a formula of several. Combine with ``+ - * /`` and numbers.

    Examples
    --------
    >>> from claimbench import Suite
    >>> @Suite("demo").experiment(grid={"C": [0.1, 1.0]})
    ... def svm(C): ...
    >>> print(svm.at(C=1.0)["accuracy"] - svm.at(C=0.1)["accuracy"])
    accuracy(C=1.0) - accuracy(C=0.1)
    """

    def variables(self) -> list[Quantity]:
        """The quantities that it is computed from: itself, unless it is a formula."""
        return [self]

    def limits(self, of_variables: Mapping[Any, Limits]) -> Limits:
        """The least and the greatest value that it can take, given those of its variables."""
        return of_variables[self]

    def linearise(self, values: Mapping[Any, float]) -> Linearised:
        """Its value when its variables have these ``values``, and its derivative by each."""
        return values[self], {self: 1.0}

    def keeps_unit(self) -> bool:
        """Whether it is only a sum, difference or average, and so in the unit of its variables."""
        return True

    def is_difference(self) -> bool:
        """Whether it is zero wherever its variables are equal, like ``a - b`` or ``a / b - 1``."""
        try:
            values = [self.linearise(dict.fromkeys(self.variables(), x))[0] for x in (0.3, 0.7)]
        except ZeroDivisionError:
            return False
        return len(self.variables()) > 1 and all(abs(value) < ARITHMETIC_NOISE for value in values)

    def divisors(self) -> list[Quantity]:
        """The variables that it divides by."""
        return []

    def origin(self, positive: Container[Quantity]) -> float | None:
        """The value from which it grows by factors, given which variables are ``positive``.

        That is 0 for a sum, product or ratio of positive quantities, and -1 for ``a / b - 1``.
        A difference of quantities has none.
        """
        return 0.0 if self._is_positive(positive) else None

    def _is_positive(self, positive: Container[Quantity]) -> bool:
        return self in positive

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
class Formula(Quantity):
    """Two quantities, or a quantity and a number, joined by an operator."""

    left: Quantity | float
    operator: str
    right: Quantity | float

    def variables(self) -> list[Quantity]:
        return [variable for side in self._quantities() for variable in side.variables()]

    def linearise(self, values: Mapping[Any, float]) -> Linearised:
        (a, a_slopes), (b, b_slopes) = (
            side.linearise(values) if isinstance(side, Quantity) else (side, {})
            for side in (self.left, self.right)
        )
        value, by_a, by_b = OPERATORS[self.operator](a, b)
        return value, {
            variable: by_a * a_slopes.get(variable, 0) + by_b * b_slopes.get(variable, 0)
            for variable in self.variables()
        }

    def limits(self, of_variables: Mapping[Any, Limits]) -> Limits:
        left, right = (
            side.limits(of_variables) if isinstance(side, Quantity) else (side, side)
            for side in (self.left, self.right)
        )
        if self.operator == "/" and right[0] <= 0 <= right[1]:
            return UNBOUNDED
        corners = [OPERATORS[self.operator](a, b)[0] for a in left for b in right]
        return UNBOUNDED if any(map(math.isnan, corners)) else (min(corners), max(corners))

    def keeps_unit(self) -> bool:
        is_average = self.operator == "/" and not isinstance(self.right, Quantity)
        is_linear = self.operator in "+-" or is_average
        return is_linear and all(side.keeps_unit() for side in self._quantities())

    def divisors(self) -> list[Quantity]:
        found = [variable for side in self._quantities() for variable in side.divisors()]
        if self.operator == "/" and isinstance(self.right, Quantity):
            found += self.right.variables()
        return found

    def origin(self, positive: Container[Quantity]) -> float | None:
        divides_by_quantity = self.operator == "/" and isinstance(self.right, Quantity)
        if divides_by_quantity or len(self._quantities()) == 2:
            return super().origin(positive)
        # Adding a number, or scaling by one, carries the origin along.
        left, right = (
            side.origin(positive) if isinstance(side, Quantity) else side
            for side in (self.left, self.right)
        )
        return None if left is None or right is None else OPERATORS[self.operator](left, right)[0]

    def _is_positive(self, positive: Container[Quantity]) -> bool:
        return self.operator != "-" and all(
            side._is_positive(positive) if isinstance(side, Quantity) else side > 0
            for side in (self.left, self.right)
        )

    def _quantities(self) -> list[Quantity]:
        return [side for side in (self.left, self.right) if isinstance(side, Quantity)]

    def __str__(self) -> str:
        left, right = (
            f"({side})" if isinstance(side, Formula) else side for side in (self.left, self.right)
        )
        return f"{left} {self.operator} {right}"
