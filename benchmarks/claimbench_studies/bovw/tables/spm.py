"""§4.3: spatial pyramid matching."""

from claimbench import Dataset, Exact, Quantity, Split, Suite, above, exactly, reported
from claimbench_studies.bovw.gains import ARTICLE_TEST_IMAGES
from claimbench_studies.bovw.pipeline import ARTICLE_C, MAIN_SEEDS, PYRAMIDS, K, histograms, words
from claimbench_studies.bovw.scoring import classify, tune
from claimbench_studies.needs import ARTICLE_DATA, REAL_SCALE

ARTICLE = {"without": 0.75, "with": 0.81, "gain": 0.06, "regions": 21}

TUNING_VALUES = (1, 5, 20, 100, 500)


def spm(data: Split, seed: int, C: float | str, pyramid: str) -> dict[str, object]:
    """The spatial pyramid at K=400. The article does not say how it normalises one, so counts are
    divided by the whole image's total, or by each region's. Tuning picks C from 1, 5, 20, 100 and
    500 by 4-fold validation on the training images."""
    features = histograms(words(data, K, seed), K, pyramid)
    if isinstance(C, str):
        tuned = tune(features, data, candidates=TUNING_VALUES)
        C, correct = tuned.C, tuned.test
    else:
        correct = classify(features, data, C) == data.y_test
    return {"accuracy": correct, "regions": Exact(features[0].shape[1] / K), "C used": f"{C:g}"}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"C": [ARTICLE_C, "tuned"], "pyramid": PYRAMIDS}, seeds=MAIN_SEEDS
    )(spm)
    suite.gate(table.at(C=ARTICLE_C, pyramid="whole"), "accuracy", seeds=30)
    table.at(C=ARTICLE_C, pyramid="none").cite(accuracy=ARTICLE["without"])

    def gain(C: float | str, pyramid: str) -> Quantity:
        return (
            table.at(C=C, pyramid=pyramid)["accuracy"] - table.at(C=C, pyramid="none")["accuracy"]
        )

    pyramid_gains = [
        gain(C, pyramid) for C in (ARTICLE_C, "tuned") for pyramid in ("whole", "per-region")
    ]
    suite.claim(
        "bovw.spm-acc",
        "The pyramid gives 81% (§4.3).",
        table.at(C=ARTICLE_C, pyramid="whole")["accuracy"],
        reported(ARTICLE["with"], last_digit=0.01, examples=ARTICLE_TEST_IMAGES),
        needs=[ARTICLE_DATA],
    )
    suite.claim(
        "bovw.spm-gain",
        "The pyramid adds 6 points (§4.3).",
        pyramid_gains,
        reported(ARTICLE["gain"], last_digit=0.01, examples=ARTICLE_TEST_IMAGES, difference=True),
        needs=[REAL_SCALE],
        anywhere=True,
        if_refuted="The gain is smaller under either normalisation, with C fixed or tuned. A "
        "likely cause is that each descriptor already spans over a third of a 256-pixel image. "
        "With 16-pixel patches, as in the table scene-15, the pyramid has more to add.",
    )
    suite.claim(
        "bovw.spm-gain-direction",
        "The pyramid helps (§4.3).",
        pyramid_gains,
        above(0),
        needs=[REAL_SCALE],
        anywhere=True,
    )
    suite.claim(
        "bovw.spm-regions",
        "Grids of 1x1, 2x2 and 4x4 make 21 regions (§4.3).",
        table.at(C=ARTICLE_C, pyramid="whole")["regions"],
        exactly(ARTICLE["regions"]),
    )
    suite.finding(
        "The spatial pyramid does not add 6 points. With C tuned, it changes accuracy by {gain}.",
        when={"bovw.spm-gain": "refuted"},
        gain=gain("tuned", "whole"),
    )
