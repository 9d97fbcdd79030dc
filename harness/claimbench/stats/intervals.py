"""Intervals for claims.

A claim is about the population that the data came from, so its variance has two parts. Seed noise
shrinks with more seeds. The *data variance* does not: it is the error from having one finite data
set, which every seed's test set is drawn from. docs/statistics.md gives the formulas, and the
simulations that check them.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr

from claimbench.stats.pairing import example_noise
from claimbench.stats.sampling import FIXED_OVERLAP, Sampling
from claimbench.stats.series import ARITHMETIC_NOISE, UNBOUNDED, Floats, Limits, Series
from claimbench.stats.student import t_margin, welch_freedom

ERROR_RATE = 0.05
ASSUMED_SPREAD = 2
"""The standard deviation of per-example losses, as a multiple of their mean, where it is hidden."""
ASSUMED_TEST_SIZE = 30
"""The size of a test set that the harness never saw."""
ORDER_EVIDENCE = 3
"""The standard errors by which seeds must agree, example by example, to show a common order."""
TRAINING_ERROR_BOUND = 3
"""The most that training on one pool adds, as a multiple of the covariance between seeds."""
LARGEST_EXPONENT = 100
"""Keeps the ends of an interval on a log scale finite."""


class Term(NamedTuple):
    """A series, and the derivative of a quantity by its mean."""

    weight: float
    series: Series


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds, and the sources of its error."""

    mean: float
    seeds: int
    seed_variance: float = 0.0
    """The variance from one run to the next."""
    data_variance: float = 0.0
    data_freedom: float | None = math.inf
    """None if the data variance is a multiple of the seed variance, and so shares its freedom."""
    exact: bool = False
    error_hidden: bool = False
    """A plain number hides its test-set error, so nothing is established beyond this test set."""
    unseen_variance: float = 0.0
    """The error assumed for a test set that the harness never saw. `interval` leaves it out."""
    limits: Limits = UNBOUNDED
    grain: float = 0.0
    """The size of the jumps between runs, where the quantity is seen to move in jumps."""
    sample_variance: float | None = None
    """What the runs alone show, if their examples show the seed variance to be greater."""
    origin: float | None = None
    """For a quantity on a log scale, the value that it never reaches: 0 for a/b, -1 for a/b - 1."""
    log_variance: float = 0.0
    """The variance, from one run to the next, of the log of its distance from the `origin`."""

    def interval(self, error_rate: float = ERROR_RATE) -> tuple[float, float]:
        """The two-sided interval, within the limits of the quantity."""
        distance = 0.0 if self.origin is None else self.mean - self.origin
        observed = self.seed_variance if self.sample_variance is None else self.sample_variance
        # The delta method alone understates the spread of skewed runs.
        observed = max(observed, self.log_variance * distance**2)
        if self.seed_variance + self.data_variance == 0:
            known = self.exact or self.seeds > 1
            return (self.mean, self.mean) if known else UNBOUNDED
        example_freedom = self.data_freedom or math.inf
        half = self._half_width(observed, self.seeds - 1 or example_freedom, error_rate)
        if self.sample_variance is not None:
            # A variance that many examples show is well known, however few the seeds.
            half = max(half, self._half_width(self.seed_variance, example_freedom, error_rate))
        low, high = self.mean - half, self.mean + half
        if distance:
            factor = math.exp(min(half / abs(distance), LARGEST_EXPONENT))
            origin = self.mean - distance
            low, high = sorted([origin + distance / factor, origin + distance * factor])
        return max(low, self.limits[0]), min(high, self.limits[1])

    def _half_width(self, seed_variance: float, freedom: float, error_rate: float) -> float:
        seed_part = seed_variance / self.seeds
        if seed_part + self.data_variance == 0:
            return 0.0
        if self.data_freedom is not None:
            freedom = welch_freedom((seed_part, freedom), (self.data_variance, self.data_freedom))
        return t_margin(seed_part + self.data_variance, freedom, error_rate / 2)

    @property
    def varies(self) -> bool:
        """Whether the runs differ by more than the rounding of their arithmetic."""
        return math.sqrt(self.seed_variance) > ARITHMETIC_NOISE * abs(self.mean)

    def as_share_of_runs(self) -> "Estimate":
        """The same for a yes-or-no outcome, allowing for one more run each way."""
        return replace(self, seed_variance=self.seed_variance + 2 / self.seeds)

    def on_log_scale(self, origin: float, runs: Floats) -> "Estimate":
        """The same mean, with an interval that is symmetric in the log of its distance from origin.

        Parameters
        ----------
        origin
            The value that the quantity never reaches.
        runs
            The quantity's value in each run.
        """
        logs = np.log(np.abs(runs[runs != origin] - origin))
        variance = float(np.var(logs - logs[0], ddof=1)) if len(logs) > 1 else 0.0
        return replace(self, origin=origin, log_variance=variance)

    def on_this_data(self) -> "Estimate":
        """The same mean as a statement about the data at hand, with seed noise alone."""
        return replace(self, data_variance=0.0, unseen_variance=0.0)


