"""Intervals cover the truth, and honest tables stand. `nox -s simulate` measures this at length."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import ndtr

from claimbench import Split, Suite, above, reported, run_verify
from claimbench.stats import decisions, intervals
from claimbench.stats.sampling import Sampling

ROOT = Path(__file__).parents[3]
TRIALS = 60
LEAST_COVERAGE = 0.866  # three standard errors of that many trials below 95%


def covers(design, trial):
    """Classify two unit Gaussians, two apart, by their sign. The accuracy is then known."""
    rng, suite = np.random.default_rng(trial), Suite("s")
    labels = rng.integers(2, size=300)
    points = rng.normal(2 * labels - 1.0)
    noise = 0.75 if "randomised" in design else 0.0

    @suite.dataset
    def gaussians(seed):
        order = np.random.default_rng(seed if "resplit" in design else 0).permutation(300)
        train, test = order[:200], np.repeat(order[200:], 9 if "repeated" in design else 1)
        scale = 1 + seed / 1000 if "scaled" in design else 1
        return Split(points[train] / scale, points[test] / scale, labels[train], labels[test])

    @suite.experiment(gaussians, seeds=8)
    def sign(data):
        hits = (rng.normal(data.x_test, noise) > 0) == data.y_test
        return {"accuracy": rng.permutation(hits) if "shuffled" in design else hits}

    suite.claim("c", "", sign["accuracy"], above(0.5))
    measured = run_verify(suite).claims[0].judgement.parts[0].measured
    assert measured.high - measured.low < 0.3
    return measured.low <= ndtr(1 / np.hypot(1, noise)) <= measured.high


def coverage(design):
    return np.mean([covers(design, trial) for trial in range(TRIALS)])


@pytest.mark.parametrize(
    "design",
    [
        "resplit",
        "resplit scaled",
        "fixed scaled",
        "fixed shuffled",
        "fixed repeated",
        "fixed randomised",
        "fixed shuffled repeated",
    ],
)
def test_intervals_cover_the_truth(design):
    assert coverage(design) >= LEAST_COVERAGE


@pytest.mark.parametrize(
    ("design", "fault"),
    [
        ("fixed scaled", (Sampling, "is_identified", True)),
        ("fixed shuffled repeated", (intervals, "_hidden_by_shuffling", lambda term: 0.0)),
    ],
)
def test_coverage_falls_if_rows_are_taken_at_their_word(monkeypatch, design, fault):
    monkeypatch.setattr(*fault)
    assert coverage(design) < LEAST_COVERAGE


def share_refuted(tables, off_by):
    """Of figures that are each one more run, moved by so many deviations; 20 to a write-up."""
    verdicts = []
    for table in range(tables):
        rng, suite = np.random.default_rng(table), Suite("s")
        runs = suite.experiment(grid={"row": range(20)}, seeds=10, id="runs")(
            lambda row, rng=rng: {"loss": rng.normal(50)}
        )
        for cell in runs.cells:
            figure = reported(rng.normal(50 + off_by), last_digit=0.001)
            suite.claim(f"row-{cell.params['row']}", "", cell["loss"], figure)
        verdicts += [checked.judgement.verdict for checked in run_verify(suite).claims]
    return verdicts.count("refuted") / len(verdicts)


def test_figures_share_one_chance_of_a_false_refutation(monkeypatch):
    assert share_refuted(30, off_by=0) <= 2 / 600  # 0.3 of these 600 figures are expected
    assert share_refuted(10, off_by=6) >= 0.5
    monkeypatch.setattr(decisions, "FALSE_REFUTATION_RATE", 20 * 0.01)
    assert share_refuted(30, off_by=0) > 2 / 600


@pytest.mark.parametrize(
    "script", [f"simulate_{name}.py" for name in ("claims", "learners", "tables", "timings")]
)
def test_the_long_simulations_run(script):
    command = [sys.executable, ROOT / "evaluation" / script, "--trials", "1"]
    assert "100.0%" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
