"""Precision: the memory, speed and accuracy of FP32 and of AMP.

The article gives no batch size. This table takes 512, the power of two at which FP32 comes nearest
to the article's memory, and the claims that may hold at any size also read `batch_size`.
"""

from pathlib import Path

from matplotlib.figure import Figure

from claimbench import (
    Dataset,
    Detail,
    Details,
    Exact,
    Experiment,
    Need,
    Split,
    Suite,
    about,
    below,
    reported,
)
from claimbench_studies.needs import GPU
from claimbench_studies.vit.costs import MODES, memory_and_speed, parameters, tiny_megabytes
from claimbench_studies.vit.hardware import device
from claimbench_studies.vit.needs import TRAINED_HERE, TRAINED_IN_FULL
from claimbench_studies.vit.pipeline import Job, trained
from claimbench_studies.vit.scales import SCALES
from claimbench_studies.vit.tables import batch_size

ARTICLE = {
    "FP32": {"MB": 1200, "it/s": 45, "accuracy": 0.912},
    "AMP": {"MB": 780, "it/s": 62, "accuracy": 0.911},
}

BATCH, QUICK_BATCH = 512, 128
AT_BATCH = Need("batch 512", "batches of 512")


def precision(data: Split, seed: int, profile: str, workdir: Path, mode: str) -> dict[str, object]:
    """Automatic mixed precision (AMP) computes in 16 bits and keeps the weights in 32. The costs
    are ViT-Tiny's, at patch 8: peak memory, and training iterations a second. The article gives no
    batch size; 512 was chosen because FP32's memory comes nearest to the article's there, and the
    quick profile takes 128. Accuracy is that of a much smaller model, except in the full profile.
    """
    scale, batch = SCALES[profile], QUICK_BATCH if profile == "quick" else BATCH
    result = trained(data, Job(scale.vit, scale, seed, workdir, mode))
    batches = [size for size in batch_size.BATCHES if size < batch] + [batch]
    curve = {"batches": batches, "MB": [float(tiny_megabytes(mode, size)) for size in batches]}
    return {
        "batch": Exact(batch),
        **memory_and_speed(mode, batch),
        AT_BATCH.name: batch == BATCH,
        "parameters": parameters(result.model),
        **result.metrics,
        "curve": Detail({**curve, "device": "GPU" if device().type == "cuda" else "CPU"}),
    }


