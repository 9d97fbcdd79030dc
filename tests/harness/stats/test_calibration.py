"""Short, seeded runs of the simulations that `nox -s simulate` runs at length."""

import pytest

import simulate_tables
from claimbench.stats import intervals
from claimbench.stats.sampling import Sampling
from simulate_claims import DESIGNS, Design, simulate

LEAST_COVERAGE = 0.877  # three standard errors of 80 trials below 95%


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_intervals_cover_and_plain_claims_get_their_verdicts(design):
    shares = simulate(design, seeds=5, trials=80)
    assert min(shares["covered"].values()) >= LEAST_COVERAGE
    assert min(shares["decided"].values()) >= 0.85
    assert max(shares["wrong"].values()) == 0


def test_the_simulation_notices_intervals_that_believe_scaled_rows_to_be_new(monkeypatch):
    monkeypatch.setattr(Sampling, "is_identified", True)
    assert (
        simulate(Design("fixed", scaled=True), seeds=10, trials=40)["covered"]["Accuracy"]
        < LEAST_COVERAGE
    )


def test_the_simulation_notices_intervals_that_count_repeated_rows(monkeypatch):
    monkeypatch.setattr(intervals, "_hidden_by_shuffling", lambda term: 0.0)
    design = Design("fixed", shuffled=True, repeated=True)
    assert simulate(design, seeds=5, trials=40)["covered"]["Accuracy"] < LEAST_COVERAGE


def test_an_honest_table_stands_and_a_moved_cell_falls():
    shares = simulate_tables.simulate("50 borderline examples", cells=20, seeds=10, trials=20)
    assert shares["Honest table refuted"] <= 0.1
    assert shares["Wrong cell refuted"] >= 0.25  # about 50%, less two standard errors
    exact = simulate_tables.simulate("none", cells=3, seeds=3, trials=2)
    assert (exact["Honest table refuted"], exact["Wrong cell refuted"]) == (0, 1)
