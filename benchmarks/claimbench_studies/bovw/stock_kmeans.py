"""scikit-learn's k-means, which the article uses, for the four tables that test it."""

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.cluster import KMeans, MiniBatchKMeans

from claimbench import Measured, Split, timed
from claimbench_reference.bovw import sample_descriptors, unit_rows
from claimbench_studies.bovw.pipeline import descriptors

BATCH = 10_000
SAMPLE_SIZE = 200_000


def training_sample(data: Split, seed: int, count: int) -> NDArray[np.float32]:
    """About ``count`` training descriptors, of unit length."""
    train = descriptors(data, seed)[0]
    return unit_rows(sample_descriptors(train, count, np.random.default_rng(seed)))


def stock_minibatch(k: int, seed: int) -> MiniBatchKMeans:
    """MiniBatchKMeans as the article sets it up."""
    return MiniBatchKMeans(k, batch_size=BATCH, random_state=seed)


def time_fit(model: KMeans | MiniBatchKMeans, points: NDArray[np.float32]) -> Measured:
    """One fit takes seconds, so a small one warms up and the seeds serve as repeats."""
    clone(model).set_params(n_clusters=8).fit(points[:BATCH])
    return timed(lambda: model.fit(points), repeats=1, warmup=0)
