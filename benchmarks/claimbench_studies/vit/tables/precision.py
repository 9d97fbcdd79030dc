"""Precision: the memory, speed and accuracy of FP32 and of AMP.

The article gives no batch size, so `batch_size` holds the claims about memory and speed.
"""

from pathlib import Path

from claimbench import Dataset, Experiment, Split, Suite, below, reported
from claimbench_studies.vit.costs import BATCH, MODES, memory_and_speed
from claimbench_studies.vit.needs import TEST_IMAGES, TRAINED_IN_FULL
from claimbench_studies.vit.pipeline import Job, trained
from claimbench_studies.vit.scales import SCALES

ARTICLE = {
    "FP32": {"MB": 1200, "it/s": 45, "accuracy": 0.912},
    "AMP": {"MB": 780, "it/s": 62, "accuracy": 0.911},
}


def precision(data: Split, seed: int, profile: str, workdir: Path, mode: str) -> dict[str, object]:
    """Accuracy is that of the model named below, which is ViT-Tiny only in the full profile. The
    costs are always ViT-Tiny's: peak memory and training iterations a second, at patch 8 and batch
    128."""
    scale = SCALES[profile]
    result = trained(data, Job(scale.vit, scale, seed, workdir, mode))
    return {**memory_and_speed(mode, BATCH), **result.metrics}


def add_to(suite: Suite, data: Dataset) -> Experiment:
    """Declare the table and its claims about accuracy."""
    table = suite.experiment(data, grid={"mode": MODES}, seeds=3)(precision)
    table.subtable("Costs of ViT-Tiny", ["MB", "it/s"])
    fp32, amp = table.cells
    fp32.cite(**ARTICLE["FP32"])
    amp.cite(**ARTICLE["AMP"])
    suite.claim(
        "vit.amp-acc",
        "AMP costs 0.1 point: 91.1% against 91.2%.",
        amp["accuracy"] - fp32["accuracy"],
        reported(-0.001, last_digit=0.001, examples=TEST_IMAGES, difference=True),
        needs=TRAINED_IN_FULL,
    )
    suite.claim(
        "vit.amp-acc-direction",
        "AMP is less accurate than FP32.",
        amp["accuracy"] - fp32["accuracy"],
        below(0),
        needs=TRAINED_IN_FULL,
        note="A tenth of a point is ten test images, which is within the noise of a single run.",
    )
    return table
