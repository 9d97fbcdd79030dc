"""Timings, and ratios of positive readings, get their intervals on a log scale."""

import numpy as np
import pytest
from scipy import stats

from claimbench import Exact, Measured, Suite, above, reported, run_verify, timed
from claimbench.running import timing

SLOW, FAST = np.array([1.0, 9.0, 2.5]), np.array([0.2, 0.3, 0.1])
GAIN = np.array([0.1, 0.5, 0.02])


def judge(quantity, rule, **columns):
    """Judge a quantity of metrics that take these values, seed by seed."""
    suite = Suite("s")

    @suite.experiment(seeds=len(next(iter(columns.values()))))
    def main(seed):
        return {name: Measured(values[seed]) for name, values in columns.items()} | {"n": Exact(4)}

    suite.claim("c", "", quantity(main), rule)
    return run_verify(suite).claims[0].judgement


def interval(quantity, **columns):
    measured = judge(quantity, above(1e6), **columns).parts[0].measured
    return np.array([measured.low, measured.mean, measured.high])


def speedup(main):
    return main["slow_seconds"] / main["fast_seconds"]


TIMES = {"slow_seconds": SLOW, "fast_seconds": FAST}


def test_a_ratio_is_that_of_the_means_with_the_t_interval_of_its_logs():
    factor = np.exp(stats.t.ppf(0.975, 2) * stats.sem(np.log(SLOW / FAST)))
    expected = SLOW.mean() / FAST.mean() * np.array([1 / factor, 1, factor])
    assert interval(speedup, **TIMES) == pytest.approx(expected)


@pytest.mark.parametrize(
    "change", [lambda r: 1 / r, lambda r: r - 1, lambda r: 100 * (1 - r), lambda r: r / 2]
)
def test_a_ratio_written_another_way_has_the_same_interval(change):
    expected = sorted(change(interval(speedup, **TIMES)))
    assert interval(lambda main: change(speedup(main)), **TIMES) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["seconds", "fit time", "step (ms)", "ms per image"])
def test_a_timing_has_no_negative_end(name):
    low, mean, high = interval(lambda main: main[name] / main["n"], **{name: SLOW})
    assert low > 0
    assert low * high == pytest.approx(mean**2)
    assert interval(lambda main: main[name], **{name: SLOW})[0] == pytest.approx(4 * low)


@pytest.mark.parametrize(
    "quantity",
    [
        lambda main: main["gain"],
        lambda main: main["gain"] / main["fast_seconds"],
        lambda main: main["slow_seconds"] - main["fast_seconds"],
        lambda main: (main["slow_seconds"] - main["fast_seconds"]) / main["fast_seconds"],
        lambda main: main["stalled_seconds"] / main["fast_seconds"],
    ],
)
def test_what_may_be_zero_or_negative_stays_on_a_linear_scale(quantity):
    low, mean, high = interval(quantity, gain=GAIN, stalled_seconds=[0, 1, 2], **TIMES)
    assert low < 0
    assert high - mean == pytest.approx(mean - low)


def test_what_timed_gives_is_a_timing_under_any_name(monkeypatch):
    medians = iter(SLOW)
    monkeypatch.setattr(timing.statistics, "median", lambda seconds: next(medians))
    suite = Suite("s")
    main = suite.experiment(seeds=3, id="main")(lambda: {"dense": timed(lambda: None)})
    suite.claim("c", "", main["dense"], above(1))
    measured = run_verify(suite).claims[0].judgement.parts[0].measured
    assert measured.low == pytest.approx(interval(lambda main: main["seconds"], seconds=SLOW)[0])


def test_a_claim_about_the_sign_is_not_granted_by_the_scale():
    judgement = judge(lambda main: main["extra_seconds"], above(0), extra_seconds=GAIN)
    assert judgement.verdict == "inconclusive"


def test_the_seeds_that_are_asked_for_would_decide_a_ratio():
    asked = int(judge(speedup, above(10), **TIMES).reason.split()[1])
    deviation = np.log(SLOW / FAST).std(ddof=1)
    gap = np.log(SLOW.mean() / FAST.mean() / 10)
    decides = [stats.t.ppf(0.975, n - 1) * deviation / n**0.5 < gap for n in (asked - 1, asked)]
    assert decides == [False, True]


def test_a_printed_ratio_is_compared_with_the_ratio_of_the_means():
    rule = reported(round(SLOW.mean() / FAST.mean(), 1), last_digit=0.1)
    assert judge(speedup, rule, **TIMES).parts[0].measured.mean == pytest.approx(20.83, abs=0.01)
