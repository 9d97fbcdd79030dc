"""§6.1 and §6.2: the article says that width 256 gains nothing, and that large patches lose."""

from typing import Any

from claimbench import Dataset, Experiment, Split, Suite, below
from claimbench_studies.dct.pipeline import SIDE_SEEDS, TRAINED, Variant, classify
from claimbench_studies.needs import CLEAR_GAP

SHAPES = [
    {"width": 64, "hidden": 256, "patch": 16},
    {"width": 256, "hidden": 1024, "patch": 16},
    {"width": 64, "hidden": 256, "patch": 8},
    {"width": 64, "hidden": 256, "patch": 32},
]


def capacity(data: Split, seed: int, profile: str, **change: Any) -> dict[str, object]:
    """Accuracy by width and patch size. The wide model's rate is a third of the usual."""
    rate = Variant().rate / (3 if change["width"] > 64 else 1)
    return classify(data, Variant(**change, rate=rate), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> Experiment:
    table = suite.experiment(data, grid=SHAPES, seeds=SIDE_SEEDS)(capacity)
    suite.claim(
        "dct.d256-no-gain",
        "Width 256 brings no clear gain (§6.1).",
        table.at(width=256)["accuracy"] - table.at(width=64, patch=16)["accuracy"],
        below(CLEAR_GAP),
        needs=TRAINED,
    )
    return table
