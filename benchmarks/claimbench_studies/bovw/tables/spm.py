"""§4.3: spatial pyramid matching."""

from scipy.linalg import qr

from claimbench import Dataset, Quantity, Split, Suite, reported
from claimbench_studies.bovw.gains import ARTICLE_TEST_IMAGES, HELPS, NO_GAIN, UNJUDGED
from claimbench_studies.bovw.pipeline import (
    ARTICLE_C,
    LEAD_SEEDS,
    PYRAMIDS,
    Features,
    K,
    dense_words,
    histograms,
)
from claimbench_studies.bovw.scoring import by_class, classify, to_unit_scale, tune
from claimbench_studies.needs import ARTICLE_DATA, REAL_SCALE

ARTICLE = {"without": 0.75, "with": 0.81, "gain": 0.06}

CODE, TEXT = "96 px", "16 px"
WINDOWS = {CODE: None, TEXT: 16}
C_CHOICES = (ARTICLE_C, "tuned")

OPENINGS = {
    (
        "supported",
    ): "The pyramid adds about the article's 6 points in at least one of eight settings",
    ("refuted",): "The pyramid does not add the article's 6 points in any of eight settings",
    ("inconclusive",): "The pyramid's 6 points are neither shown nor ruled out",
    UNJUDGED: "This run cannot judge the pyramid's 6 points",
}


def in_span(features: Features) -> Features:
    """Sparse rows in an orthonormal basis of the training rows' span.

    Their products with training rows stay the same, and so does a linear SVM. It trains faster, as
    a pyramid has far more bins than there are images.
    """
    basis, triangle = qr(features[0].T.toarray(), mode="economic")
    return triangle.T, features[1].toarray() @ basis


def spm(data: Split, seed: int, window: str, C: float | str, pyramid: str) -> dict[str, object]:
    """The spatial pyramid at K=400. A descriptor's window is 96 pixels in the article's code, and
    16 in its text. It does not say how it normalises a pyramid, so counts are divided by the whole
    image's total, or by each region's."""
    features = histograms(dense_words(data, seed, window=WINDOWS[window]), K, pyramid)
    if isinstance(C, str):
        correct = tune(
            to_unit_scale(features if pyramid == "none" else in_span(features)), data
        ).test
    else:
        correct = classify(features, data, C) == data.y_test
    return {"accuracy": by_class(correct, data)}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"window": WINDOWS, "C": C_CHOICES, "pyramid": PYRAMIDS},
        seeds=LEAD_SEEDS,
        title="Spatial pyramid",
        role="lead",
    )(spm)
    table.plot("accuracy", baseline={"pyramid": "none"})
    as_printed = table.at(window=CODE, C=ARTICLE_C, pyramid="whole")
    suite.gate(as_printed, "accuracy", seeds=30)
    table.at(window=CODE, C=ARTICLE_C, pyramid="none").cite(accuracy=ARTICLE["without"])

    def gain(window: str, C: float | str, pyramid: str) -> Quantity:
        layered, flat = (table.at(window=window, C=C, pyramid=name) for name in (pyramid, "none"))
        return layered["accuracy"] - flat["accuracy"]

    pyramid_gains = [
        gain(window, C, pyramid)
        for window in WINDOWS
        for C in C_CHOICES
        for pyramid in ("whole", "per-region")
    ]
    suite.claim(
        "bovw.spm-acc",
        "The spatial pyramid gives 81% accuracy (§4.3).",
        as_printed["accuracy"],
        reported(ARTICLE["with"], last_digit=0.01, examples=ARTICLE_TEST_IMAGES),
        needs=[ARTICLE_DATA],
        refuted_by="under 77% or over 85% on the article's data",
    )
    suite.claim(
        "bovw.spm-gain",
        "The spatial pyramid adds 6 points of accuracy (§4.3).",
        pyramid_gains,
        reported(ARTICLE["gain"], last_digit=0.01, examples=ARTICLE_TEST_IMAGES, difference=True),
        needs=[REAL_SCALE],
        anywhere=True,
        refuted_by="a gain outside 3 to 9 points with every window, C and normalisation",
        note="The article's images are larger than these, so the share of an image that its window "
        "covers lies between those of our two windows.",
        if_refuted="That is for these 8 classes and a linear SVM. The table scene-15 has the "
        "pyramid on 15 classes, with the kernel that it was designed for.",
    )
    suite.claim(
        "bovw.spm-gain-direction",
        "The spatial pyramid raises accuracy (§4.3).",
        pyramid_gains,
        HELPS,
        needs=[REAL_SCALE],
        anywhere=True,
        refuted_by=f"{NO_GAIN}, with every window, C and normalisation",
    )
    for verdicts, opening in OPENINGS.items():
        suite.finding(
            opening
            + ". Normalised by region at C=5, it changes accuracy by {code} with the window "
            "of the article's code and by {patch} with that of its text; as a whole with C tuned, "
            "by {code_tuned} and {patch_tuned}.",
            when={"bovw.spm-gain": verdicts},
            under=table,
            code=gain(CODE, ARTICLE_C, "per-region"),
            patch=gain(TEXT, ARTICLE_C, "per-region"),
            code_tuned=gain(CODE, "tuned", "whole"),
            patch_tuned=gain(TEXT, "tuned", "whole"),
        )
