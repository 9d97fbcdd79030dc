"""§3.2: the minutes that clustering takes, by codebook size."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from claimbench import Dataset, Detail, Details, Measured, Split, Suite, reported
from claimbench_studies.bovw.pipeline import TIMING_SEEDS, K
from claimbench_studies.bovw.stock_kmeans import stock_minibatch, time_fit, training_sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ARTICLE = {100: 8, 200: 15, 400: 30, 800: 55, 1600: 120}

SAMPLE_SIZE = 100_000


def log_log_slope(times: Mapping[int, float]) -> float:
    """The power of K that ``times`` follow, by least squares.

    >>> round(log_log_slope({10: 3, 20: 12, 40: 48}), 6)
    2.0
    """
    return float(np.polyfit(np.log(list(times)), np.log(list(times.values())), 1)[0])


def k_time(data: Split, seed: int) -> dict[str, object]:
    """scikit-learn's MiniBatchKMeans at the article's five sizes, in batches of 10,000, on about
    100,000 training descriptors. The slope is that of log time against log K: 1 is linear."""
    points = training_sample(data, seed, SAMPLE_SIZE)
    seconds = {k: time_fit(stock_minibatch(k, seed), points) for k in ARTICLE}
    return {
        "slope": Measured(log_log_slope(seconds)),
        f"K={K}, seconds": seconds[K],
        "times": Detail([float(time) for time in seconds.values()]),
    }


def growth(figure: "Figure", details: Details) -> None:
    """Clustering time as a multiple of that at K=400, on log axes. Ours is the geometric mean over
    seeds."""
    (runs,), sizes = details.values(), list(ARTICLE)
    ours = np.exp(np.log([run["times"] for run in runs]).mean(axis=0))
    figure.set_size_inches(5.5, 3.2)
    axes = figure.subplots()
    axes.loglog(sizes, ours / ours[sizes.index(K)], "o-", label="ours")
    axes.loglog(sizes, [ARTICLE[k] / ARTICLE[K] for k in sizes], "D--", label="article")
    multiples = [k / K for k in sizes]
    axes.set_xticks(sizes, [f"{k:,}" for k in sizes])
    axes.set_yticks(multiples, [f"{multiple:g}" for multiple in multiples])
    axes.minorticks_off()
    axes.set(xlabel="K", ylabel="time, relative to K=400")
    axes.legend(frameon=False)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, seeds=TIMING_SEEDS, id="k-time", priority=1, title="Clustering time by codebook size"
    )(k_time)
    table.plot()
    table.figure(growth)
    suite.claim(
        "bovw.k-time",
        "Clustering time is about linear in K: from 8 minutes at 100 to 120 at 1,600 (§3.2).",
        table["slope"],
        reported(round(log_log_slope(ARTICLE), 2), last_digit=0.01, hedged=True),
        refuted_by="a slope under 0.72 or over 1.22",
        note="The hardware is unnamed, so only the growth is judged.",
    )
