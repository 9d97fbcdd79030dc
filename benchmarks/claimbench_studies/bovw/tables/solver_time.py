"""§5.1: the article's rule for choosing the primal or the dual solver. It gives no figure."""

from claimbench import Dataset, Need, Split, Suite, below, timed
from claimbench_reference.bovw import linear_svm
from claimbench_studies.bovw.pipeline import ARTICLE_C, TIMING_SEEDS, K, histograms, words

SHAPES = {"many samples": (100, "none"), "many features": (K, "whole")}  # K, and the pyramid
LOPSIDED = Need("lopsided", "far more samples than features, and the reverse")
LOPSIDED_RATIO = 5


def solver_time(data: Split, seed: int, shape: str) -> dict[str, object]:
    """Seconds for LinearSVC at C=5, on histograms of 100 words and on pyramids of 8,400 bins. A
    shape is lopsided if the side that it names is at least 5 times the other."""
    k, pyramid = SHAPES[shape]
    train = histograms(words(data, k, seed), k, pyramid)[0]
    many, few = train.shape if shape == "many samples" else train.shape[::-1]
    primal, dual = linear_svm(ARTICLE_C), linear_svm(ARTICLE_C).set_params(dual=True)
    return {
        "primal, seconds": timed(lambda: primal.fit(train, data.y_train), repeats=3),
        "dual, seconds": timed(lambda: dual.fit(train, data.y_train), repeats=3),
        LOPSIDED.name: many >= LOPSIDED_RATIO * few,
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"shape": SHAPES},
        seeds=TIMING_SEEDS,
        id="solver-time",
        priority=1,
        title="The primal and the dual solver",
        role="background",
    )(solver_time)
    table.plot()

    tall, wide = table.at(shape="many samples"), table.at(shape="many features")
    suite.claim(
        "bovw.dual-choice",
        "LinearSVC's primal solver is faster with many samples, and its dual with many features "
        "(§5.1).",
        [
            tall["primal, seconds"] / tall["dual, seconds"],
            wide["dual, seconds"] / wide["primal, seconds"],
        ],
        below(1, margin=0.1),
        refuted_by="a shape on which the advised solver saves no time, with a tenth ruled out",
        needs=[LOPSIDED],
        if_refuted="The rule is scikit-learn's own advice, but speed also depends on "
        "regularisation. These are L1 histograms at C=5.",
    )
