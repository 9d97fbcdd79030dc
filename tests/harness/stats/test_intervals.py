"""Intervals are no wider than they need be, and no narrower."""

import numpy as np
import pytest
from scipy import stats

from claimbench.stats import intervals
from claimbench.stats.intervals import Estimate, Term, estimate
from claimbench.stats.sampling import Sampling
from claimbench.stats.series import Series

POOL, TESTED, SEEDS = 400, 160, 20


def resplit(rng):
    orders = [rng.permutation(POOL) for _ in range(SEEDS)]
    sampling = Sampling([order[:TESTED] for order in orders], TESTED, labelled=True)
    return sampling, [order[TESTED:] for order in orders]


def term(weight, hits, sampling):
    hits = np.array(hits, float)
    return Term(weight, Series("hits", hits.mean(axis=1), list(hits), sampling, (0, 1)))


def interval(*terms):
    return estimate(sum(weight * series.mean for weight, series in terms), terms).interval()


def against_itself():
    """A randomised learner's coverage, and its width as a multiple of the ideal one."""
    rng = np.random.default_rng(0)
    ends = []
    for _ in range(150):
        difficulty, (sampling, _) = rng.normal(size=POOL), resplit(rng)
        hits = rng.normal(difficulty[sampling.units], 0.5, size=(2, SEEDS, TESTED)) < 0.5
        low, high = interval(term(1, hits[0], sampling), term(-1, hits[1], sampling))
        ends.append((low, high, (hits[0].mean() - hits[1].mean())))
    low, high, means = np.transpose(ends)
    return np.mean((low <= 0) & (high >= 0)), np.mean(high - low) / (2 * 1.96 * means.std())


def test_a_learner_s_own_randomness_averages_out_over_seeds(monkeypatch):
    coverage, width = against_itself()
    assert coverage >= 0.92
    assert width < 1.7
    monkeypatch.setattr(intervals, "TRAINING_ERROR_BOUND", 1e9)
    assert against_itself()[1] > 1.7


def coverage_with_random_labels():
    rng, covered = np.random.default_rng(0), []
    for _ in range(250):
        points, labels = rng.normal(size=(POOL, 10)), rng.choice([-1, 1], POOL)
        sampling, training_sets = resplit(rng)
        hits = [
            points[test] @ (labels[train] @ points[train]) * labels[test] > 0
            for test, train in zip(sampling.units, training_sets, strict=True)
        ]
        low, high = interval(term(1, hits, sampling))
        covered.append(low <= 0.5 <= high)
    return np.mean(covered)


def test_training_on_one_pool_does_not_average_out(monkeypatch):
    assert coverage_with_random_labels() >= 0.92
    monkeypatch.setattr(intervals, "TRAINING_ERROR_BOUND", 0)
    assert coverage_with_random_labels() < 0.9


@pytest.mark.parametrize(
    ("sample_variance", "half"),
    [
        (0.0, stats.norm.ppf(0.975)),
        (0.1, stats.norm.ppf(0.975)),
        (0.81, 0.9 * stats.t.ppf(0.975, 2)),
    ],
)
def test_a_known_seed_variance_is_a_floor_under_student_s_interval(sample_variance, half):
    found = Estimate(0, seeds=3, seed_variance=1, sample_variance=sample_variance)
    assert found.interval() == pytest.approx((-half / 3**0.5, half / 3**0.5))


@pytest.mark.parametrize("tested", [POOL, POOL * 85 // 100])
def test_a_difference_whose_rows_are_partly_shuffled_keeps_its_test_set_error(tested):
    rng = np.random.default_rng(0)
    hits = rng.normal(rng.normal(size=POOL), 0.5, size=(2, POOL)) < 0.5
    rows = [rng.permutation(POOL)[:tested] for _ in range(SEEDS)]
    sampling = Sampling(rows, tested, labelled=True)

    def width(shuffled):
        scored = [np.r_[rng.permutation(part[:shuffled]), part[shuffled:]] for part in rows]
        low, high = interval(
            term(1, hits[0][scored], sampling), term(-1, hits[1][scored], sampling)
        )
        return high - low

    assert width(tested // 2) == pytest.approx(width(0), rel=0.05)
