"""§4.3: the article says that the pyramid adds little computation, and gives no figure."""

from functools import partial

from claimbench import Dataset, Exact, Split, Suite, below, exactly, timed
from claimbench_studies.bovw.pipeline import K, histograms, words
from claimbench_studies.bovw.scoring import classify

ARTICLE = {"regions": 21}


def spm_cost(data: Split, seed: int, profile: str) -> dict[str, object]:
    """Seconds from images to predictions: the shared steps up to words, and then histograms and
    the SVM without and with the pyramid. The quick profile times every third image."""
    if profile == "quick":
        data = Split(data.x_train[::3], data.x_test[::3], data.y_train[::3], data.y_test[::3])

    def finish(pyramid: str) -> object:
        return classify(histograms(assigned, K, pyramid), data)

    assigned = words(data, K, seed)
    return {
        "words, seconds": timed(partial(words, data, K, seed), repeats=1),
        "plain, seconds": timed(partial(finish, "none"), repeats=3),
        "pyramid, seconds": timed(partial(finish, "whole"), repeats=3),
        "regions": Exact(histograms(assigned, K, "whole")[0].shape[1] / K),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, seeds=3, id="spm-cost", priority=1, title="The cost of the pyramid"
    )(spm_cost)
    table.plot()

    shared = table["words, seconds"]
    suite.claim(
        "bovw.spm-cheap",
        "The spatial pyramid adds little computation (§4.3).",
        (shared + table["pyramid, seconds"]) / (shared + table["plain, seconds"]),
        below(1.25),
        refuted_by="the whole pipeline taking over a quarter longer",
        note="OpenCV's SIFT is slower than ours, so with it the pyramid's share is smaller.",
    )
    suite.claim(
        "bovw.spm-regions",
        "A pyramid with grids of 1x1, 2x2 and 4x4 has 21 regions (§4.3).",
        table["regions"],
        exactly(ARTICLE["regions"]),
        refuted_by="a feature vector that is not 21 histograms long",
    )
