"""Claims, what they need, and the findings that follow from their verdicts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from claimbench.suite.experiment import Cell
from claimbench.suite.quantity import Quantity, Reading
from claimbench.suite.rules import Rule

Verdict = Literal["supported", "refuted", "inconclusive", "not-comparable", "not-run"]


@dataclass(frozen=True)
class Need:
    """Something a verdict depends on.

    If any run involved returns a flag called ``name``, all such flags must be true. Otherwise the
    data's `Origin` must provide ``name``.
    """

    name: str
    description: str


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    parts: list[tuple[Quantity, Rule]]
    needs: Sequence[Need]
    anywhere: bool
    note: str
    if_refuted: str
    place: str

    def readings(self) -> list[Reading]:
        return [reading for quantity, _ in self.parts for reading in quantity.readings()]

    def cells(self) -> list[Cell]:
        return list(dict.fromkeys(reading.cell for reading in self.readings()))


@dataclass(frozen=True)
class Finding:
    text: str
    when: Mapping[str, Collection[str]]
    quantities: Mapping[str, Quantity]
