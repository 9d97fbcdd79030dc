"""§4.3: the article says that the pyramid adds little computation, and gives no figure."""

from functools import partial

from claimbench import Dataset, Split, Suite, below, timed
from claimbench_studies.bovw.pipeline import K, histograms, words
from claimbench_studies.bovw.scoring import classify


def spm_cost(data: Split, seed: int, profile: str) -> dict[str, object]:
    """Seconds from images to predictions: the shared steps up to words, and then histograms and
    the SVM without and with the pyramid. The quick profile times every third image."""
    if profile == "quick":
        data = Split(data.x_train[::3], data.x_test[::3], data.y_train[::3], data.y_test[::3])

    def finish(pyramid: str) -> object:
        return classify(histograms(assigned, K, pyramid), data)

    assigned = words(data, K, seed)
    return {
        "words": timed(partial(words, data, K, seed), repeats=2),
        "plain": timed(partial(finish, "none"), repeats=3),
        "pyramid": timed(partial(finish, "whole"), repeats=3),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, seeds=3, id="spm-cost")(spm_cost)
    suite.claim(
        "bovw.spm-cheap",
        "The pyramid adds little computation (§4.3).",
        (table["pyramid"] - table["plain"]) / (table["words"] + table["plain"]),
        below(0.25),
        note="Little is read as under a quarter more. With OpenCV's SIFT the share is smaller "
        "still.",
    )
