"""§6.3: the article says that soft assignment is denser and slower, and gives no figure."""

import numpy as np
from numpy.typing import NDArray

from claimbench import Dataset, Measured, Split, Suite, above, timed
from claimbench_reference.bovw import Codebook, Histograms
from claimbench_studies.bovw.data import evenly_spaced
from claimbench_studies.bovw.pipeline import TIMING_SEEDS, K, descriptors
from claimbench_studies.bovw.tables.encoding import NEIGHBOURS

TIMED_IMAGES = 100


def soft_time(data: Split, seed: int, assignment: str) -> dict[str, object]:
    """Seconds to turn the descriptors of 100 training images into histograms, with our code and a
    codebook learnt from those images."""
    images = evenly_spaced(descriptors(data, seed)[0], TIMED_IMAGES)
    codebook = Codebook(K, random_state=seed).fit(images)

    def encode() -> NDArray[np.float64]:
        if assignment == "soft":
            return codebook.soft_histograms(images, NEIGHBOURS)
        return Histograms(K).transform(codebook.transform(images))

    return {
        "seconds": timed(encode, repeats=3),
        "words that occur": Measured(np.count_nonzero(encode(), axis=1).mean()),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"assignment": ["hard", "soft"]},
        seeds=TIMING_SEEDS,
        id="soft-time",
        priority=1,
        title="The cost of soft assignment",
        role="background",
    )(soft_time)
    table.plot()

    soft, hard = table.at(assignment="soft"), table.at(assignment="hard")
    suite.claim(
        "bovw.soft-cost",
        "Soft assignment gives denser histograms than hard assignment, and takes longer (§6.3).",
        [soft[metric] / hard[metric] for metric in ("words that occur", "seconds")],
        above(1, margin=0.1),
        refuted_by="no more words or no more time, and a tenth more ruled out",
    )
