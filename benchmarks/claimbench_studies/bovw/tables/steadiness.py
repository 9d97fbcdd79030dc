"""§2.3: the article says that normalising descriptors again steadies k-means, with no figure."""

from itertools import combinations

import numpy as np
from sklearn.metrics import adjusted_rand_score

from claimbench import Dataset, Experiment, Measured, Split, Suite, above
from claimbench_reference.bovw import Located, sample_descriptors
from claimbench_reference.bovw.codebook import Norm
from claimbench_studies.bovw.gains import HELPS
from claimbench_studies.bovw.pipeline import SIDE_SEEDS, codebooks, descriptors
from claimbench_studies.bovw.scoring import FIXED
from claimbench_studies.needs import REAL_SCALE

COMPARED_DESCRIPTORS = 20_000


def steadiness(data: Split, seed: int, norm: Norm) -> dict[str, object]:
    """How far codebooks from three random starts agree on about 20,000 test descriptors
    (adjusted Rand index), with and without normalising descriptors again."""
    train, test = descriptors(data, seed)
    sample = sample_descriptors(test, COMPARED_DESCRIPTORS, np.random.default_rng(seed))
    image = Located(sample, np.zeros((len(sample), 2), np.float32))
    assigned = [book.fit(train).transform([image])[0].values for book in codebooks(seed, norm=norm)]
    agreements = [adjusted_rand_score(*pair) for pair in combinations(assigned, 2)]
    return {"agreement": Measured(np.mean(agreements))}


def add_to(suite: Suite, data: Dataset, encoding: Experiment) -> None:
    table = suite.experiment(
        data,
        grid={"norm": ["l2", "none"]},
        seeds=SIDE_SEEDS,
        title="Normalising descriptors again",
        role="background",
    )(steadiness)
    table.plot()
    suite.claim(
        "bovw.l2-descriptors",
        "Normalising descriptors again makes clustering steadier and histograms more distinct "
        "(§2.3).",
        [
            table.at(norm="l2")["agreement"] / table.at(norm="none")["agreement"],
            encoding.at(change="none")[FIXED]
            - encoding.at(change="descriptors as OpenCV gives them")[FIXED],
        ],
        [above(1, margin=0.05), HELPS],
        refuted_by="no more agreement, with a twentieth more ruled out, or no more accuracy, with "
        "a point ruled out",
        needs=[REAL_SCALE],
        note="The descriptors already share one length, and k-means ignores a common scale, so the "
        "two rows should differ only by chance.",
    )
