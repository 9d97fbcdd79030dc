"""Short, seeded versions of what `nox -s simulate` measures at length."""

from collections import Counter

import numpy as np
import pytest

from claimbench.gate.check import check
from claimbench.gate.samples import Examples, Sample, Sides
from claimbench.stats.regression import FALSE_ALARM_RATE
from claimbench.suite.gates import DEFAULT_SEEDS, Guard
from claimbench.suite.predictions import Slicing


def outcomes(old, new, trials, runs, examples):
    """The worst outcome of each trial, where the two arrays are each example's chance of a hit."""
    rng, guard = np.random.default_rng(0), Guard("accuracy", False, None, tuple(examples.slicings))
    counts = Counter()
    for _ in range(trials):
        sides = [
            [Sample(rng.random(len(chance)) < chance, examples) for _ in range(runs)]
            for chance in (old, new)
        ]
        found = [row.outcome for row in check("", guard, Sides(*sides), FALSE_ALARM_RATE)]
        counts["regression" if "regression" in found else found[0]] += 1
    return counts


@pytest.mark.parametrize(("lost", "outcome", "least"), [(0, "pass", 294), (4, "regression", 270)])
def test_ten_seeds_pass_harmless_changes_and_catch_two_points(lost, outcome, least):
    old = np.r_[np.ones(192), np.full(8, 0.5)]  # a run-to-run deviation of 0.7 points
    new = np.where(np.arange(200) < lost, 0, old)
    assert outcomes(old, new, 300, DEFAULT_SEEDS, Examples(np.arange(200)))[outcome] >= least


def test_twenty_slices_share_the_false_alarms_and_catch_a_drop_in_one():
    rows = np.arange(6000)
    examples, old = Examples(rows, slicings={"part": Slicing.of(rows % 20)}), np.full(6000, 0.95)
    assert (
        outcomes(old, old, 200, 1, examples)["regression"] <= 4
    )  # 25 if each had the whole budget
    assert outcomes(old, old - 0.15 * (rows % 20 == 7), 20, 1, examples)["regression"] >= 19
