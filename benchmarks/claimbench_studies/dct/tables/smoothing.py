"""§5.1: the article says that label smoothing of 0.1 clearly helps, and gives no figure."""

import dataclasses

import numpy as np

from claimbench import Dataset, Split, Suite
from claimbench_studies.dct.pipeline import HELPS, TRAINED, Variant, classify

ROWS = [
    *({"classes": "balanced", "loss": loss} for loss in ("hard", "smoothed")),
    *({"classes": "skewed", "loss": loss} for loss in ("hard", "smoothed", "focal")),
]


def smoothing(data: Split, seed: int, profile: str, classes: str, loss: str) -> dict[str, object]:
    """Losses for classification. In the skewed training set, classes keep from all down to a tenth
    of their examples; the test set stays as it is. So small a set needs twice the epochs to
    converge."""
    variant = Variant(loss=loss)
    if classes == "skewed":
        chance = 0.1 ** (data.y_train / data.y_train.max())
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(chance)) < chance)
        texts = [data.x_train[row] for row in rows]
        data = dataclasses.replace(data, x_train=texts, y_train=data.y_train[rows])
        variant = Variant(loss=loss, epochs=20)
    return classify(data, variant, seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid=ROWS, seeds={"standard": 10}, title="Label smoothing")(
        smoothing
    )
    table.plot("accuracy", baseline={"loss": "hard"})
    suite.claim(
        "dct.smoothing-helps",
        "Label smoothing of 0.1 improves test accuracy over hard labels (§5.1).",
        [
            table.at(classes=classes, loss="smoothed")["accuracy"]
            - table.at(classes=classes, loss="hard")["accuracy"]
            for classes in ("balanced", "skewed")
        ],
        HELPS,
        needs=TRAINED,
        anywhere=True,
        refuted_by="no gain on balanced or on skewed classes, with one of a point ruled out",
        note='The article says "clearly" and gives no size, so any gain that is shown counts.',
    )