def estimate(mean: float, terms: Sequence[Term]) -> Estimate:
    """The error of a quantity that is, to first order, a weighted sum of series paired by seed.

    Parameters
    ----------
    mean
        The value of the quantity at the means of its series.
    terms
        Its series, with their weights. All but the exact ones hold the same seeds.
    """
    noisy = [term for term in terms if term.series.kind != "exact"]
    if not noisy:
        return Estimate(mean, min(len(term.series.values) for term in terms), exact=True)
    found = Estimate(mean, len(noisy[0].series.values), variance_over_seeds(noisy))
    tested = [term for term in noisy if term.series.sampling]
    if any(term.series.kind == "score" for term in tested):
        found = _add_error_of_scores(found, tested)
    elif tested:
        found = _add_error_of_examples(found, tested)
    if tested and found.seeds > 1 and not found.varies:
        luck = max(map(_luck_of_the_split, tested))
        found = replace(found, seed_variance=luck, sample_variance=None)

    unseen = [term for term in noisy if term.series.kind == "score" and not term.series.sampling]
    copies = [term for term in unseen if term.series.is_constant]
    return replace(
        found,
        grain=max(abs(weight) * _grain(series) for weight, series in noisy),
        error_hidden=found.error_hidden or bool(unseen),
        unseen_variance=sum(
            weight**2 * _assumed_variance(series, ASSUMED_TEST_SIZE) for weight, series in copies
        ),
    )


def variance_over_seeds(terms: Sequence[Term]) -> float:
    """The sample variance of a weighted sum of series."""
    values = np.sum([weight * series.values for weight, series in terms], axis=0)
    return float(np.var(values - values[0], ddof=1)) if len(values) > 1 else 0.0


def _luck_of_the_split(term: Term) -> float:
    """Runs on different test sets agree only by luck, as the next could hold one more error."""
    weight, series = term
    sampling = _sampling(series)
    if sampling.is_one_test_set or not (sampling.is_identified and _is_bounded(series)):
        return 0.0
    return (weight * (series.limits[1] - series.limits[0]) / sampling.sizes[0]) ** 2 / 2


def _grain(series: Series) -> float:
    if series.kind == "hits":
        return 1 / len(series.examples[0])
    # Only a metric that moves in jumps gives the same value on some seeds and not on others.
    distinct = np.unique(series.values)
    return float(np.diff(distinct).min()) if 1 < len(distinct) < len(series.values) else 0.0


def _sampling(series: Series) -> Sampling:
    assert series.sampling is not None
    return series.sampling


