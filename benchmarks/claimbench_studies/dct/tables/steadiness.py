"""§6.3: the article says that warm-up and clipping steady training, and gives no figure."""

from typing import Any

from claimbench import Dataset, Measured, Split, Suite, below
from claimbench_studies.dct.pipeline import SIDE_SEEDS, Variant, classify, largest_loss_rise
from claimbench_studies.needs import REAL_SCALE

HIGH_RATE = 0.03


def steadiness(data: Split, seed: int, profile: str, **change: Any) -> dict[str, object]:
    """Training at ten times the usual rate. Backsliding is the most that the 10-step mean loss ever
    rose above its best so far, as a share of the first loss."""
    trained = classify(data, Variant(rate=HIGH_RATE, **change), seed, profile)
    return trained.metrics() | {"backsliding": Measured(largest_loss_rise(trained.history))}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"warmup": [True, False], "clip": [True, False]}, seeds=SIDE_SEEDS
    )(steadiness)
    suite.claim(
        "dct.warmup-clip",
        "Warm-up and clipping steady training at a high rate (§6.3).",
        table.at(warmup=True, clip=True)["backsliding"]
        - table.at(warmup=False, clip=False)["backsliding"],
        below(0),
        needs=[REAL_SCALE],
    )