def memory(figure: Figure, details: Details) -> None:
    """ViT-Tiny's peak memory by batch size. The dashed lines are the article's two figures, for a
    GPU and a batch size that it does not give."""
    figure.set_size_inches(6, 3.2)
    panel = figure.subplots()
    for cell, runs in details.items():
        mode, curve = cell.params["mode"], runs[0]["curve"]
        colour, stated = f"C{MODES.index(mode)}", ARTICLE[mode]["MB"]
        label = f"{mode}, ours on a {curve['device']}"
        panel.plot(curve["batches"], curve["MB"], "o-", color=colour, label=label)
        panel.axhline(stated, color=colour, linestyle="--", linewidth=1)
        corner = (curve["batches"][0], stated)
        text = f"{mode}, article: {stated:,} MB"
        panel.annotate(text, corner, (0, 3), textcoords="offset points", color=colour)
        panel.set_xticks(curve["batches"])
    panel.set(xlabel="batch size", ylabel="peak memory of ViT-Tiny (MB)")
    panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    panel.legend(frameon=False, loc="lower right")


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare this table, that of the other batch sizes, and the claims about both."""
    table = suite.experiment(
        data, grid={"mode": MODES}, seeds=3, title="Mixed precision", role="lead"
    )(precision)
    table.subtable("Costs of ViT-Tiny on this run's device", ["batch", "MB", "it/s"])
    table.subtable(TRAINED_HERE, ["parameters", "accuracy"])
    table.plot()
    table.figure(memory)
    for mode, figures in ARTICLE.items():
        table.at(mode=mode).cite(**figures)
    _claim_costs(suite, table, batch_size.add_to(suite))
    _claim_accuracy(suite, table)
    _add_findings(suite, table)


def _claim_costs(suite: Suite, table: Experiment, sweep: Experiment) -> None:
    by_batch = [table.cells]
    by_batch += [[sweep.at(batch=size, mode=mode) for mode in MODES] for size in batch_size.BATCHES]
    suite.claim(
        "vit.fp32-memory",
        "Training in FP32 takes 1200 MB.",
        [fp32["MB"] for fp32, _ in by_batch],
        reported(ARTICLE["FP32"]["MB"], last_digit=100, hedged=True),
        needs=[GPU],
        anywhere=True,
        refuted_by="memory outside 850 to 1,550 MB at every batch size from 32 to 512",
        note="With the batch size free, this is a weak test. Its use is to fix the batch size at "
        "which AMP's memory is judged.",
    )
    fp32, amp = table.cells
    suite.claim(
        "vit.amp-memory",
        "Training with AMP takes 780 MB, 0.65 of what FP32 takes.",
        [amp["MB"], amp["MB"] / fp32["MB"]],
        [
            reported(ARTICLE["AMP"]["MB"], last_digit=10, hedged=True),
            reported(0.65, last_digit=0.01, hedged=True),
        ],
        needs=[GPU, AT_BATCH],
        refuted_by="AMP taking under 580 or over 980 MB at batch 512, or under 0.48 or over 0.82 "
        "of FP32's memory",
    )
    suite.claim(
        "vit.amp-speedup",
        "AMP trains 1.38 times as fast as FP32: 62 iterations a second against 45.",
        [amp["it/s"] / fp32["it/s"] for fp32, amp in by_batch],
        reported(1.38, last_digit=0.01, hedged=True),
        needs=[GPU],
        anywhere=True,
        refuted_by="a ratio outside 1.03 to 1.73 at every batch size from 32 to 512",
        note="Only the ratio is judged, since the article does not name its card.",
    )


def _claim_accuracy(suite: Suite, table: Experiment) -> None:
    fp32, amp = table.cells
    suite.claim(
        "vit.amp-acc",
        "AMP costs next to no accuracy: 91.1% against 91.2%.",
        amp["accuracy"] - fp32["accuracy"],
        about(-0.001, within=0.007),
        needs=TRAINED_IN_FULL,
        refuted_by="AMP losing over 0.8 points, or gaining over 0.6",
        note="The tolerance is the sampling error of such a difference on 10,000 images.",
    )
    suite.claim(
        "vit.amp-acc-direction",
        "AMP is less accurate than FP32.",
        amp["accuracy"] - fp32["accuracy"],
        below(0, margin=0.0005),
        needs=TRAINED_IN_FULL,
        refuted_by="no loss shown, and one of 0.05 points ruled out",
        note="The article's gap is ten test images, which is within the noise of a single run.",
    )


def _add_findings(suite: Suite, table: Experiment) -> None:
    fp32, amp = table.cells
    measured = "training ViT-Tiny at batch {batch} takes {fp32} MB in FP32 and {amp} MB with AMP"
    stated = "the article has 1,200 and 780"
    judged = ["supported", "refuted", "inconclusive"]
    on_gpu = f"On a GPU, {measured}, where {stated} at a batch size that it does not give."
    sentences: list[tuple[dict[str, list[str]], str]] = [
        ({"vit.amp-memory": judged}, on_gpu),
        ({"vit.amp-memory": ["not-comparable"], "vit.fp32-memory": [*judged, "not-run"]}, on_gpu),
        (
            {"vit.amp-memory": ["not-comparable"], "vit.fp32-memory": ["not-comparable"]},
            f"On a CPU, {measured}; {stated} on a GPU, at a batch size that it does not give, and "
            "only a GPU can judge those or its speeds.",
        ),
    ]
    for when, text in sentences:
        suite.finding(
            text, when=when, under=table, fp32=fp32["MB"], amp=amp["MB"], batch=amp["batch"]
        )
