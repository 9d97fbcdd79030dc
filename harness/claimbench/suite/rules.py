"""What a claim allows."""

import math
from dataclasses import dataclass

from claimbench.errors import SuiteError

HEDGE = 0.25
ASSUMED_DISAGREEMENT = 0.1
Z95 = 1.96


@dataclass(frozen=True)
class Rule:
    low: float
    high: float
    strict: bool = False
    """The ends themselves are not allowed."""
    figure: float | None = None

    def __post_init__(self) -> None:
        if not self.low <= self.high:
            raise SuiteError(f"No value lies between {self.low} and {self.high}.")

    def allows(self, value: float) -> bool:
        return self.low < value < self.high if self.strict else self.low <= value <= self.high

    def decide(self, low: float, high: float) -> bool | None:
        """True if an interval lies inside the rule, False if outside, None if it straddles."""
        if self.allows(low) and self.allows(high):
            return True
        if self.strict:
            return False if high <= self.low or low >= self.high else None
        return False if high < self.low or low > self.high else None


def about(value: float, *, within: float) -> Rule:
    return Rule(value - within, value + within, figure=value)


def exactly(value: float) -> Rule:
    return about(value, within=0)


def above(value: float) -> Rule:
    return Rule(value, math.inf, strict=True)


def below(value: float) -> Rule:
    return Rule(-math.inf, value, strict=True)


def between(low: float, high: float) -> Rule:
    return Rule(low, high)


def reported(
    value: float,
    *,
    last_digit: float,
    hedged: bool = False,
    examples: int | None = None,
    difference: bool = False,
) -> Rule:
    """A published figure, with the tolerance that an honest author is owed.

    That is half the last printed digit; plus a quarter of the value if it is ``hedged`` by a word
    such as "about", or is a single timing; plus the 95% sampling error of one run on ``examples``
    test examples. For a ``difference`` of accuracies, the two models are assumed to disagree on a
    tenth of them.

    >>> rule = reported(0.75, last_digit=0.01, examples=640)
    >>> round(rule.low, 3), round(rule.high, 3)
    (0.711, 0.789)
    """
    within = last_digit / 2 + HEDGE * abs(value) * hedged
    if examples:
        variance = ASSUMED_DISAGREEMENT if difference else value * (1 - value)
        within += Z95 * math.sqrt(variance / examples)
    return about(value, within=within)