def _add_error_of_examples(found: Estimate, terms: Sequence[Term]) -> Estimate:
    """Values for each example show the sampling error directly."""
    samplings = [_sampling(term.series) for term in terms]
    own, shared = _covariances(terms)
    identified = all(sampling.is_identified for sampling in samplings)
    overlap = max(sampling.overlap for sampling in samplings) if identified else 1.0
    each = [(own, shared)] if len(terms) == 1 else [_covariances([term]) for term in terms]
    seed_variance = found.seed_variance

    if identified and all(map(_keeps_order, samplings, each)):
        seed_variance = max(seed_variance, (1 - overlap) * own, _beyond_rounding(own, shared))
        # Sampling error that does not show as seed noise must be common to the seeds. This holds
        # in any order, so it covers values that are only partly shuffled. A difference over new
        # splits has little in common, so there a few seeds that agree by luck must not count.
        is_resplit_difference = len(terms) > 1 and overlap < FIXED_OVERLAP
        if not is_resplit_difference or _is_too_steady(found, own - shared):
            shared = max(shared, min(own - found.seed_variance, overlap * own))
    else:
        own += sum(_hidden_by_shuffling(term) for term in terms)
        seed_variance = max(seed_variance, (1 - overlap) * own)
        shared = overlap * own

    # Seeds also train on one another's test examples. What the pool does to a learner recurs from
    # seed to seed, so it shows in `shared`; the learner's own randomness does not.
    from_training = min(
        overlap * (1 - overlap) * max(own, found.seed_variance), TRAINING_ERROR_BOUND * shared
    )
    data_variance = overlap * shared + from_training
    freedom: float = max(min(map(_distinct_units, samplings)) - 1, 1)
    is_flat = own + seed_variance == 0
    if is_flat or not all(series.is_computed for _, series in terms):
        allowance = _one_more_example(terms, is_flat)
    else:
        allowance, evidence = _skew_of_computed(terms, found.seeds)
        freedom = min(freedom, evidence)
    return replace(
        found,
        seed_variance=seed_variance,
        sample_variance=found.seed_variance if seed_variance > found.seed_variance else None,
        data_variance=data_variance + allowance,
        data_freedom=freedom,
    )


def _is_too_steady(found: Estimate, expected: float) -> bool:
    """Whether seeds agree better than luck allows, if their variance is at least ``expected``."""
    freedom = found.seeds - 1
    if not freedom or expected <= 0:
        return False
    return bool(chdtr(freedom, freedom * found.seed_variance / expected) < ERROR_RATE)


def _skew_of_computed(terms: Sequence[Term], seeds: int) -> tuple[float, float]:
    """The extra variance, and the degrees of freedom, of metrics that come from predictions.

    A score near its ceiling has a skewed error, so it is allowed one more example. And when a few
    examples carry the error, it is poorly known.
    """
    weight, series = terms[0]
    sampling = _sampling(series)
    step = abs(weight) * series.step if len(terms) == 1 else 0.0
    if not sampling.labelled:  # an example comes with its repeats
        step *= len(sampling.units[0]) / sampling.sizes[0]
    pooled = functools.reduce(np.add, _influence_by_unit(terms)) / seeds
    return step**2, max(example_noise(pooled, step).freedom, 1)


def _covariances(terms: Sequence[Term]) -> tuple[float, float]:
    """The test-sampling variance of one seed's value, and its covariance with another seed's."""
    samplings = [_sampling(term.series) for term in terms]
    seeds = len(samplings[0].units)
    own, pooled = 0.0, np.zeros(1)
    for seed, influence in enumerate(_influence_by_unit(terms)):
        own += _square(influence, max(sampling.sizes[seed] for sampling in samplings))
        pooled = pooled + influence
    across = _square(pooled, max(sampling.distinct for sampling in samplings)) - own
    return own / seeds, max(across, 0) / max(seeds * (seeds - 1), 1)


def _influence_by_unit(terms: Sequence[Term]) -> Iterator[Floats]:
    """For each seed, how far each unit moves the quantity from its mean."""
    by_term = [_sampling(term.series).units for term in terms]
    count = 1 + max(int(units.max()) for by_seed in by_term for units in by_seed)
    for seed in range(len(by_term[0])):
        total = np.zeros(count)
        for (weight, series), units in zip(terms, by_term, strict=True):
            values = series.examples[seed]
            total += np.bincount(units[seed], values - values.mean(), count) * weight / len(values)
        yield total


def _square(influence: Floats, units: int) -> float:
    return float(influence @ influence) * units / max(units - 1, 1)


def _beyond_rounding(own: float, shared: float) -> float:
    """The seed noise that examples show by changing from run to run."""
    return own - shared if own - shared > ARITHMETIC_NOISE * own else 0.0


def _keeps_order(sampling: Sampling, covariances: tuple[float, float]) -> bool:
    """Whether values are seen to follow the split's order: hard examples stay hard."""
    own, shared = covariances
    if own == 0 or sampling.overlap == 0:
        return True
    correlation = shared / (sampling.overlap * own)
    pairs = sampling.overlap * sampling.sizes[0] * math.comb(len(sampling.units), 2)
    return correlation * math.sqrt(pairs) > ORDER_EVIDENCE


