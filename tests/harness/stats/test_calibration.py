"""Short, seeded runs of the simulations that `nox -s simulate` runs at length."""

import pytest

import simulate_claims
import simulate_gates
from claimbench.stats import intervals


@pytest.mark.parametrize("design", simulate_claims.DESIGNS)
def test_intervals_cover_and_planted_claims_get_their_verdicts(design):
    # The bounds lie three standard errors of 150 trials from the nominal 95% and 2.5%.
    for shares in simulate_claims.simulate(design, seeds=5, trials=150).values():
        assert shares["covered"] >= 0.896
        assert shares["barely true refuted"] <= 0.064
        assert shares["plain claim wrong"] == 0
        assert min(shares["true supported"], shares["false refuted"]) >= 0.85


def test_the_simulation_notices_intervals_that_ignore_overlap(monkeypatch):
    monkeypatch.setattr(intervals, "_overlap", lambda units: (0.0, 10**6))
    shares = simulate_claims.simulate("resplit one data set", seeds=20, trials=40)
    assert shares["accuracy"]["covered"] < 0.8


@pytest.mark.parametrize("cells", [1, 20])
def test_the_gate_rarely_cries_wolf_and_catches_two_points(cells):
    assert simulate_gates.simulate(0, cells, trials=1000)["fails"] <= 0.01
    assert simulate_gates.simulate(0.02, cells, trials=1000)["fails"] >= 0.95
