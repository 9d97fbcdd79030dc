"""No effect at all supports neither "it helps" nor a figure of a difference."""

import numpy as np
import pytest

from claimbench import Measured, Split, Suite, above, below, reported, run_verify
from claimbench.errors import SuiteError
from claimbench.stats.decisions import Hypothesis, decide_claim, decide_parts
from claimbench.stats.intervals import Estimate

SIZE = 10_000
HELPS = above(0, margin=0.01)


def planted(gain, noise):
    """Two models on one test set. The new one has ``gain``, give or take ``noise`` by seed."""
    suite = Suite("s")

    @suite.dataset
    def rows():
        return Split([], np.arange(float(SIZE)), [], None)

    @suite.experiment(rows, seeds=10)
    def main(data, seed):
        new = 0.8 + gain + noise * (-1) ** seed
        old, new = (data.x_test < round(share * SIZE) for share in (0.8, new))
        return {"old": old, "new": new, "gain": new.astype(float) - old}

    return suite, main


def judge(rule, gain, noise=0.004, quantity=lambda main: main["new"] - main["old"], **options):
    suite, main = planted(gain, noise)
    suite.claim("c", "", quantity(main), rule, **options)
    return run_verify(suite).claims[0].judgement


@pytest.mark.parametrize(
    ("gain", "noise", "verdict"),
    [
        (0.02, 0.004, "supported"),
        (0.005, 0.001, "supported"),
        (0, 0.004, "refuted"),
        (0, 0, "refuted"),
        (-0.02, 0.004, "refuted"),
        (0, 0.03, "inconclusive"),
    ],
)
def test_a_margin_makes_no_effect_an_answer(gain, noise, verdict):
    assert judge(HELPS, gain, noise).verdict == verdict
    assert judge(below(0, margin=0.01), -gain, noise).verdict == verdict


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("same_test_set", [None, True, False])
@pytest.mark.parametrize(
    ("quantity", "options"),
    [
        (lambda main: main["new"] - main["old"], {"difference": True, "examples": 640}),
        (lambda main: main["new"] - main["old"], {"last_digit": 0.03}),
        (lambda main: main["new"] / main["old"] - 1, {"last_digit": 0.03}),
        (lambda main: main["gain"], {"difference": True}),
    ],
)
def test_a_figure_of_a_difference_needs_its_sign(quantity, options, same_test_set, sign):
    rule = reported(sign * 0.01, **{"last_digit": 0.01} | options)
    verdicts = [
        judge(rule, sign * gain, noise, quantity, same_test_set=same_test_set).verdict
        for gain, noise in [(0.01, 0.004), (0, 0.004), (0, 0), (-0.003, 0.004)]
    ]
    assert verdicts == ["supported", "refuted", "refuted", "refuted"]


def test_an_average_of_gains_is_in_points_and_a_relative_gain_is_not():
    def is_in_points(divisor):
        judgement = judge(
            HELPS, 0.02, quantity=lambda main: (main["new"] - main["old"]) / divisor(main)
        )
        return judgement.parts[0].measured.percent

    assert is_in_points(lambda main: 2)
    assert not is_in_points(lambda main: main["old"])


def test_a_figure_of_zero_is_met_by_no_effect():
    rule = reported(0, last_digit=0.01, examples=640, difference=True)
    assert judge(rule, 0).verdict == "supported"


@pytest.mark.parametrize(
    ("gain", "verdict"), [(0, "inconclusive"), (0.5, "supported"), (0.9, "supported")]
)
def test_a_printed_difference_is_not_reproduced_by_noise_alone(tmp_path, gain, verdict):
    (tmp_path / "README.md").write_text("It gains 0.5 words.\n")
    suite = Suite("s")

    @suite.experiment(seeds=4)
    def main(seed):
        return {"old": Measured(80), "new": Measured(80 + gain + 0.4 * (-1) ** seed)}

    suite.sentence(tmp_path / "README.md", "It gains {} words", main["new"] - main["old"])
    assert run_verify(suite).claims[0].judgement.verdict == verdict


@pytest.mark.parametrize(
    "rule", [above(0, margin=1), below(0, margin=2), reported(1, last_digit=1, difference=True)]
)
def test_points_for_a_share_are_an_error_that_names_the_unit(rule):
    judgement = judge(rule, 0.01)
    assert judgement.broken
    assert "not a percentage" in judgement.reason


@pytest.mark.parametrize("margin", [-0.01, float("nan"), float("inf")])
def test_a_margin_is_a_size(margin):
    with pytest.raises(SuiteError, match="margin"):
        above(0, margin=margin)


def part(mean, error):
    return Hypothesis(Estimate(mean, 10_000, error**2 * 10_000), HELPS)


@pytest.mark.parametrize(
    ("first", "anywhere", "answers", "holds"),
    [
        (part(0.021, 0.01), False, [True, True], True),
        (part(0.0021, 0.001), False, [True, True], True),
        (part(-0.011, 0.01), False, [None, True], None),
        (part(-0.02, 0.01), False, [False, True], False),
        (part(0.021, 0.01), True, [None, False], None),
        (part(0.0021, 0.001), True, [False, False], False),
        (part(0.03, 0.01), True, [True, False], True),
    ],
)
def test_a_part_that_would_settle_the_claim_shares_the_error_rate(first, anywhere, answers, holds):
    parts = [first, part(-1 if anywhere else 1, 0.01)]
    assert decide_parts(parts, anywhere) == answers
    assert decide_claim(parts, anywhere) is holds


@pytest.mark.parametrize("parts", [1, 4])
@pytest.mark.parametrize("anywhere", [False, True])
@pytest.mark.parametrize(("truth", "wrong"), [(0, True), (0.01, False)])
def test_verdicts_at_either_edge_of_a_margin_are_rarely_wrong(truth, wrong, anywhere, parts):
    runs = np.random.default_rng(0).normal(truth, 0.005, size=(1000, parts, 5))
    verdicts = [
        decide_claim(
            [
                Hypothesis(Estimate(*each), HELPS)
                for each in zip(means, [5] * parts, variances, strict=True)
            ],
            anywhere,
        )
        for means, variances in zip(runs.mean(axis=2), runs.var(axis=2, ddof=1), strict=True)
    ]
    assert verdicts.count(wrong) <= 40  # 25 are expected at most, with a deviation of 5
