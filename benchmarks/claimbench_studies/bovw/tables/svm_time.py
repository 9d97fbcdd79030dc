"""§5.1 and §5.2: how long each SVM takes to train."""

from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from claimbench import Dataset, Split, Suite, above, reported, timed
from claimbench_studies.bovw.pipeline import ARTICLE_C, TIMING_SEEDS, K, histograms, words
from claimbench_studies.bovw.scoring import MakeSvm
from claimbench_studies.bovw.tables.svms import LINEAR, PAIRWISE, RBF, SVMS
from claimbench_studies.needs import REAL_SCALE

ARTICLE = {"RBF over linear": 10}

SVC_PAIRWISE, SVC_REST = "linear SVC, one-vs-one", "linear SVC, one-vs-rest"
MODELS: dict[str, MakeSvm] = SVMS | {
    SVC_PAIRWISE: lambda C: SVC(C=C, kernel="linear"),
    SVC_REST: lambda C: OneVsRestClassifier(SVC(C=C, kernel="linear")),
}
DENSE, SPARSE = "dense, seconds", "sparse, seconds"


def svm_time(data: Split, seed: int, model: str) -> dict[str, object]:
    """Seconds to train at K=400 and C=5, on a dense array as in §6.1. The two models that §5.1
    compares also train on a sparse matrix, as §4.1 advises."""
    sparse, svm = histograms(words(data, K, seed))[0], MODELS[model](ARTICLE_C)
    dense = sparse.toarray()
    seconds: dict[str, object] = {DENSE: timed(lambda: svm.fit(dense, data.y_train), repeats=3)}
    if model in (LINEAR, RBF):
        seconds[SPARSE] = timed(lambda: svm.fit(sparse, data.y_train), repeats=3)
    return seconds


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"model": MODELS},
        seeds=TIMING_SEEDS,
        id="svm-time",
        priority=1,
        title="Training time by kernel and multi-class strategy",
    )(svm_time)
    table.plot(DENSE)

    linear = table.at(model=LINEAR)
    suite.claim(
        "bovw.rbf-time",
        "An RBF kernel takes nearly 10 times as long to train as a linear one (§5.1).",
        [table.at(model=RBF)[form] / linear[form] for form in (DENSE, SPARSE)],
        above(reported(ARTICLE["RBF over linear"], last_digit=1, hedged=True).low),
        needs=[REAL_SCALE],
        anywhere=True,
        refuted_by="a factor under 7 on both a dense array and a sparse matrix",
        note="The factor depends on how the histograms are stored, which the article gives both "
        "ways. Its point is the cost, so a larger factor does not count against it.",
    )
    suite.claim(
        "bovw.ovr-faster",
        "One-vs-rest trains much faster than one-vs-one (§5.2).",
        [
            table.at(model=pairwise)[DENSE] / table.at(model=rest)[DENSE]
            for pairwise, rest in [(PAIRWISE, LINEAR), (SVC_PAIRWISE, SVC_REST)]
        ],
        above(2),
        anywhere=True,
        refuted_by="one-vs-one taking under twice as long, with each of the two solvers",
        note="Much is read as over twice. Each ratio keeps the solver and changes the strategy.",
        if_refuted="With 8 classes, one-vs-one has 28 problems to one-vs-rest's 8, but each holds "
        "only a quarter of the images.",
    )
