"""§6.1 and §6.2: what width and patch size cost in time."""

from typing import Any

import torch

from claimbench import Dataset, Experiment, Measured, Split, Suite, above, reported, timed
from claimbench_studies.dct.pipeline import BATCH, HURTS, TRAINED, Setup, Variant

ARTICLE = {"width 256 over width 64": 3}

SHAPES = [
    {"width": 64, "hidden": 256, "patch": 16},
    {"width": 256, "hidden": 1024, "patch": 16},
    {"width": 256, "hidden": 256, "patch": 16},
    {"width": 64, "hidden": 2048, "patch": 16},
    {"width": 256, "hidden": 2048, "patch": 16},
    {"width": 64, "hidden": 256, "patch": 8},
    {"width": 64, "hidden": 256, "patch": 32},
]


def step_time(data: Split, seed: int, **change: Any) -> dict[str, object]:
    """Milliseconds for one training step. Hidden is the feed-forward width, which the article
    omits; torch's default is 2048."""
    setup = Setup(data, Variant(**change), seed)
    trainer, inputs = setup.trainer(epochs=1), setup.inputs(data.x_train[:BATCH])
    targets = torch.tensor(data.y_train[:BATCH])
    return {"ms": Measured(1000 * timed(lambda: trainer.step(inputs, targets), warmup=2))}


def add_to(suite: Suite, data: Dataset, patches: Experiment) -> None:
    table = suite.experiment(
        data,
        grid=SHAPES,
        seeds={"standard": 6},
        id="step-time",
        priority=1,
        title="Time for a training step",
    )(step_time)
    table.plot("ms")
    suite.claim(
        "dct.d256-time",
        "Width 256 trains 3 times slower than width 64 (§6.1).",
        [
            table.at(width=256, hidden=wider)["ms"]
            / table.at(width=64, hidden=hidden, patch=16)["ms"]
            for hidden, wider in [(256, 1024), (256, 256), (2048, 2048)]
        ],
        reported(ARTICLE["width 256 over width 64"], last_digit=1, hedged=True),
        anywhere=True,
        refuted_by="a ratio outside 1.75 to 4.25 for each choice of feed-forward width",
    )
    suite.claim(
        "dct.patch-tradeoff",
        "Patches smaller than 16 cost more time, and larger ones lose accuracy (§6.2).",
        [
            table.at(patch=8)["ms"] / table.at(width=64, hidden=256, patch=16)["ms"],
            patches.at(patch=32)["accuracy"] - patches.at(patch=16)["accuracy"],
        ],
        [above(1), HURTS],
        needs=TRAINED,
        refuted_by="steps no slower with patch 8, or no loss with patch 32 and one of a point "
        "ruled out",
    )
