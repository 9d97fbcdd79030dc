"""The memory and speed of FP32 and of AMP, at each batch size that the article may have used."""

from claimbench import Experiment, Suite, reported
from claimbench_studies.needs import GPU
from claimbench_studies.vit import priorities
from claimbench_studies.vit.costs import MODES, memory_and_speed

ARTICLE = {"MB in FP32": 1200, "MB of AMP over FP32": 0.65, "it/s of AMP over FP32": 1.38}

BATCHES = (32, 64, 256, 512)


def batch_size(batch: int, mode: str) -> dict[str, object]:
    """ViT-Tiny's peak memory and training iterations a second at other batch sizes, as the article
    does not give its own."""
    return memory_and_speed(mode, batch)


def add_to(suite: Suite, precision: Experiment) -> None:
    """Declare the table and its claims, which also read batch 128 from ``precision``."""
    table = suite.experiment(
        grid={"batch": BATCHES, "mode": MODES},
        seeds={"standard": 3},
        id="batch-size",
        priority=priorities.COSTS,
    )(batch_size)
    by_batch = [precision.cells]
    by_batch += [[table.at(batch=batch, mode=mode) for mode in MODES] for batch in BATCHES]
    suite.claim(
        "vit.fp32-memory",
        "FP32 takes 1200 MB.",
        [fp32["MB"] for fp32, _ in by_batch],
        reported(ARTICLE["MB in FP32"], last_digit=100, hedged=True),
        needs=[GPU],
        anywhere=True,
    )
    suite.claim(
        "vit.amp-memory",
        "AMP takes 780 MB, 0.65 of FP32.",
        [amp["MB"] / fp32["MB"] for fp32, amp in by_batch],
        reported(ARTICLE["MB of AMP over FP32"], last_digit=0.01, hedged=True),
        needs=[GPU],
        anywhere=True,
        if_refuted="AMP narrows activations only: weights and optimiser state stay in FP32. At no "
        "batch size does that give the article's ratio.",
    )
    suite.claim(
        "vit.amp-speedup",
        "AMP runs 62 iterations a second against 45, 1.38 times as many.",
        [amp["it/s"] / fp32["it/s"] for fp32, amp in by_batch],
        reported(ARTICLE["it/s of AMP over FP32"], last_digit=0.01, hedged=True),
        needs=[GPU],
        anywhere=True,
        if_refuted="At no batch size is the gain the article's on this GPU. It depends on the "
        "card, which the article does not name, and a model this small may wait on kernel "
        "launches.",
    )
