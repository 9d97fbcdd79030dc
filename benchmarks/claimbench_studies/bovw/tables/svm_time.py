"""§4.1, §5.1 and §5.2: how long each SVM takes to train."""

from claimbench import Dataset, Split, Suite, above, below, reported, timed
from claimbench_studies.bovw.pipeline import ARTICLE_C, SIDE_SEEDS, K, histograms, words
from claimbench_studies.bovw.tables.svms import ONE_VS_ONE, SVMS
from claimbench_studies.needs import REAL_SCALE

ARTICLE = {"RBF over linear": 10}

STORAGE = ("dense", "sparse")


def svm_time(data: Split, seed: int, model: str) -> dict[str, object]:
    """Seconds to train at K=400 and C=5, on a dense array as in §6.1 and on a sparse matrix."""
    sparse, svm = histograms(words(data, K, seed))[0], SVMS[model](ARTICLE_C)
    dense = sparse.toarray()
    return {
        "dense": timed(lambda: svm.fit(dense, data.y_train), repeats=3),
        "sparse": timed(lambda: svm.fit(sparse, data.y_train), repeats=3),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"model": SVMS}, seeds=SIDE_SEEDS, id="svm-time")(svm_time)

    linear = table.at(model="LinearSVC")
    suite.claim(
        "bovw.sparse-svm-faster",
        "The SVM trains faster on sparse input (§4.1, §4.4).",
        linear["sparse"] / linear["dense"],
        below(1),
        note="LinearSVC drops the zeros of a dense array before it trains, so zeros save time in "
        "either form, and only that conversion differs.",
    )
    suite.claim(
        "bovw.rbf-time",
        "An RBF kernel trains nearly 10 times slower (§5.1).",
        [table.at(model="SVC, RBF")[form] / linear[form] for form in STORAGE],
        reported(ARTICLE["RBF over linear"], last_digit=1, hedged=True),
        needs=[REAL_SCALE],
        anywhere=True,
        if_refuted="It is slower, but the factor is not a property of the kernel: SVC takes far "
        "longer on a sparse matrix than on a dense array, and neither form gives about 10.",
    )
    suite.claim(
        "bovw.ovr-faster",
        "One-vs-rest trains much faster (§5.2).",
        [table.at(model=model)[form] / linear[form] for model in ONE_VS_ONE for form in STORAGE],
        above(2),
        anywhere=True,
        note="Much is read as over twice. With SVC, the solver changes as well as the strategy.",
        if_refuted="One-vs-one has 28 problems to one-vs-rest's 8, but each holds only a quarter "
        "of the images.",
    )
