"""§5.3: how many iterations LinearSVC needs."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from claimbench import Dataset, Split, Suite, above, below, exactly, timed
from claimbench_studies.bovw.pipeline import SIDE_SEEDS, K, histograms, words
from claimbench_studies.bovw.tables.c_grid import C_VALUES
from claimbench_studies.needs import REAL_SCALE

ARTICLE = {"sometimes too few": 1000, "enough": 5000}


def max_iter_time(data: Split, seed: int, max_iter: int) -> dict[str, object]:
    """Four fits of LinearSVC: L1 and L2 histograms, without and with the pyramid. They use the dual
    solver and the article's largest C, 20, which between them take the most iterations."""
    plain = [histograms(words(data, K, seed), K, pyramid)[0] for pyramid in ("none", "whole")]
    inputs = [*plain, *map(normalize, plain)]
    svms = [
        LinearSVC(C=max(C_VALUES), dual=True, max_iter=max_iter, random_state=seed) for _ in inputs
    ]

    def fit_all() -> None:
        for svm, train in zip(svms, inputs, strict=True):
            svm.fit(train, data.y_train)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        seconds = timed(fit_all, repeats=1)
    return {
        "unconverged": sum(int(svm.n_iter_ >= max_iter) for svm in svms),
        "most iterations": max(int(svm.n_iter_) for svm in svms),
        "seconds": seconds,
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"max_iter": ARTICLE.values()}, seeds=SIDE_SEEDS, id="max-iter-time"
    )(max_iter_time)

    short, long = table.cells
    suite.claim(
        "bovw.max-iter",
        "1,000 iterations sometimes fail to converge; 5,000 do, at almost no cost (§5.3).",
        [short["unconverged"], long["unconverged"], long["seconds"] / short["seconds"]],
        [above(0), exactly(0), below(1.25)],
        needs=[REAL_SCALE],
        note="Almost no cost is read as under a quarter more.",
        if_refuted="On normalised histograms the solver converges within 1,000 iterations, so the "
        "higher limit is harmless but idle.",
    )
