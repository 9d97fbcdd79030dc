"""Position encodings, at the article's patch size of 8."""

import dataclasses
from pathlib import Path
from typing import Any

from claimbench import Dataset, Quantity, Split, Suite, above
from claimbench_studies.needs import CLEAR_GAP
from claimbench_studies.vit import priorities
from claimbench_studies.vit.needs import TRAINED_IN_FULL
from claimbench_studies.vit.pipeline import Job, both_accuracies
from claimbench_studies.vit.scales import ABLATION_SCALES

ARTICLE = {"absolute": "overfits", "relative": "recommended", "small and learned": "recommended"}

ENCODINGS: dict[str, Any] = {
    "none": "none",
    "sinusoidal": "2d",
    "learned": "learned",
    "relative": "relative",
}


def positions(
    data: Split, seed: int, profile: str, workdir: Path, encoding: str
) -> dict[str, object]:
    """Sinusoidal encodes row and column, and learned is a vector for each patch: both are absolute.
    Relative is a learned attention score for each head and offset. Training accuracy is on up to
    2,000 training images, not augmented."""
    scale = ABLATION_SCALES[profile]
    model = dataclasses.replace(scale.vit, positions=ENCODINGS[encoding])
    return both_accuracies(data, Job(model, scale, seed, workdir))


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare the table and its claims."""
    table = suite.experiment(
        data,
        grid={"encoding": ENCODINGS},
        seeds={"standard": 3},
        priority=priorities.ABLATIONS,
        title="Position encodings",
    )(positions)
    table.plot("accuracy", "training accuracy", baseline={"encoding": "sinusoidal"})

    def overfitting(encoding: str) -> Quantity:
        row = table.at(encoding=encoding)
        return row["training accuracy"] - row["accuracy"]

    def lead(encoding: str) -> Quantity:
        return table.at(encoding=encoding)["accuracy"] - table.at(encoding="sinusoidal")["accuracy"]

    suite.claim(
        "vit.absolute-overfits",
        "Absolute position encoding overfits on 32 x 32 images.",
        [overfitting(kind) - overfitting("relative") for kind in ("sinusoidal", "learned")],
        above(0, margin=CLEAR_GAP),
        needs=TRAINED_IN_FULL,
        anywhere=True,
        note="Training accuracy must exceed test accuracy by more than it does with relative "
        "encoding.",
        refuted_by="neither absolute encoding shown to widen the gap between training and test "
        "accuracy, and a point's widening ruled out for both",
    )
    suite.claim(
        "vit.relative-better",
        "A relative or a small learned position encoding does better than a fixed absolute one.",
        [lead("relative"), lead("learned")],
        above(0, margin=CLEAR_GAP),
        needs=TRAINED_IN_FULL,
        anywhere=True,
        note="Both are compared with the fixed sinusoidal encoding.",
        refuted_by="neither shown to beat the fixed encoding, and a point ruled out for both",
    )
