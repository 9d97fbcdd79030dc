"""What a claim allows."""

import math
from dataclasses import dataclass, replace

from claimbench.errors import SuiteError
from claimbench.stats.decisions import Range

HEDGE = 0.25
ASSUMED_DISAGREEMENT = 0.1
Z95 = 1.96


@dataclass(frozen=True)
class Rule(Range):
    """The values that a claim allows, and the figure that they surround, if there is one."""

    figure: float | None = None
    precision: float | None = None
    """For a published figure, the part of its tolerance that is not sampling error."""
    examples: int | None = None
    """The size of the test set that the figure was published for."""
    direction: Range | None = None
    """For a figure of a difference, its side of zero."""

    def __post_init__(self) -> None:
        if not self.low <= self.high:
            raise SuiteError(f"No value lies between {self.low} and {self.high}.")

    def on_same_test_set(self) -> "Rule":
        """The rule without its allowance for the author's having drawn other test examples."""
        if self.figure is None or self.precision is None:
            return self
        rounded = reported(self.figure, last_digit=2 * self.precision)
        return replace(rounded, direction=self.direction)

    def of_difference(self) -> "Rule":
        """The rule for a published figure of a difference, which no effect at all must not meet."""
        if not self.figure or self.precision is None:
            return self
        half = self.figure / 2
        rule = replace(
            self, direction=above(0, margin=half) if half > 0 else below(0, margin=-half)
        )
        if not self.allows(0):
            return rule
        if half > 0:
            return replace(rule, low=0, strict=True, worthwhile=Range(half, self.high))
        return replace(rule, high=0, strict=True, worthwhile=Range(self.low, half))


def about(value: float, *, within: float) -> Rule:
    """Allow ``value``, give or take ``within``.

    >>> about(0.9, within=0.02).allows(0.91)
    True
    """
    return Rule(value - within, value + within, figure=value)


def exactly(value: float) -> Rule:
    """Allow only ``value``: for a count, a flag or another number without noise."""
    return about(value, within=0)


def above(value: float, *, margin: float = 0) -> Rule:
    """Allow anything greater than ``value``. A share is written from 0 to 1.

    Parameters
    ----------
    value
        The limit, which is not itself allowed.
    margin
        The smallest excess that matters. If no excess is shown and one this large is ruled out,
        the claim is refuted. It is in the unit of the quantity: 0.01 for a point of accuracy.
        Without a margin, "no effect" stays inconclusive for ever.

    Examples
    --------
    >>> above(0.95).allows(0.95)
    False
    >>> helps = above(0, margin=0.01)
    >>> helps.decide(0.001, 0.02), helps.decide(-0.004, 0.006), helps.decide(-0.004, 0.02)
    (True, False, None)
    """
    worthwhile = Range(value + margin, math.inf) if _has_margin(margin) else None
    return Rule(value, math.inf, strict=True, worthwhile=worthwhile)


def below(value: float, *, margin: float = 0) -> Rule:
    """Allow anything less than ``value``. The ``margin`` is as for `above`.

    >>> below(1, margin=0.1).decide(0.95, 1.02)
    False
    """
    worthwhile = Range(-math.inf, value - margin) if _has_margin(margin) else None
    return Rule(-math.inf, value, strict=True, worthwhile=worthwhile)


def _has_margin(margin: float) -> bool:
    if not 0 <= margin < math.inf:
        raise SuiteError(f"A margin is a size, so it is finite and not negative: {margin}.")
    return margin > 0


def between(low: float, high: float) -> Rule:
    """Allow ``low``, ``high`` and anything between them."""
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

    If every seed runs on one test set, and ``examples`` does not say that the author's was another,
    the figure is a statement about that set: it is judged by its rounding and by run-to-run noise.

    Parameters
    ----------
    value
        The figure, in the metric's unit: 0.75 for an accuracy of 75%.
    last_digit
        What its last printed digit is worth: 0.01 for 75%. Half of it is allowed for rounding.
    hedged
        The author softens it with a word such as "about", or it is a single timing. This allows a
        further quarter of the value.
    examples
        The size of the author's test set. Unless that is our test set too, this allows the 95%
        sampling error of an accuracy on so many examples.
    difference
        The figure is a difference of accuracies. The two models are assumed to disagree on a tenth
        of the examples. Whatever the tolerance, the difference must have the figure's sign, with
        half of the figure as its margin (see `above`). So must any quantity that is written as a
        difference, such as ``a - b`` or ``a / b - 1``.

    Examples
    --------
    >>> rule = reported(0.75, last_digit=0.01, examples=640)
    >>> round(rule.low, 3), round(rule.high, 3)
    (0.711, 0.789)
    """
    precision = last_digit / 2 + (HEDGE * abs(value) if hedged else 0)
    within = precision
    if examples:
        variance = ASSUMED_DISAGREEMENT if difference else value * (1 - value)
        if variance < 0:
            raise SuiteError(
                f"With examples=, reported takes a share from 0 to 1, not {value:g}. "
                "Write 75% as 0.75."
            )
        within += Z95 * math.sqrt(variance / examples)
    rule = Rule(
        value - within, value + within, figure=value, precision=precision, examples=examples
    )
    return rule.of_difference() if difference else rule
