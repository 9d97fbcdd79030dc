"""The memory and speed of FP32 and of AMP at smaller batch sizes. `precision` holds the claims."""

from claimbench import Experiment, Suite
from claimbench_studies.vit import priorities
from claimbench_studies.vit.costs import MODES, memory_and_speed

ARTICLE = {"batch size": "not given"}

BATCHES = (32, 64, 128, 256)


def batch_size(batch: int, mode: str) -> dict[str, object]:
    """ViT-Tiny's peak memory and training iterations a second at the other batch sizes that the
    article may have used."""
    return memory_and_speed(mode, batch)


def add_to(suite: Suite) -> Experiment:
    """Declare the table."""
    table = suite.experiment(
        grid={"batch": BATCHES, "mode": MODES},
        seeds={"standard": 3},
        id="batch-size",
        priority=priorities.COSTS,
        title="Mixed precision at smaller batch sizes",
    )(batch_size)
    table.plot("it/s")
    return table