def _hidden_by_shuffling(term: Term) -> float:
    """What a shuffle can hide of the variance: that all the rows of a unit fare alike."""
    sampling = _sampling(term.series)
    if sampling.sizes[0] == len(sampling.units[0]):
        return 0.0
    rows = np.bincount(sampling.units[0]) / len(sampling.units[0])
    spread = float(np.mean([values.var() for values in term.series.examples]))
    worst = term.weight**2 * spread * float(rows @ rows)
    return max(worst - _covariances([term])[0], 0)


def _add_error_of_scores(found: Estimate, terms: Sequence[Term]) -> Estimate:
    """A plain score hides its examples, so its error comes from the splits or from a bound."""
    samplings = [_sampling(term.series) for term in terms]
    overlap = max(sampling.overlap for sampling in samplings)
    identified = all(sampling.is_identified for sampling in samplings)
    if identified and found.seeds > 1 and overlap < FIXED_OVERLAP:
        spread = variance_over_seeds(terms)
        # Nadeau and Bengio (2003).
        variance = spread * overlap / (1 - overlap) + _one_more_example(terms, spread == 0)
        # A score that no split moves, such as a perfect one, shows nothing of its error.
        bounded = [term for term in terms if term.series.is_constant]
        freedom = None if spread else math.inf
    else:
        variance, bounded, freedom = 0.0, list(terms), math.inf
    for weight, series in bounded:
        sampling = _sampling(series)
        size = _effective_units(sampling)
        if _looks_like_share(series):
            series = replace(series, limits=(0.0, 1.0))
        variance += weight**2 * _assumed_variance(series, size)
    hidden = any(not (_is_bounded(series) or _looks_like_share(series)) for _, series in bounded)
    return replace(found, data_variance=variance, data_freedom=freedom, error_hidden=hidden)


def _assumed_variance(series: Series, size: float) -> float:
    """The sampling variance of a plain score on ``size`` examples."""
    low, high = series.limits
    # A score with a ceiling, such as R², is that ceiling less a loss.
    loss = high - series.mean if math.isfinite(high) else series.mean
    if _is_bounded(series):
        # The largest variance that a mean of bounded values, or an AUC, can have.
        share = ((series.mean - low) / (high - low) * size + 2) / (size + 4)
        return (high - low) ** 2 * share * (1 - share) / size
    if loss == 0:  # a perfect score has no scale of its own
        return _assumed_variance(replace(series, values=np.zeros(1), limits=(0, 1)), size)
    spread = ASSUMED_SPREAD / 2 if series.is_root else ASSUMED_SPREAD
    return (spread * loss) ** 2 / size


def _one_more_example(terms: Sequence[Term], is_flat: bool) -> float:
    """A rare outcome can be absent by luck, so allow for one more example each way.

    An unbounded metric has no worst outcome, and gets an allowance only if nothing else varies.
    """
    steps = [0.0]
    for weight, series in terms:
        sampling = _sampling(series)
        units = _distinct_units(sampling) if series.kind == "hits" else _effective_units(sampling)
        steps.append(weight * series.step * sampling.sizes[0] / _distinct_units(sampling))
        if _is_bounded(series):
            steps.append(weight * (series.limits[1] - series.limits[0]) / units)
        elif is_flat:
            steps.append(weight * series.mean / units)
    return 2 * max(step**2 for step in steps)


def _distinct_units(sampling: Sampling) -> int:
    return sampling.distinct if sampling.is_identified else sampling.sizes[0]


def _effective_units(sampling: Sampling) -> float:
    return sampling.effective_size * _distinct_units(sampling) / sampling.sizes[0]


def _is_bounded(series: Series) -> bool:
    return math.isfinite(series.limits[1] - series.limits[0])


def _looks_like_share(series: Series) -> bool:
    """Whether a score that has no known ceiling could be a share of the examples."""
    could_be = math.isinf(series.limits[1]) and not series.is_root
    return could_be and 0 <= series.values.min() <= series.values.max() <= 1
