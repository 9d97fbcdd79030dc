"""Architectures: ViT against Swin and ConvNeXt.

`standard_models` holds the claims about their parameters, and `architecture_memory` about memory.
"""

from pathlib import Path

import numpy as np

from claimbench import Dataset, Measured, Origin, Split, Suite, above, reported
from claimbench_studies.data.cifar import JPEG, OFFICIAL
from claimbench_studies.vit import priorities
from claimbench_studies.vit.costs import (
    BATCH,
    article_sized,
    megabytes,
    megaflops,
    million_parameters,
    parameters,
    steps_per_second,
)
from claimbench_studies.vit.hardware import device, setting
from claimbench_studies.vit.needs import FAIR_DATA, TEST_IMAGES, TRAINED_IN_FULL
from claimbench_studies.vit.pipeline import Job, trained
from claimbench_studies.vit.scales import SCALES, build

ARTICLE = {
    "ViT": {"M parameters": 5.7, "accuracy": 0.912, "MB": 890},
    "Swin": {"M parameters": 7.1, "accuracy": 0.924, "MB": 1100},
    "ConvNeXt": {"M parameters": 8.1, "accuracy": 0.918, "MB": 1200},
}

FULL_NAMES = {"ViT": "ViT-Tiny", "Swin": "Swin-T", "ConvNeXt": "ConvNeXt-T"}
CLAIM_PREFIXES = {"ViT": "vit.tiny", "Swin": "vit.swin", "ConvNeXt": "vit.convnext"}
CPU_BATCH = 32


def architectures(
    data: Split, seed: int, profile: str, workdir: Path, model: str
) -> dict[str, object]:
    """Accuracy is that of the model named in each row, which has the article's size only in the
    full profile. The costs are always those of ViT-Tiny at patch 4, and of a Swin and a ConvNeXt
    cut to the article's parameter counts: forward MFLOPs an image, and peak memory and training
    throughput in FP32 on batches of 128. A CPU is timed on batches of 32."""
    scale, config = SCALES[profile], article_sized(model)
    result = trained(data, Job(scale.architecture(model), scale, seed, workdir))
    network, batch = build(config), BATCH if device().type == "cuda" else CPU_BATCH
    reached = np.mean(result.metrics["accuracy"]) >= ARTICLE[model]["accuracy"]
    return {
        "M parameters": million_parameters(network),
        "MB": megabytes(config, "FP32", BATCH),
        "accuracy": result.metrics["accuracy"],
        "images/s": Measured(batch * steps_per_second(config, "FP32", batch)),
        "MFLOPs": megaflops(network),
        "parameters trained": parameters(result.model),
        **result.metrics,
        FAIR_DATA.name: is_fair(data.origin, bool(reached)),
        **setting(),
    }


def is_fair(origin: Origin | None, reached: bool) -> bool:
    """Lossy images can excuse a miss, but cannot explain a hit."""
    about = origin.about if origin else ""
    return about == OFFICIAL.about or (about == JPEG.about and reached)


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare the table and its claims about accuracy."""
    table = suite.experiment(
        data,
        grid={"model": ARTICLE},
        seeds={"standard": 3},
        priority=priorities.ARCHITECTURES,
        title="ViT, Swin and ConvNeXt",
    )(architectures)
    table.subtable("Costs at the article's size", ["M parameters", "MB", "images/s", "MFLOPs"])
    table.plot("accuracy", baseline={"model": "ViT"})
    for model, figures in ARTICLE.items():
        row = table.at(model=model)
        row.cite(**figures)
        least = reported(figures["accuracy"], last_digit=0.001, examples=TEST_IMAGES).low
        suite.claim(
            f"{CLAIM_PREFIXES[model]}-acc",
            f"{FULL_NAMES[model]} reaches {figures['accuracy']:.1%} on CIFAR-10.",
            row["accuracy"],
            above(least),
            needs=[*TRAINED_IN_FULL, FAIR_DATA],
            refuted_by=f"an accuracy under {least:.1%} on the official images",
            if_refuted="A model of the article's size falls short of it from scratch, with the "
            "recipe stated here. The article gives none, and a stronger one or pretraining may "
            "reach it.",
        )
    vit, swin, convnext = (row["accuracy"] for row in table.cells)
    suite.claim(
        "vit.arch-order",
        "Swin is more accurate than ConvNeXt, and ConvNeXt than ViT.",
        [swin - convnext, convnext - vit],
        above(0, margin=0.003),
        needs=TRAINED_IN_FULL,
        refuted_by="either lead not shown, and one of 0.3 points, half the article's, ruled out",
        if_refuted="With one recipe for all three, that order is not found. The article gives no "
        "recipe, and its gaps are only 0.6 points each.",
    )
    suite.finding(
        "The article's accuracies of 91.2% to 92.4% are neither confirmed nor refuted. The models "
        "trained here, of about {size} parameters, reach {vit} (ViT), {swin} (Swin) and "
        "{convnext} (ConvNeXt), in a setting that is not the article's.",
        when={f"{prefix}-acc": "not-comparable" for prefix in CLAIM_PREFIXES.values()},
        size=table.at(model="Swin")["parameters trained"],
        vit=vit,
        swin=swin,
        convnext=convnext,
    )
