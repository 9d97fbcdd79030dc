"""§2.3: the article says that normalising descriptors again steadies k-means, with no figure."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from claimbench import Dataset, Experiment, Measured, Split, Suite, above
from claimbench_reference.bovw import Codebook, Located, sample_descriptors
from claimbench_reference.bovw.codebook import Norm
from claimbench_studies.bovw.pipeline import SIDE_SEEDS, K, descriptors
from claimbench_studies.bovw.scoring import FIXED
from claimbench_studies.needs import REAL_SCALE

COMPARED_DESCRIPTORS = 20_000


def steadiness(data: Split, seed: int, norm: Norm) -> dict[str, object]:
    """How far two codebooks from different random starts agree on about 20,000 test descriptors
    (adjusted Rand index), with and without normalising descriptors again."""
    train, test = descriptors(data, seed)
    sample = sample_descriptors(test, COMPARED_DESCRIPTORS, np.random.default_rng(seed))
    image = Located(sample, np.zeros((len(sample), 2), np.float32))
    first, second = (
        Codebook(K, random_state=start, norm=norm).fit(train).transform([image])[0].values
        for start in (2 * seed, 2 * seed + 1)
    )
    return {"agreement": Measured(adjusted_rand_score(first, second))}


def add_to(suite: Suite, data: Dataset, encoding: Experiment) -> None:
    table = suite.experiment(data, grid={"norm": ["l2", "none"]}, seeds=SIDE_SEEDS)(steadiness)
    suite.claim(
        "bovw.l2-descriptors",
        "Normalising again makes clustering steadier and histograms more distinct (§2.3).",
        [
            table.at(norm="l2")["agreement"] - table.at(norm="none")["agreement"],
            encoding.at(change="none")[FIXED]
            - encoding.at(change="descriptors as OpenCV gives them")[FIXED],
        ],
        above(0),
        needs=[REAL_SCALE],
        note="The descriptors already share one length, and k-means ignores a common scale, so the "
        "two rows should differ only by chance.",
    )
