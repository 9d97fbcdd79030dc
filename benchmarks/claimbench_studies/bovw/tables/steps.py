"""§2.2: the spacing of the dense grid. The article tries four steps, and keeps 6."""

import numpy as np

from claimbench import Dataset, Measured, Split, Suite, above, below, reported
from claimbench_reference.bovw import DenseSift
from claimbench_reference.bovw.sift import grid_places
from claimbench_studies.bovw.gains import claim_better, gains
from claimbench_studies.bovw.pipeline import ARTICLE_STEP, bags, codebooks, describe, recipe_bags
from claimbench_studies.bovw.scoring import FIXED, TUNED, score
from claimbench_studies.data.scenes import KEYPOINT_SIZE
from claimbench_studies.needs import ARTICLE_DATA, CLEAR_GAP

ARTICLE = {"descriptors at step 4": 20_000}
STEPS = (4, 6, 8, 10)


def steps(data: Split, seed: int, step: int) -> dict[str, object]:
    """The spacing of the dense grid. Descriptors are counted before the cap of 6,000."""
    points = [len(grid_places(*image.shape, step, KEYPOINT_SIZE)) for image in data.x_train]
    if step == ARTICLE_STEP:
        features = recipe_bags(data, seed)
    else:
        described = describe(data, DenseSift(step, random_state=seed))
        features = [bags(described, codebook) for codebook in codebooks(seed)]
    return score(features, data) | {"descriptors an image": Measured(np.mean(points))}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"step": STEPS}, seeds={"standard": 6}, title="Spacing of the dense grid"
    )(steps)
    table.plot(FIXED, TUNED, baseline={"step": ARTICLE_STEP})
    suite.claim(
        "bovw.step4-count",
        "A grid step of 4 pixels gives about 20,000 descriptors an image (§2.2).",
        table.at(step=4)["descriptors an image"],
        reported(ARTICLE["descriptors at step 4"], last_digit=10_000, hedged=True),
        needs=[ARTICLE_DATA],
        refuted_by="under 10,000 or over 30,000 on the article's data",
    )
    claim_better(
        suite,
        "bovw.step4-small-gain",
        "A grid step of 4 pixels gains little accuracy over 6 (§2.2).",
        gains(table.at(step=4), table.at(step=6)),
        below(2 * CLEAR_GAP),
        refuted_by="a gain of over 2 points",
    )
    claim_better(
        suite,
        "bovw.step10-drop",
        "A grid step of 10 pixels is clearly less accurate than 6 (§2.2).",
        gains(table.at(step=6), table.at(step=10)),
        above(CLEAR_GAP),
        refuted_by="a loss of under a point",
        if_refuted="Each descriptor spans 96 pixels, so neighbours 10 pixels apart still overlap "
        "by nine tenths.",
    )
