"""Patch size: what patches of 4, 8 and 16 pixels cost, and how accurate they are."""

import dataclasses
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from claimbench import (
    Dataset,
    Detail,
    Details,
    Exact,
    Experiment,
    Measured,
    Split,
    Suite,
    above,
    below,
    reported,
)
from claimbench_reference.vit import ViT
from claimbench_studies.needs import CLEAR_GAP
from claimbench_studies.vit.costs import (
    BATCH,
    megaflops,
    parameters,
    steps_per_second,
    vit_tiny,
)
from claimbench_studies.vit.hardware import setting
from claimbench_studies.vit.needs import TEST_IMAGES, TRAINED_HERE, TRAINED_IN_FULL
from claimbench_studies.vit.pipeline import Job, Trained, trained
from claimbench_studies.vit.scales import ARTICLE_SCALE, SCALES

COST, GAIN = "FLOPs over patch 8", "points over patch 8"
ARTICLE = {COST: 4, GAIN: 1.3}
"""For patch 4. Of patch 16 it says only that it clearly loses information."""

QUICK_BATCH = 16


def patch_size(
    data: Split, seed: int, profile: str, workdir: Path, patch: int
) -> dict[str, object]:
    """Smaller patches make more tokens. The costs are ViT-Tiny's, in FP32: tokens (with the class
    token), forward MFLOPs an image, and training throughput on batches of 128, or of 16 in the
    quick profile. Accuracy is that of a much smaller model, except in the full profile."""
    scale, batch = SCALES[profile], QUICK_BATCH if profile == "quick" else BATCH

    def trained_at(size: int) -> Trained:
        folder = workdir / f"patch-{size}"  # each model needs a checkpoint of its own
        folder.mkdir(parents=True, exist_ok=True)
        return trained(data, Job(dataclasses.replace(scale.vit, patch=size), scale, seed, folder))

    result, tiny = trained_at(patch), ViT(vit_tiny(patch))
    baseline = result if patch == 8 else trained_at(8)
    points = 100.0 * result.metrics["accuracy"] - 100.0 * baseline.metrics["accuracy"]
    cost = megaflops(tiny) / megaflops(ViT(vit_tiny(8)))
    name = "ViT-Tiny" if scale == ARTICLE_SCALE else "a small ViT (not ViT-Tiny)"
    return {
        "tokens": Exact(tiny.positions(tiny.embed(torch.zeros(1, 3, 32, 32))).shape[1]),
        "MFLOPs": megaflops(tiny),
        COST: Exact(cost),
        "images/s": Measured(batch * steps_per_second(vit_tiny(patch), "FP32", batch)),
        "parameters": parameters(result.model),
        **result.metrics,
        GAIN: Exact(0) if patch == 8 else points,
        **setting(),
        "plotted": Detail({COST: cost, GAIN: float(points.mean()), "model": name}),
    }


def trade_off(figure: Figure, details: Details) -> None:
    """What each patch size costs and gains, against patch 8. Each dot on the right is the paired
    difference on one seed."""
    runs = {cell.params["patch"]: [run["plotted"] for run in rs] for cell, rs in details.items()}
    figure.set_size_inches(7.5, 3)
    cost, gain = figure.subplots(1, 2, sharex=True)
    for panel, name in ((cost, COST), (gain, GAIN)):
        means = [np.mean([run[name] for run in seeds]) for seeds in runs.values()]
        panel.plot(list(runs), means, "C0", label="ours")
        for patch, seeds in runs.items():
            panel.plot([patch] * len(seeds), [run[name] for run in seeds], "C0o", markersize=4)
        panel.plot(4, ARTICLE[name], "C3x", markersize=9, markeredgewidth=2, label="article")
        panel.set_xscale("log", base=2)
        panel.set_xticks(list(runs), map(str, runs))
        panel.set(xlabel="patch size (pixels)", ylabel=name)
    cost.set(title="Cost of ViT-Tiny", ylim=(0, None))
    cost.legend(frameon=False)
    gain.set_title(f"Accuracy of {next(iter(runs.values()))[0]['model']}")
    gain.axhline(0, color="grey", linewidth=0.8)


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare the table, its claims and the study's gate."""
    table = suite.experiment(
        data, grid={"patch": [4, 8, 16]}, seeds=3, id="patch-size", title="Patch size", role="lead"
    )(patch_size)
    table.subtable("Costs of ViT-Tiny", ["tokens", "MFLOPs", COST, "images/s"])
    table.subtable(TRAINED_HERE, ["parameters", "accuracy", GAIN])
    table.plot()
    table.figure(trade_off)
    table.at(patch=4).cite(**ARTICLE)
    suite.gate(table.at(patch=8), "accuracy", seeds=10)
    _add_claims(suite, table)


def _add_claims(suite: Suite, table: Experiment) -> None:
    patch4, patch8, patch16 = table.cells
    cost = patch4["MFLOPs"] / patch8["MFLOPs"]
    gain, stated_gain = patch4["accuracy"] - patch8["accuracy"], ARTICLE[GAIN] / 100
    suite.claim(
        "vit.patch4-flops",
        "Patch 4 costs 4 times the FLOPs of patch 8.",
        cost,
        reported(ARTICLE[COST], last_digit=1),
        refuted_by="a ratio under 3.5 or over 4.5",
    )
    suite.claim(
        "vit.patch4-gain",
        "Patch 4 adds only 1.3 points of accuracy to patch 8.",
        gain,
        reported(stated_gain, last_digit=0.001, examples=TEST_IMAGES, difference=True),
        needs=TRAINED_IN_FULL,
        refuted_by="a gain under 0.6 points or over 2",
        if_refuted="With the recipe stated here, the gap between the two patch sizes is not the "
        "article's. The article gives no recipe.",
    )
    suite.claim(
        "vit.patch4-gain-direction",
        "Patch 4 is more accurate than patch 8.",
        gain,
        above(0, margin=stated_gain / 2),
        needs=TRAINED_IN_FULL,
        refuted_by="no gain shown, and one of 0.65 points ruled out",
    )
    suite.claim(
        "vit.patch16-loses",
        "Patch 16 is clearly less accurate than patch 8.",
        patch16["accuracy"] - patch8["accuracy"],
        below(-CLEAR_GAP),
        needs=TRAINED_IN_FULL,
        refuted_by="patch 16 losing less than a point",
    )
    endings = {
        "not-comparable": "a model of {size} parameters gains {gain} from it, which does not "
        "test the article's 1.3: that takes ViT-Tiny (5.4 million), trained to convergence",
        "supported": "it gains {gain}, in line with the article's 1.3",
        "refuted": "it gains {gain}, not the article's 1.3",
        "inconclusive": "it gains {gain}, too uncertain to confirm or refute the article's 1.3",
    }
    for verdict, ending in endings.items():
        suite.finding(
            "Patch 4 costs ViT-Tiny {cost} times the FLOPs of patch 8, where the article says 4; "
            f"{ending}.",
            when={"vit.patch4-gain": verdict},
            under=table,
            cost=cost,
            gain=gain,
            size=patch4["parameters"],
        )
