"""Augmentation, at the article's patch size of 8."""

from pathlib import Path

from claimbench import Dataset, Quantity, Split, Suite, above, below
from claimbench_studies.needs import CLEAR_GAP
from claimbench_studies.vit import priorities
from claimbench_studies.vit.needs import TRAINED_IN_FULL
from claimbench_studies.vit.pipeline import AUGMENTATIONS, Job, both_accuracies
from claimbench_studies.vit.scales import ABLATION_SCALES

ARTICLE = {"Cutout": "breaks patches", "colour jitter": "helps more than spatial changes"}

KINDS = [kind for kind in AUGMENTATIONS if kind != "heavy"]


def augmentation(
    data: Split, seed: int, profile: str, workdir: Path, kind: str
) -> dict[str, object]:
    """Each row uses only the augmentation that it names. Crops move by up to 4 pixels, Cutout greys
    out a square of 16, and jitter scales saturation, contrast and brightness by 0.6 to 1.4."""
    scale = ABLATION_SCALES[profile]
    return both_accuracies(data, Job(scale.vit, scale, seed, workdir, augmentation=kind))


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare the table and its claims."""
    table = suite.experiment(
        data,
        grid={"kind": KINDS},
        seeds={"standard": 3},
        priority=priorities.ABLATIONS,
        title="Augmentation",
    )(augmentation)
    table.plot("accuracy", baseline={"kind": "none"})

    def gain(kind: str, over: str) -> Quantity:
        return table.at(kind=kind)["accuracy"] - table.at(kind=over)["accuracy"]

    suite.claim(
        "vit.cutout-hurts",
        "Cutout suits patches badly, as it breaks them: it does not help.",
        [gain("Cutout", over="none"), gain("flip, crop and Cutout", over="flip and crop")],
        below(CLEAR_GAP),
        needs=TRAINED_IN_FULL,
        anywhere=True,
        refuted_by="Cutout adding over a point, both alone and on top of flips and crops",
        if_refuted="Cutout does cut through patches, but it raises accuracy all the same, both "
        "alone and on top of flips and crops.",
    )
    suite.claim(
        "vit.jitter-beats-spatial",
        "Colour jitter helps more than spatial augmentation.",
        gain("colour jitter", over="flip and crop"),
        above(0, margin=CLEAR_GAP),
        needs=TRAINED_IN_FULL,
        refuted_by="no lead of jitter over flips and crops shown, and one of a point ruled out",
    )
