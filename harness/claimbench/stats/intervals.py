"""Intervals for claims.

A claim is about the population that the data came from, so its variance has two parts. Seed noise
shrinks with more seeds. The *floor* does not: it is the error from having one finite data set,
which every seed's test set is drawn from. A gate asks only about this data set, so it has no floor.
docs/statistics.md gives the formulas, and the simulations that check them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from claimbench.stats.series import Floats, Series, Units
from claimbench.stats.student import t_margin, welch_freedom

ERROR_RATE = 0.05
MOST_SEEDS = 10_000
FIXED_OVERLAP = 0.9


@dataclass(frozen=True)
class Estimate:
    mean: float
    seeds: int
    seed_variance: float = 0.0
    floor: float = 0.0
    floor_freedom: float = math.inf
    exact: bool = False
    blind: bool = False
    """The floor is unknown, and left out."""
    limits: tuple[float, float] = (-math.inf, math.inf)

    def interval(self, error_rate: float = ERROR_RATE, seeds: int = 0) -> tuple[float, float]:
        """The two-sided interval; with ``seeds``, what it would be with that many."""
        seeds = seeds or self.seeds
        seed_part = self.seed_variance / seeds
        variance = seed_part + self.floor
        if variance == 0:
            known = self.exact or seeds > 1
            return (self.mean, self.mean) if known else (-math.inf, math.inf)
        seed_freedom = seeds - 1 if seeds > 1 else self.floor_freedom
        freedom = welch_freedom((seed_part, seed_freedom), (self.floor, self.floor_freedom))
        half = t_margin(variance, freedom, error_rate / 2)
        return max(self.mean - half, self.limits[0]), min(self.mean + half, self.limits[1])


def estimate(mean: float, terms: Sequence[tuple[float, Series]]) -> Estimate:
    """The error of a quantity that is, to first order, a weighted sum of series paired by seed."""
    noisy = [(weight, series) for weight, series in terms if series.kind != "exact"]
    if not noisy:
        return Estimate(mean, min(len(series.values) for _, series in terms), exact=True)
    seeds = len(noisy[0][1].values)
    seed_variance = _variance(noisy)
    tested = [(weight, series) for weight, series in noisy if series.kind != "measured"]
    if not tested:
        return Estimate(mean, seeds, seed_variance)
    if any(series.kind == "score" for _, series in tested):
        return _estimate_scores(mean, seeds, seed_variance, tested)

    units = [np.concatenate([series.units[seed] for _, series in tested]) for seed in range(seeds)]
    influence = [
        np.concatenate([weight * _influence(series.examples[seed]) for weight, series in tested])
        for seed in range(seeds)
    ]
    overlap, distinct = _overlap(units)
    own, shared = _covariances(units, influence)
    floor = overlap * (shared + (1 - overlap) * own)
    # A rare outcome can be absent by luck, so allow for one more example each way.
    floor += 2 * (max(abs(weight) * (s.kind == "hits") for weight, s in tested) / distinct) ** 2
    seed_variance = max(seed_variance, (1 - overlap) * own)
    is_share = len(terms) == 1 and terms[0][1].kind == "hits" and mean == terms[0][1].values.mean()
    limits = (0.0, 1.0) if is_share else (-math.inf, math.inf)
    return Estimate(mean, seeds, seed_variance, floor, max(distinct - 1, 1), limits=limits)


def _estimate_scores(
    mean: float, seeds: int, seed_variance: float, tested: Sequence[tuple[float, Series]]
) -> Estimate:
    """A plain score hides its examples, so the floor comes from the overlap of test sets."""
    overlap = max(_overlap(series.units)[0] for _, series in tested)
    if seeds > 1 and overlap < FIXED_OVERLAP:
        # Nadeau and Bengio (2003). Both parts rest on one sample variance, and share its freedom.
        floor = _variance(tested) * overlap / (1 - overlap)
        return Estimate(mean, seeds, seed_variance, floor, floor_freedom=0)
    if any(series.values.min() < 0 or series.values.max() > 1 for _, series in tested):
        return Estimate(mean, seeds, seed_variance, blind=True)
    floor = 0.0
    for weight, series in tested:
        # The largest variance that a mean of values in [0, 1], or an AUC, can have.
        size = series.effective_size
        score = (series.values.mean() * size + 2) / (size + 4)
        floor += weight**2 * score * (1 - score) / size
    return Estimate(mean, seeds, seed_variance, floor)


def _variance(terms: Sequence[tuple[float, Series]]) -> float:
    values = np.sum([weight * series.values for weight, series in terms], axis=0)
    return float(np.var(values - values[0], ddof=1)) if len(values) > 1 else 0.0


def _influence(examples: Floats) -> Floats:
    return (examples - float(examples.mean())) / len(examples)


def _overlap(units: Sequence[Units]) -> tuple[float, int]:
    """The share of a test set that recurs in another seed's, and the number of distinct units."""
    _, counts = np.unique(np.concatenate([np.unique(seed) for seed in units]), return_counts=True)
    if len(units) == 1:
        return 0.0, len(counts)
    return float(counts @ (counts - 1) / (counts.sum() * (len(units) - 1))), len(counts)


def _covariances(units: Sequence[Units], influence: Sequence[Floats]) -> tuple[float, float]:
    """The test-sampling variance of one seed's mean, and its covariance with another's."""
    own = 0.0
    for seed_units, seed_influence in zip(units, influence, strict=True):
        own += _clustered_square(seed_units, seed_influence)
    seeds = len(units)
    pooled = _clustered_square(np.concatenate(units), np.concatenate(influence))
    return own / seeds, max(pooled - own, 0) / max(seeds * (seeds - 1), 1)


def _clustered_square(units: Units, influence: Floats) -> float:
    sums = np.bincount(np.unique(units, return_inverse=True)[1], influence)
    return float(sums @ sums) * len(sums) / max(len(sums) - 1, 1)
