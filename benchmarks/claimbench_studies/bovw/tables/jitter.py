"""§3.3: how much the inertia of mini-batch k-means still moves once it has converged."""

import numpy as np

from claimbench import Dataset, Measured, Split, Suite, above, below
from claimbench_studies.bovw.pipeline import COSTLY_SEEDS, K
from claimbench_studies.bovw.stock_kmeans import (
    BATCH,
    SAMPLE_SIZE,
    stock_minibatch,
    training_sample,
)
from claimbench_studies.needs import REAL_SCALE

ARTICLE = {"largest change": 0.01}

FURTHER_BATCHES = 20


def jitter(data: Split, seed: int) -> dict[str, object]:
    """MiniBatchKMeans at K=400 on about 200,000 training descriptors, given 20 more batches after
    it has stopped: how often `inertia_` rises, and its mean change as a share of itself."""
    points, rng = training_sample(data, seed, SAMPLE_SIZE), np.random.default_rng(seed)
    model = stock_minibatch(K, seed).fit(points)
    inertia = [
        model.partial_fit(rng.choice(points, BATCH)).inertia_ for _ in range(FURTHER_BATCHES)
    ]
    changes = np.diff(inertia) / np.mean(inertia)
    return {
        "share of rises": Measured(np.mean(changes > 0)),
        "relative change": Measured(np.abs(changes).mean()),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, seeds=COSTLY_SEEDS, title="Inertia at convergence", role="background"
    )(jitter)
    table.plot()
    suite.claim(
        "bovw.inertia-jitter",
        "The inertia of mini-batch k-means jitters, by under 1% at convergence (§3.3).",
        [table["share of rises"], table["relative change"]],
        [above(0), below(ARTICLE["largest change"])],
        needs=[REAL_SCALE],
        refuted_by="an inertia that never rises, or that moves by over 1% a batch",
    )
