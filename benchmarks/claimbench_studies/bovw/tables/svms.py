"""§5.1 and §5.2: the RBF kernel, and one-vs-one beside one-vs-rest."""

import numpy as np
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import SVC

from claimbench import Dataset, Split, Suite, above
from claimbench_reference.bovw import linear_svm
from claimbench_studies.bovw.gains import claim_better, claim_gain, gains
from claimbench_studies.bovw.pipeline import ARTICLE_C, SIDE_SEEDS, K, histograms, words
from claimbench_studies.bovw.scoring import (
    FIXED,
    FOLDS,
    TUNED,
    MakeSvm,
    classify,
    to_unit_scale,
    tune,
)
from claimbench_studies.needs import REAL_SCALE

ARTICLE = {"gain from RBF": 0.01}

SVMS: dict[str, MakeSvm] = {
    "LinearSVC": linear_svm,
    "LinearSVC, one-vs-one": lambda C: OneVsOneClassifier(linear_svm(C)),
    "SVC, linear": lambda C: SVC(C=C, kernel="linear"),
    "SVC, RBF": lambda C: SVC(C=C),
}
ONE_VS_ONE = ("LinearSVC, one-vs-one", "SVC, linear")


def svms(data: Split, seed: int, model: str) -> dict[str, object]:
    """Kernels and ways to handle many classes; SVC is one-vs-one. A test image is unsteady if tuned
    models, each trained without a different quarter of the training images, disagree on it."""
    make_svm = SVMS[model]
    features = [part.toarray() for part in histograms(words(data, K, seed))]
    train, test = scaled = to_unit_scale(features)
    tuned = tune(scaled, data, make_svm)
    first, *others = (
        make_svm(tuned.C).fit(train[rows], data.y_train[rows]).predict(test)
        for rows, _ in FOLDS.split(train, data.y_train)
    )
    return {
        FIXED: classify(features, data, ARTICLE_C, make_svm) == data.y_test,
        TUNED: tuned.test,
        "unsteady": np.any(np.array(others) != first, axis=0),
        "C used": f"{tuned.C:g}",
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"model": SVMS}, seeds=SIDE_SEEDS)(svms)

    linear, pairwise = table.at(model="LinearSVC"), table.at(model="LinearSVC, one-vs-one")
    claim_gain(
        suite,
        "bovw.rbf-gain",
        ("An RBF kernel adds about 1 point (§5.1).", "An RBF kernel helps (§5.1)."),
        gains(table.at(model="SVC, RBF"), linear),
        gain=ARTICLE["gain from RBF"],
        note="The default RBF kernel adapts to the scale of its input and the linear one does not, "
        "so the tuned comparison is the fair one.",
    )
    suite.claim(
        "bovw.ovo-gain",
        "One-vs-one is slightly more accurate but less steady (§5.2).",
        [pairwise[metric] - linear[metric] for metric in (TUNED, "unsteady")],
        above(0),
        needs=[REAL_SCALE],
        note="Both use LinearSVC with C tuned, so that only the strategy differs.",
        if_refuted="A difference that is slight and unsteady, as the article calls it, can take "
        "either sign in one run.",
    )
    claim_better(
        suite,
        "bovw.ovo-gain-direction",
        "One-vs-one is more accurate (§5.2).",
        [gain for model in ONE_VS_ONE for gain in gains(table.at(model=model), linear)],
    )
