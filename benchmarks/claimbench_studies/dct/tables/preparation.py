"""§2.2 and §2.3: the article says to keep one font size and to take logarithms, with no figures."""

from claimbench import Dataset, Split, Suite, above, below
from claimbench_studies.dct.inputs import IMAGES
from claimbench_studies.dct.pipeline import SIDE_SEEDS, TRAINED, Variant, classify
from claimbench_studies.needs import CLEAR_GAP

PREPARATIONS = ("dct", "dct, no log", "dct, scaled to fit")


def preparation(data: Split, seed: int, profile: str, image: str) -> dict[str, object]:
    """Without the log compression, and with each text scaled to fill the canvas. Variance is that
    of each value of the spectrum across test texts, averaged."""
    variance = IMAGES[image](data.x_test).var(axis=0).mean()
    return classify(data, Variant(image=image), seed, profile).metrics() | {"variance": variance}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"image": PREPARATIONS}, seeds=SIDE_SEEDS)(preparation)

    usual, no_log, scaled = table.cells
    suite.claim(
        "dct.pad-length",
        "Scaling texts of unequal length to fit adds variance and hurts learning (§2.2).",
        [scaled["variance"] - usual["variance"], scaled["accuracy"] - usual["accuracy"]],
        [above(0), below(0)],
        needs=TRAINED,
        note="The generated formulas differ little in length: they have up to 17 characters.",
    )
    suite.claim(
        "dct.log-needed",
        "Training needs the log compression (§2.3).",
        no_log["accuracy"] - usual["accuracy"],
        below(-CLEAR_GAP),
        needs=TRAINED,
        note="Read weakly, as: it is clearly worse without.",
    )
