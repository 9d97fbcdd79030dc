"""§5.1 and §5.2: the RBF kernel, and one-vs-one beside one-vs-rest."""

import numpy as np
from numpy.typing import NDArray
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import SVC

from claimbench import Dataset, Split, Suite, above
from claimbench_reference.bovw import linear_svm
from claimbench_studies.bovw.gains import claim_better, claim_gain, gains
from claimbench_studies.bovw.pipeline import ARTICLE_C, SIDE_SEEDS, Features, recipe_bags
from claimbench_studies.bovw.scoring import (
    FIXED,
    FOLDS,
    TUNED,
    MakeSvm,
    average,
    classify,
    to_unit_scale,
    tune,
)
from claimbench_studies.needs import CLEAR_GAP, REAL_SCALE

ARTICLE = {"gain from RBF": 0.01}

SLIGHTLY_MORE = above(0, margin=CLEAR_GAP / 2)

LINEAR, PAIRWISE, RBF = "LinearSVC", "LinearSVC, one-vs-one", "SVC, RBF"
SVMS: dict[str, MakeSvm] = {
    LINEAR: linear_svm,
    PAIRWISE: lambda C: OneVsOneClassifier(linear_svm(C)),
    RBF: lambda C: SVC(C=C),
}


def _outcomes(sparse: Features, data: Split, make_svm: MakeSvm) -> dict[str, NDArray[np.bool_]]:
    features = [part.toarray() for part in sparse]
    train, test = scaled = to_unit_scale(features)
    tuned = tune(scaled, data, make_svm)
    first, *others = (
        make_svm(tuned.C).fit(train[rows], data.y_train[rows]).predict(test)
        for rows, _ in FOLDS.split(train, data.y_train)
    )
    return {
        FIXED: classify(features, data, ARTICLE_C, make_svm) == data.y_test,
        TUNED: tuned.test,
        "share unsteady": np.any(np.array(others) != first, axis=0),
    }


def svms(data: Split, seed: int, model: str) -> dict[str, object]:
    """Kernels and ways to handle many classes; SVC is one-vs-one. A test image is unsteady if tuned
    models, each trained without a different quarter of the training images, disagree on it."""
    return average([_outcomes(parts, data, SVMS[model]) for parts in recipe_bags(data, seed)], data)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"model": SVMS}, seeds=SIDE_SEEDS, title="Kernel and multi-class strategy"
    )(svms)
    table.plot(FIXED, TUNED, baseline={"model": LINEAR})

    linear, pairwise = table.at(model=LINEAR), table.at(model=PAIRWISE)
    claim_gain(
        suite,
        "bovw.rbf-gain",
        (
            "An RBF kernel adds about 1 point of accuracy over a linear one (§5.1).",
            "An RBF kernel is more accurate than a linear one (§5.1).",
        ),
        gains(table.at(model=RBF), linear),
        gain=ARTICLE["gain from RBF"],
        note="The default RBF kernel adapts to the scale of its input and the linear one does not, "
        "so the tuned comparison is the fair one.",
    )
    suite.claim(
        "bovw.ovo-gain",
        "One-vs-one is slightly more accurate than one-vs-rest, but less steady (§5.2).",
        [pairwise[metric] - linear[metric] for metric in (TUNED, "share unsteady")],
        SLIGHTLY_MORE,
        needs=[REAL_SCALE],
        refuted_by="no gain in accuracy, or no more unsteady images, and half a point ruled out",
        note="Both use LinearSVC with C tuned, so that only the strategy differs.",
        if_refuted="A difference that is slight and unsteady, as the article calls it, can take "
        "either sign in one run.",
    )
    claim_better(
        suite,
        "bovw.ovo-gain-direction",
        "One-vs-one is more accurate than one-vs-rest (§5.2).",
        gains(pairwise, linear),
        SLIGHTLY_MORE,
        refuted_by="no gain, and one of half a point ruled out",
    )
