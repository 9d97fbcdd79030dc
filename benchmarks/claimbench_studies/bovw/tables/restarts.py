"""§3.3: the article says that a larger ``n_init`` makes k-means less random, with no figure."""

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from claimbench import Dataset, Measured, Split, Suite, below
from claimbench_studies.bovw.pipeline import SIDE_SEEDS
from claimbench_studies.bovw.stock_kmeans import training_sample
from claimbench_studies.needs import REAL_SCALE

RESTART_SAMPLE, RESTART_K, RESTARTS = 10_000, 50, 14


def restarts(data: Split, seed: int, n_init: int) -> dict[str, object]:
    """The final inertia of 14 runs of MiniBatchKMeans: its mean for one descriptor, and its
    standard deviation in percent of that. To afford so many, K is 50, on about 10,000 training
    descriptors in batches of 1,024."""
    points = training_sample(data, seed, RESTART_SAMPLE)
    inertia = [
        MiniBatchKMeans(RESTART_K, n_init=n_init, random_state=start).fit(points).inertia_
        for start in range(seed * RESTARTS, (seed + 1) * RESTARTS)
    ]
    return {
        "spread, %": Measured(100 * np.std(inertia, ddof=1) / np.mean(inertia)),
        "inertia": Measured(np.mean(inertia) / len(points)),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"n_init": [1, 10]},
        seeds=SIDE_SEEDS,
        title="More starts for k-means",
        role="background",
    )(restarts)
    table.plot()
    suite.claim(
        "bovw.n-init",
        "A larger n_init makes mini-batch k-means less random (§3.3).",
        table.at(n_init=10)["spread, %"] / table.at(n_init=1)["spread, %"],
        below(1, margin=0.25),
        refuted_by="no less spread from ten starts than from one, and a quarter less ruled out",
        needs=[REAL_SCALE],
        note="MiniBatchKMeans keeps the best of its starting points and runs once, where KMeans "
        "would run from each.",
    )
