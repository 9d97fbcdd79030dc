"""A number in a write-up, bound to the quantity that it reports."""

import math
from dataclasses import dataclass

from claimbench.errors import SuiteError
from claimbench.suite.quantity import Quantity
from claimbench.suite.rules import Rule, reported
from claimbench.suite.writeup.document import Passage
from claimbench.suite.writeup.figures import UNIT_FACTORS, Figure


@dataclass(frozen=True)
class Printed:
    """A figure, where it stands, and what it is a figure of."""

    passage: Passage
    figure: Figure
    quantity: Quantity
    row: str
    column: str
    unit: str
    """Its own unit, or else its header's."""
    place: str
    largest_in_column: float = 0.0

    def __str__(self) -> str:
        return self.show(self.figure.numeral.value)

    @property
    def name(self) -> str:
        """Words that tell it from the other figures, and outlast a change of its value."""
        return f"{self.row} {self.column}" if self.row else str(self.quantity)

    @property
    def unchecked(self) -> str:
        """A sentence on the numbers beside the figure, which no verdict covers."""
        spread, remark = self.figure.spread, self.figure.remark
        beside = [f"± {spread.text}"] if spread else []
        beside += [remark] if any(map(str.isdigit, remark)) else []
        return f"Not checked: {' '.join(beside)}" if beside else ""

    def show(self, value: float) -> str:
        """Another value in the printed unit, in the figure's style."""
        unit = self.unit if self.unit in UNIT_FACTORS else ""
        return self.figure.numeral.restyle(value) + (f" {unit}" if len(unit) > 1 else unit)

    def rule(self, scale: float) -> Rule:
        """What the figure allows of a metric that is ``scale`` times the printed number."""
        numeral = self.figure.numeral
        return reported(numeral.value * scale, last_digit=numeral.last_digit * scale)

    def scale(self, measured: float, is_share: bool) -> float:
        """What the printed number must be multiplied by to be in the metric's unit.

        For "12 ms" an experiment may return 0.012 or 12. The two readings lie so far apart that
        the ``measured`` value tells which is meant. A metric that ``is_share`` is never in percent,
        though a column of shares may be printed so without saying it.
        """
        printed = self.figure.numeral.value
        factor = UNIT_FACTORS.get(self.unit)
        if factor == UNIT_FACTORS["%"] and is_share:
            return factor
        if factor is None and is_share and max(self.largest_in_column, abs(printed)) > 1:
            factor = UNIT_FACTORS["%"]
        if factor is None:
            self._require_same_unit(abs(printed), abs(measured))
            return 1.0
        if printed == 0 or measured == 0:
            return factor if (abs(measured) <= 1) == (factor < 1) else 1.0
        return min(factor, 1.0, key=lambda scale: abs(math.log(abs(printed * scale / measured))))

    def _require_same_unit(self, printed: float, measured: float) -> None:
        smaller, larger = sorted([printed, measured])
        if smaller <= 1 and larger <= 100 and 80 * smaller < larger < 125 * smaller:
            raise SuiteError(
                f"{self} is printed where the runs give {measured:.4g}, so one of them seems to be "
                "in percent. Put a % sign in the cell or its header, or scale the metric."
            )
