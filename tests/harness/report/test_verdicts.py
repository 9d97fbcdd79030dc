import numpy as np
import pytest
from scipy import stats

from claimbench import (
    Exact,
    Measured,
    Need,
    Origin,
    Split,
    Suite,
    SuiteError,
    about,
    above,
    below,
    between,
    exactly,
    run_bench,
)


@pytest.fixture
def judge(tmp_path):
    """Judge one claim about cells 0 and 1 of an experiment on a fixed test set."""

    def run(outputs, quantity, rule, seeds=5, groups=None, **options):
        suite = Suite("s")

        @suite.dataset
        def rows():
            origin = Origin("rows", provides=frozenset(["real"]))
            return Split([0], np.arange(400), [0], np.arange(400) % 4, groups=groups, origin=origin)

        @suite.experiment(rows, grid={"cell": [0, 1]}, seeds=seeds)
        def main(data, seed, cell):
            return outputs(seed, cell)

        suite.claim("c", "", quantity(*main.cells), rule, **options)
        return run_bench(suite, out=tmp_path, cache=False).reports[0].claims[0]

    return run


def eighty_percent(seed, cell):
    return {"x": np.arange(400) < 320 + 4 * cell}


def first(a, b):
    return a["x"]


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        (about(0.8, within=0.05), "supported"),
        (between(0.9, 1), "refuted"),
        (below(0.7), "refuted"),
        (above(0.79), "inconclusive"),
    ],
)
def test_a_verdict_follows_from_the_interval(judge, rule, verdict):
    assert judge(eighty_percent, first, rule).verdict == verdict


def test_more_seeds_on_one_test_set_leave_the_binomial_error(judge):
    claim = judge(eighty_percent, first, above(0.79), seeds=60)
    measured = claim.parts[0].measured
    assert measured.high - measured.mean == pytest.approx(1.96 * (0.8 * 0.2 / 400) ** 0.5, rel=0.03)
    assert "No number of seeds" in claim.reason


def test_groups_count_as_single_examples(judge):
    measured = judge(eighty_percent, first, above(0), groups=np.arange(400) // 4).parts[0].measured
    assert measured.high - measured.mean == pytest.approx(1.96 * (0.8 * 0.2 / 100) ** 0.5, rel=0.1)


def test_pairing_by_example_sharpens_a_difference(judge):
    measured = judge(eighty_percent, lambda a, b: b["x"] - a["x"], above(0)).parts[0].measured
    assert measured.mean == pytest.approx(0.01)
    assert measured.high - measured.mean < 0.013


def test_a_perfect_score_still_has_an_error(judge):
    measured = (
        judge(lambda seed, cell: {"x": np.ones(400, bool)}, first, above(0)).parts[0].measured
    )
    assert (measured.low, measured.high) == (pytest.approx(1 - 3 / 400, abs=0.001), 1)


def test_a_timing_gets_students_interval_and_the_seeds_that_would_decide(judge):
    times = [1.0, 1.4, 0.8, 1.3, 1.1]
    claim = judge(lambda seed, cell: {"x": Measured(times[seed])}, first, above(1))
    expected = stats.ttest_1samp(times, 0).confidence_interval()
    assert (claim.parts[0].measured.low, claim.parts[0].measured.high) == pytest.approx(expected)
    assert "About 19 seeds" in claim.reason


def test_a_ratio_cancels_noise_that_both_sides_share(judge):
    claim = judge(
        lambda seed, cell: {"x": Measured((1 + seed) * (1 + 2 * cell))},
        lambda a, b: b["x"] / a["x"],
        about(3, within=1e-6),
    )
    assert claim.verdict == "supported"


def test_a_plain_number_from_one_test_set_is_not_taken_as_exact(judge):
    assert judge(lambda seed, cell: {"x": 0.8}, first, above(0.79)).verdict == "inconclusive"
    assert judge(lambda seed, cell: {"x": 0.8}, first, above(0.7)).verdict == "supported"
    unbounded = judge(lambda seed, cell: {"x": 12.5}, first, above(12))
    assert unbounded.verdict == "inconclusive"
    assert "one value per example" in unbounded.reason


def test_an_exact_number_needs_one_seed_and_above_is_strict(judge):
    for rule, verdict in [(exactly(3), "supported"), (above(3), "refuted")]:
        assert judge(lambda seed, cell: {"x": Exact(3)}, first, rule, seeds=1).verdict == verdict


@pytest.mark.parametrize(
    ("need", "verdict"),
    [
        ("real", "refuted"),
        ("gpu", "not-comparable"),
        ("always", "refuted"),
        ("once", "not-comparable"),
    ],
)
def test_a_claim_is_decided_only_where_its_needs_are_met(judge, need, verdict):
    claim = judge(
        lambda seed, cell: {"x": Exact(0), "always": True, "once": seed == 0},
        first,
        above(1),
        needs=[Need(need, "the thing")],
    )
    assert claim.verdict == verdict
    assert ("the thing" in claim.reason) == (verdict == "not-comparable")
    assert claim.parts[0].measured.mean == 0


def test_a_sweep_is_refuted_only_if_it_holds_nowhere(judge):
    def verdict(edge, anywhere):
        claim = judge(
            lambda seed, cell: {"x": Exact(cell)},
            lambda a, b: [a["x"], b["x"]],
            above(edge),
            anywhere=anywhere,
        )
        return claim.verdict, claim.scope

    assert verdict(0.5, anywhere=False) == ("refuted", "")
    assert verdict(0.5, anywhere=True) == ("supported", "in 1 of 2 settings")
    assert verdict(1.5, anywhere=True) == ("refuted", "")


@pytest.mark.parametrize(
    ("define", "message"),
    [
        (lambda suite, main: main.at(C=3), "matches 0 cells"),
        (lambda suite, main: main["accuracy"], "matches 2 cells"),
        (lambda suite, main: suite.claim("c", "", 0.9, above(0)), "needs a quantity"),
        (lambda suite, main: suite.experiment(grid={"m": [object()]}), "List names in the grid"),
        (lambda suite, main: suite.experiment(grid={"a": range(999), "b": range(999)}), "100,000"),
        (lambda suite, main: suite.experiment(id="other")(lambda C: {}), "cannot be called"),
        (lambda suite, main: suite.experiment(id="main")(lambda: {}), "is taken"),
        (lambda suite, main: Suite("../up"), "may hold only"),
    ],
)
def test_a_badly_defined_suite_fails_before_anything_runs(define, message):
    suite = Suite("s")
    main = suite.experiment(grid={"C": [1, 2]}, id="main")(lambda C: {})
    with pytest.raises(SuiteError, match=message):
        define(suite, main)
