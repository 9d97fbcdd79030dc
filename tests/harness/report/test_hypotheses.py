"""Which question a verdict answers, and what its interval assumes of the examples."""

import numpy as np
import pytest

from claimbench import (
    Exact,
    PerExample,
    Split,
    Suite,
    about,
    above,
    below,
    exactly,
    reported,
    run_verify,
)

ROWS = np.arange(400.0)


def fixed(seed):
    return Split([], ROWS, [], None)


def resplit(seed):
    order = np.random.default_rng(seed).permutation(ROWS)
    return Split(order[:300], order[300:], None, None)


def scaled(seed):
    return Split([], (ROWS + 1) / (1 + seed / np.pi), [], None)


def judge(data, outputs, rule, quantity=None, seeds=5, fresh=False, **options):
    suite = Suite("s")
    if data is None:
        main = suite.experiment(seeds=seeds, id="main")(lambda seed: outputs(None, seed))
    else:
        main = suite.experiment(suite.dataset(data, fresh=fresh), seeds=seeds, id="main")(outputs)
    (name,) = outputs(data and data(0), 0)
    suite.claim("c", "", quantity(main[name]) if quantity else main[name], rule, **options)
    return run_verify(suite).claims[0].judgement


def three_quarters(data, seed):
    return {"accuracy": np.arange(len(data.x_test)) % 4 > 0}


def constant(**metrics):
    return lambda data, seed: metrics


@pytest.mark.parametrize(
    ("rule", "options", "verdict", "question"),
    [
        (reported(0.75, last_digit=1e-6), {}, "supported", "here"),
        (reported(0.75, last_digit=1e-6), {"seeds": 1}, "inconclusive", "general"),
        (reported(0.750001, last_digit=1e-6, examples=400), {}, "refuted", "here"),
        (reported(0.76, last_digit=0.01, examples=50), {}, "supported", "general"),
        (reported(0.76, last_digit=0.01), {"same_test_set": False}, "inconclusive", "general"),
        (above(0.74), {}, "inconclusive", "general"),
        (above(0.74), {"same_test_set": True}, "supported", "here"),
    ],
)
def test_a_figure_on_our_own_test_set_is_about_that_set(rule, options, verdict, question):
    judgement = judge(fixed, three_quarters, rule, **options)
    assert (judgement.verdict, judgement.question) == (verdict, question)


def test_a_figure_is_allowed_the_noise_between_runs():
    def noisy(data, seed):
        return {"rmse": 50 + 0.1 * (seed - 2)}

    verdicts = [
        judge(fixed, noisy, reported(figure, last_digit=0.01)).verdict
        for figure in (50.3, 50.75, 52)
    ]
    assert verdicts == ["supported", "inconclusive", "refuted"]


@pytest.mark.parametrize("data", [fixed, None])
@pytest.mark.parametrize(
    ("rule", "verdict"),
    [(below(1), "refuted"), (below(56), "inconclusive"), (below(100), "supported")],
)
def test_a_plain_number_decides_only_by_a_wide_margin_and_only_here(data, rule, verdict):
    judgement = judge(data, constant(rmse=55.0), rule)
    assert (judgement.verdict, judgement.question) == (verdict, "here")


@pytest.mark.parametrize("data", [fixed, resplit, scaled, None])
@pytest.mark.parametrize(
    ("metric", "rule"),
    [
        ({"accuracy": 1.0}, above(0.9999)),
        ({"plain": 1.0}, above(0.9999)),
        ({"error": 0.0}, below(0.0001)),
        ({"accuracy": 0.95}, above(0.949)),
    ],
)
def test_identical_runs_and_perfect_scores_decide_no_fine_point(data, metric, rule):
    judgement = judge(data, constant(**metric), rule)
    assert judgement.verdict == "inconclusive"
    assert judgement.parts[0].measured.high <= 1


def test_perfect_runs_on_other_splits_do_not_refute_an_author_with_one_error():
    def verdict(data):
        rule = reported(0.99, last_digit=0.001)
        return judge(data, constant(accuracy=1.0), rule, same_test_set=True).verdict

    assert (verdict(resplit), verdict(fixed)) == ("supported", "refuted")


def test_a_few_runs_that_all_converge_do_not_show_that_nearly_all_would():
    def verdict(rule, seeds):
        return judge(None, constant(converged=True), rule, seeds=seeds).verdict

    assert verdict(above(0.9), seeds=5) == "inconclusive"
    assert verdict(above(0.9), seeds=50) == verdict(exactly(1), seeds=5) == "supported"


@pytest.mark.parametrize(
    ("outputs", "rule", "quantity"),
    [
        (three_quarters, above(95), None),
        (three_quarters, below(5), None),
        (three_quarters, about(75, within=1), None),
        (three_quarters, above(2), lambda share: share - 0.5),
        (constant(f1=0.9), above(85), None),
    ],
)
def test_a_percentage_for_a_share_is_an_error_that_names_the_unit(outputs, rule, quantity):
    judgement = judge(fixed, outputs, rule, quantity)
    assert judgement.broken
    assert "percent" in judgement.reason


@pytest.mark.parametrize(
    ("outputs", "rule", "quantity"),
    [
        (three_quarters, above(60), lambda share: 100 * share),
        (three_quarters, about(0.8, within=0.3), None),
        (constant(accuracy=95.0), above(85), None),
        (constant(loss=0.3), below(5), None),
        (constant(accuracy=Exact(1)), below(5), None),
    ],
)
def test_other_units_are_left_alone(outputs, rule, quantity):
    assert judge(fixed, outputs, rule, quantity).verdict == "supported"


@pytest.mark.parametrize(("altered", "is_identified"), [(0, True), (100, False), (400, False)])
def test_many_draws_from_a_pool_of_unknown_size_show_whether_rows_recur(altered, is_identified):
    def drawn(data, seed):
        rows = np.random.default_rng(seed).permutation(ROWS)[:100]
        return {"accuracy": PerExample(rows % 4 > 0, of=rows + (rows < altered) * seed / np.pi)}

    assert ("cannot be matched" not in judge(None, drawn, above(0.749), seeds=30).reason) is (
        is_identified
    )


def test_rows_that_cannot_be_matched_count_as_one_test_set_unless_they_are_fresh():
    def width(**options):
        measured = judge(scaled, three_quarters, above(0), seeds=25, **options).parts[0].measured
        return (measured.high - measured.low) / (2 * 1.96 * (0.75 * 0.25 / 400) ** 0.5)

    assert width() == pytest.approx(1, rel=0.05)
    assert width(fresh=True) == pytest.approx(1 / 5, rel=0.1)
    assert "fresh=True" in judge(scaled, three_quarters, above(0.74)).reason


@pytest.mark.parametrize(
    ("metric", "percent"),
    [
        ({"balanced-accuracy": np.linspace(-0.1, 1.2, 400)}, True),
        ({"validation accuracy, C tuned": 0.8}, True),
        ({"accuracy": 80.0}, False),
        ({"accuracy drop": 0.8}, False),
        ({"jaccard": 0.8}, False),
    ],
)
def test_an_accuracy_is_shown_in_percent_however_it_was_averaged(metric, percent):
    assert judge(fixed, constant(**metric), above(0.1)).parts[0].measured.percent is percent
