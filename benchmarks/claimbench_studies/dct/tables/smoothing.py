"""§5.1: the article says that label smoothing of 0.1 clearly helps, and gives no figure."""

import dataclasses

import numpy as np

from claimbench import Dataset, Split, Suite, above
from claimbench_studies.dct.pipeline import SIDE_SEEDS, TRAINED, Variant, classify
from claimbench_studies.needs import CLEAR_GAP

GRID = {"classes": ["balanced", "skewed"], "loss": ["smoothed", "hard", "focal"]}


def smoothing(data: Split, seed: int, profile: str, classes: str, loss: str) -> dict[str, object]:
    """Losses for classification. In the skewed training set, classes keep from all down to a tenth
    of their examples; the test set stays as it is."""
    if classes == "skewed":
        chance = 0.1 ** (data.y_train / data.y_train.max())
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(chance)) < chance)
        texts = [data.x_train[row] for row in rows]
        data = dataclasses.replace(data, x_train=texts, y_train=data.y_train[rows])
    return classify(data, Variant(loss=loss), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid=GRID, seeds=SIDE_SEEDS)(smoothing)
    suite.claim(
        "dct.smoothing-helps",
        "Label smoothing of 0.1 clearly helps (§5.1).",
        [
            table.at(classes=classes, loss="smoothed")["accuracy"]
            - table.at(classes=classes, loss="hard")["accuracy"]
            for classes in ("balanced", "skewed")
        ],
        above(CLEAR_GAP),
        needs=TRAINED,
        anywhere=True,
    )
