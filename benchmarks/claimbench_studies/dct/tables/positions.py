"""§3.1: the article says that learned and sinusoidal positions do about equally well."""

from typing import Any

from claimbench import Dataset, Split, Suite, reported
from claimbench_studies.dct.pipeline import SIDE_SEEDS, TRAINED, Variant, classify

KINDS = ("2d", "sinusoidal", "learned", "none")


def positions(data: Split, seed: int, profile: str, **change: Any) -> dict[str, object]:
    """Position encodings."""
    return classify(data, Variant(**change), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"positions": KINDS}, seeds=SIDE_SEEDS)(positions)
    suite.claim(
        "dct.pe-similar",
        "On short sequences the two do about equally well (§3.1).",
        table.at(positions="learned")["accuracy"] - table.at(positions="sinusoidal")["accuracy"],
        reported(0, last_digit=0, examples=1000, difference=True),
        needs=TRAINED,
    )
