"""Patch size: what patches of 4, 8 and 16 pixels cost, and how accurate they are."""

import dataclasses
from pathlib import Path

import torch

from claimbench import Dataset, Exact, Measured, Split, Suite, above, below, reported
from claimbench_reference.vit import ViT
from claimbench_studies.needs import CLEAR_GAP
from claimbench_studies.vit.costs import (
    BATCH,
    megaflops,
    steps_per_second,
    vit_tiny,
)
from claimbench_studies.vit.hardware import setting
from claimbench_studies.vit.needs import TEST_IMAGES, TRAINED_IN_FULL
from claimbench_studies.vit.pipeline import Job, trained
from claimbench_studies.vit.scales import SCALES

ARTICLE = {"FLOPs of patch 4 over patch 8": 4, "accuracy of patch 4 less patch 8": 0.013}
"""Of patch 16 it says only that it clearly loses information."""

QUICK_BATCH = 16


def patch_size(
    data: Split, seed: int, profile: str, workdir: Path, patch: int
) -> dict[str, object]:
    """Accuracy is that of the model named below, which is ViT-Tiny only in the full profile. The
    costs are always ViT-Tiny's, in FP32: tokens (with the class token), forward MFLOPs an image,
    and training throughput on batches of 128, or of 16 in the quick profile."""
    scale, batch = SCALES[profile], QUICK_BATCH if profile == "quick" else BATCH
    result = trained(data, Job(dataclasses.replace(scale.vit, patch=patch), scale, seed, workdir))
    model = ViT(vit_tiny(patch))
    return {
        "tokens": Exact(model.positions(model.embed(torch.zeros(1, 3, 32, 32))).shape[1]),
        "MFLOPs": megaflops(model),
        "images/s": Measured(batch * steps_per_second(vit_tiny(patch), "FP32", batch)),
        **result.metrics,
        **setting(),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare the table, its claims and the study's gate."""
    table = suite.experiment(data, grid={"patch": [4, 8, 16]}, seeds=3, id="patch-size")(patch_size)
    table.subtable("Costs of ViT-Tiny", ["tokens", "MFLOPs", "images/s"])
    patch4, patch8, patch16 = table.cells
    suite.gate(patch8, "accuracy", seeds=10)
    suite.claim(
        "vit.patch4-flops",
        "Patch 4 costs 4 times the FLOPs of patch 8.",
        patch4["MFLOPs"] / patch8["MFLOPs"],
        reported(ARTICLE["FLOPs of patch 4 over patch 8"], last_digit=1),
    )
    suite.claim(
        "vit.patch4-gain",
        "Patch 4 adds only 1.3 points.",
        patch4["accuracy"] - patch8["accuracy"],
        reported(
            ARTICLE["accuracy of patch 4 less patch 8"],
            last_digit=0.001,
            examples=TEST_IMAGES,
            difference=True,
        ),
        needs=TRAINED_IN_FULL,
        if_refuted="With the recipe stated here, the gap between the two patch sizes is not the "
        "article's. The article gives no recipe, and the gap depends on it.",
    )
    suite.claim(
        "vit.patch4-gain-direction",
        "Patch 4 is more accurate than patch 8.",
        patch4["accuracy"] - patch8["accuracy"],
        above(0),
        needs=TRAINED_IN_FULL,
    )
    suite.claim(
        "vit.patch16-loses",
        "Patch 16 is clearly worse than patch 8.",
        patch16["accuracy"] - patch8["accuracy"],
        below(-CLEAR_GAP),
        needs=TRAINED_IN_FULL,
    )
    suite.finding(
        "Patch 4 costs {cost} times the FLOPs of patch 8, as the article says. In this run it "
        "changed accuracy by {fine}, and patch 16 by {coarse}, but the run lacks the "
        "scale to test the article's accuracies.",
        when={"vit.patch4-flops": "supported", "vit.patch4-gain": "not-comparable"},
        cost=patch4["MFLOPs"] / patch8["MFLOPs"],
        fine=patch4["accuracy"] - patch8["accuracy"],
        coarse=patch16["accuracy"] - patch8["accuracy"],
    )
