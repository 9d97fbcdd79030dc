"""The difference between two models, paired by example, by group and by seed.

Its variance has two parts. *Run noise* is the spread of the metric between retrainings, and
shrinks with more seeds. *Example noise* comes from examples on which the two models disagree in
every run: had other examples been drawn, those disagreements would have fallen differently. With
one run a side, or copies of one run, example noise is all that can be seen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimbench.stats.scores import Score
from claimbench.stats.series import Floats
from claimbench.stats.student import t_margin, welch_freedom

# Pairing by seed is sharp when a seed means the same on both sides; when it does not, the unpaired
# test has twice the degrees of freedom. The narrower margin is used, so each gets part of the tail.
UNPAIRED_SHARE, PAIRED_SHARE = 0.75, 0.4
ONE_WAY = 0.25
"""Disagreements go one way if those that cancel carry less than this share of their variance."""


@dataclass(frozen=True)
class Noise:
    """A variance, and the degrees of freedom of that estimate."""

    variance: float = 0.0
    freedom: float = math.inf

    def __add__(self, other: "Noise") -> "Noise":
        """The sum of independent parts, with Satterthwaite's degrees of freedom."""
        total = self.variance + other.variance
        if not total:
            return Noise()
        parts = (self.variance, self.freedom), (other.variance, other.freedom)
        return Noise(total, welch_freedom(*parts))

    def margin(self, tail: float) -> float:
        return t_margin(self.variance, self.freedom, tail)


@dataclass(frozen=True)
class Difference:
    """The new mean less the old, and its noise."""

    old: float
    new: float
    examples: Noise
    runs: Noise | None = None
    """None if each side has one run, or copies of one."""
    paired_runs: Noise | None = None
    churn: Noise | None = None
    """Set if the lasting disagreements nearly all go one way: the noise of those that cancel."""

    @property
    def value(self) -> float:
        return self.new - self.old

    def margin(self, tail: float) -> float:
        """The distance that noise exceeds, in one direction, with probability ``tail``."""
        return self._margin(self.examples, tail)

    def alarm_margin(self, tail: float) -> float:
        """The same, but examples that varied runs lose time after time, with none gained in
        return, count as a drop and not as noise."""
        return self._margin(self.churn or self.examples, tail)

    def _margin(self, examples: Noise, tail: float) -> float:
        unpaired = (self.runs or Noise()) + examples
        if self.paired_runs is None:
            return unpaired.margin(tail)
        paired = self.paired_runs + examples
        return min(unpaired.margin(tail * UNPAIRED_SHARE), paired.margin(tail * PAIRED_SHARE))


def difference(
    old: Sequence[Score],
    new: Sequence[Score],
    units: Sequence[NDArray[Any]] | None = None,
    step: float = 0.0,
) -> Difference:
    """Compare two sides' runs. Equally many are paired in order, as seeds.

    Parameters
    ----------
    old, new : sequence of Score
        One for each run. A plain number has an empty ``influence``.
    units : sequence of arrays, optional
        For each run of ``old`` and then of ``new``, the example or group that each row belongs to.
        By default every run has the same independent rows.
    step : float
        What one example is worth, if the metric counts them. Such a metric can stay put by luck.

    Examples
    --------
    >>> from claimbench.stats.scores import mean_score
    >>> rows = np.arange(1000)
    >>> change = difference([mean_score(rows < 900)], [mean_score(rows < 870)])
    >>> round(change.value, 3), round(change.margin(0.025), 3)
    (-0.03, 0.011)
    """
    values = [np.array([score.value for score in side]) for side in (old, new)]
    means = [float(side[0] + np.mean(side - side[0])) for side in values]
    influence = _by_unit([score.influence for score in (*old, *new)], units)
    sides = influence[: len(old)], influence[len(old) :]
    lasting = sides[1].mean(axis=0) - sides[0].mean(axis=0)
    if not any(map(_runs_differ, values, sides)):
        return Difference(means[0], means[1], example_noise(lasting, step))

    # Disagreements that come and go with the seed are run noise, and must not count twice.
    freedom, weight = len(old) + len(new) - 2, 1 / len(old) + 1 / len(new)
    is_paired = len(old) == len(new)
    if is_paired:
        passing = _squares(sides[1] - sides[0]) / (len(old) - 1) / len(old)
    else:
        passing = sum(map(_squares, sides)) / freedom * weight
    examples = example_noise(lasting, 0.0)
    examples = Noise(max(examples.variance - passing, 0.0), examples.freedom)
    lesser_side = min(float((lasting[side] ** 2).sum()) for side in (lasting > 0, lasting < 0))
    cancelling = Noise(max(2 * lesser_side - passing, 0.0), examples.freedom)
    churn = cancelling if cancelling.variance < ONE_WAY * examples.variance else None

    # A few runs can agree by luck, so their spread is never taken as less than these imply.
    least = max(passing / freedom, (step / 2) ** 2 * weight / 2)
    unpaired = Noise(max(sum(map(_squares, values)) / freedom * weight, least), freedom)
    paired = None
    if is_paired:
        variance = _squares(values[1] - values[0]) / (len(old) - 1) / len(old)
        paired = Noise(max(variance, least), len(old) - 1)
    return Difference(means[0], means[1], examples, unpaired, paired, churn)


def _by_unit(influences: list[Floats], units: Sequence[NDArray[Any]] | None) -> Floats:
    """A row for each run, and a column for each example or group."""
    if units is None:
        return np.stack(influences)
    distinct = {id(run): run for run in units}  # runs often share one array
    labels, codes = np.unique(np.concatenate(list(distinct.values())), return_inverse=True)
    ends = np.cumsum([len(run) for run in distinct.values()])
    codes_of = dict(zip(distinct, np.split(codes, ends[:-1]), strict=True))
    sums = np.stack(
        [
            np.bincount(codes_of[id(run)], influence, len(labels))
            for run, influence in zip(units, influences, strict=True)
        ]
    )
    return np.asarray(sums * math.sqrt(len(labels) / max(len(labels) - 1, 1)), np.float64)


def _runs_differ(values: Floats, influence: Floats) -> bool:
    """Whether the runs differ by more than rounding."""
    if len(values) == 1:
        return False
    same_values = np.allclose(values, values[0], rtol=1e-9, atol=0)
    return not (same_values and _squares(influence) <= 1e-12 * float((influence**2).sum()))


def _squares(runs: Floats) -> float:
    """The sum of squared deviations from the mean run."""
    return float(((runs - runs.mean(axis=0)) ** 2).sum())


def example_noise(influence: Floats, step: float) -> Noise:
    """The variance of a sum of independent parts.

    When a few examples carry it, it is poorly known: k equal disagreements give about 2k degrees
    of freedom, however large the test set. That brings the margin close to McNemar's exact one.
    """
    if len(influence) == 1:
        return Noise(math.inf, 1)
    squares = influence**2
    if len(squares) and squares.max() < (step / 2) ** 2:
        squares = np.append(squares, step**2)  # the next example might have changed
    variance = float(squares.sum())
    if not variance:
        return Noise()
    unevenness = float(((squares / variance) ** 2).sum()) - 1 / len(squares)
    most = len(squares) - 1
    return Noise(variance, min(2 / unevenness, most) if unevenness > 0 else most)
