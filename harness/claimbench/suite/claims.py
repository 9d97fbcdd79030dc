"""Claims, what they need, and the conclusions that follow from their verdicts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from claimbench.errors import SuiteError
from claimbench.suite.experiment import Cell, Reading, readings_of
from claimbench.suite.quantity import Quantity
from claimbench.suite.rules import Rule
from claimbench.suite.writeup.printed import Printed

Verdict = Literal["supported", "refuted", "inconclusive", "not-comparable", "not-run"]
EXPECTABLE = [verdict for verdict in get_args(Verdict) if verdict != "not-run"]


@dataclass(frozen=True)
class Need:
    """Something a verdict depends on. A claim whose need is not met is ``not-comparable``.

    Parameters
    ----------
    name
        If any run involved returns a flag of this name, all such flags must be true. Otherwise the
        data's `Origin` must provide it.
    description
        What is needed, in words that complete "This run lacks ...".
    obtainable
        False if no reader can meet it, as with unpublished data. Reports count such claims apart.

    Examples
    --------
    >>> CONVERGED = Need("converged", "models trained to convergence")
    """

    name: str
    description: str
    obtainable: bool = True


class Condition(NamedTuple):
    """A quantity, and the rule that it is claimed to obey."""

    quantity: Quantity
    rule: Rule


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement about results. `Suite.claim` describes the fields."""

    id: str
    text: str
    conditions: list[Condition]
    place: str
    needs: Sequence[Need] = ()
    anywhere: bool = False
    note: str = ""
    if_refuted: str = ""
    refuted_by: str = ""
    own: bool = False
    expect: Verdict = "supported"
    same_test_set: bool | None = None
    printed: Printed | None = None
    """The number in a write-up that it was read from."""

    def __post_init__(self) -> None:
        if self.expect not in EXPECTABLE:
            raise SuiteError(f"expect is one of {', '.join(EXPECTABLE)}, not {self.expect!r}.")

    def readings(self) -> list[Reading]:
        """Every metric of a cell that the claim depends on."""
        return [reading for quantity, _ in self.conditions for reading in readings_of(quantity)]

    def cells(self) -> list[Cell]:
        """The cells that must run to judge it."""
        return list(dict.fromkeys(reading.cell for reading in self.readings()))


@dataclass(frozen=True)
class Conclusion:
    """A sentence that opens the report if claims get certain verdicts: see `Suite.finding`."""

    text: str
    when: Mapping[str, Collection[str]]
    quantities: Mapping[str, Quantity]
    table: str | None = None
