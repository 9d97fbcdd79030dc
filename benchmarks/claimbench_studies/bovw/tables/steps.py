"""§2.2: the spacing of the dense grid. The article tries four steps, and keeps 6."""

import numpy as np

from claimbench import Dataset, Measured, Split, Suite, below, reported
from claimbench_reference.bovw.sift import grid_places
from claimbench_studies.bovw.gains import claim_better, gains
from claimbench_studies.bovw.pipeline import COSTLY_SEEDS, dense_words, histograms
from claimbench_studies.bovw.scoring import score
from claimbench_studies.data.scenes import KEYPOINT_SIZE
from claimbench_studies.needs import ARTICLE_DATA, CLEAR_GAP, REAL_SCALE

ARTICLE = {"descriptors at step 4": 20_000}
STEPS = (4, 6, 8, 10)


def steps(data: Split, seed: int, step: int) -> dict[str, object]:
    """The spacing of the dense grid. Descriptors are counted before the cap of 6,000."""
    points = [len(grid_places(*image.shape, step, KEYPOINT_SIZE)) for image in data.x_train]
    scores = score(histograms(dense_words(data, seed, step)), data)
    return scores | {"descriptors": Measured(np.mean(points))}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"step": STEPS}, seeds=COSTLY_SEEDS)(steps)
    suite.claim(
        "bovw.step4-count",
        "Step 4 gives about 20,000 descriptors an image (§2.2).",
        table.at(step=4)["descriptors"],
        reported(ARTICLE["descriptors at step 4"], last_digit=10_000, hedged=True),
        needs=[ARTICLE_DATA],
    )
    suite.claim(
        "bovw.step4-small-gain",
        "Step 4 gains little over 6 (§2.2).",
        gains(table.at(step=4), table.at(step=6)),
        below(2 * CLEAR_GAP),
        needs=[REAL_SCALE],
        anywhere=True,
        note="Little is read as under 2 points.",
    )
    claim_better(
        suite,
        "bovw.step10-drop",
        "Step 10 is clearly worse than 6 (§2.2).",
        gains(table.at(step=6), table.at(step=10)),
        by=CLEAR_GAP,
        if_refuted="Each descriptor spans 96 pixels, so neighbours 10 pixels apart still overlap "
        "by nine tenths, and a finer grid adds little that is new.",
    )
