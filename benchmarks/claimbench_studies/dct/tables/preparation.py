"""§2.3: the article says that the spectrum must be compressed by a logarithm."""

from claimbench import Dataset, Split, Suite, below
from claimbench_studies.dct.pipeline import TRAINED, classify, spectrum_alone
from claimbench_studies.needs import CLEAR_GAP


def preparation(data: Split, seed: int, profile: str, image: str) -> dict[str, object]:
    """Classification from the spectrum alone, with and without the logarithm. Both are
    standardised."""
    return classify(data, spectrum_alone(image), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"image": ["dct", "dct, no log"]}, seeds={"standard": 9}, title="Log compression"
    )(preparation)
    table.plot("accuracy", baseline={"image": "dct"})

    usual, no_log = table.cells
    suite.claim(
        "dct.log-needed",
        "Training needs the log compression of the spectrum (§2.3).",
        no_log["accuracy"] - usual["accuracy"],
        below(-CLEAR_GAP, margin=CLEAR_GAP),
        needs=TRAINED,
        refuted_by="a loss without it that is under 2 points, and not clearly over 1",
        note="Read weakly, as: accuracy is over a point lower without it.",
    )
