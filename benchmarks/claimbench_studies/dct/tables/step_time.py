"""§6.1 and §6.2: what width and patch size cost in time."""

from typing import Any

import torch

from claimbench import Dataset, Experiment, Measured, Split, Suite, above, below, reported, timed
from claimbench_studies.dct.pipeline import BATCH, SIDE_SEEDS, TRAINED, Setup, Variant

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


def add_to(suite: Suite, data: Dataset, capacity: Experiment) -> None:
    table = suite.experiment(data, grid=SHAPES, seeds=SIDE_SEEDS, id="step-time")(step_time)
    suite.claim(
        "dct.d256-time",
        "Width 256 trains 3 times slower (§6.1).",
        [
            table.at(width=256, hidden=wider)["ms"]
            / table.at(width=64, hidden=hidden, patch=16)["ms"]
            for hidden, wider in [(256, 1024), (256, 256), (2048, 2048)]
        ],
        reported(ARTICLE["width 256 over width 64"], last_digit=1, hedged=True),
        anywhere=True,
    )
    suite.claim(
        "dct.patch-tradeoff",
        "Smaller patches cost more, and larger ones lose accuracy (§6.2).",
        [
            table.at(patch=8)["ms"] / table.at(width=64, hidden=256, patch=16)["ms"],
            capacity.at(patch=32)["accuracy"] - capacity.at(width=64, patch=16)["accuracy"],
        ],
        [above(1), below(0)],
        needs=TRAINED,
    )
