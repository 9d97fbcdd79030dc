"""§5.3: how many iterations LinearSVC needs."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from claimbench import Dataset, Split, Suite, above, below, timed
from claimbench_studies.bovw.pipeline import K, histograms, words
from claimbench_studies.bovw.tables.c_grid import C_VALUES
from claimbench_studies.needs import REAL_SCALE

ARTICLE = {"sometimes too few": 1000, "enough": 5000}

NORMS = ("L1", "L2", "counts")


def max_iter_time(data: Split, seed: int, max_iter: int) -> dict[str, object]:
    """Six fits of LinearSVC: L1 histograms, L2 histograms and raw counts, without and with the
    pyramid. They use the dual solver and the article's largest C, 20, the slowest to converge.
    Iterations are the larger of a kind's two fits."""
    assigned = words(data, K, seed)
    totals = np.array([[len(image.values)] for image in assigned[0]])
    shares = [histograms(assigned, K, pyramid)[0] for pyramid in ("none", "whole")]
    inputs = [*shares, *map(normalize, shares), *(csr_array(part * totals) for part in shares)]
    svms = [
        LinearSVC(C=max(C_VALUES), dual=True, max_iter=max_iter, random_state=seed) for _ in inputs
    ]

    def fit_all() -> None:
        for svm, train in zip(svms, inputs, strict=True):
            svm.fit(train, data.y_train)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        seconds = timed(fit_all, repeats=1, warmup=0)
    iterations = np.reshape([svm.n_iter_ for svm in svms], (len(NORMS), -1))
    return {
        "unconverged fits": np.count_nonzero(iterations >= max_iter),
        **{f"iterations, {norm}": row.max() for norm, row in zip(NORMS, iterations, strict=True)},
        "seconds": seconds,
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"max_iter": ARTICLE.values()},
        seeds={"standard": 8},
        id="max-iter-time",
        priority=1,
        title="The SVM's iteration limit",
        role="background",
    )(max_iter_time)
    table.plot()

    short, long = table.cells
    suite.claim(
        "bovw.max-iter",
        "LinearSVC sometimes fails to converge in 1,000 iterations, and does in 5,000 at almost no "
        "extra cost (§5.3).",
        [
            short["unconverged fits"],
            long["unconverged fits"] - short["unconverged fits"],
            long["seconds"] / short["seconds"],
        ],
        [above(0), below(0), below(1.25)],
        needs=[REAL_SCALE],
        refuted_by="every fit converging within 1,000 iterations, 5,000 rescuing none, or their "
        "taking over a quarter longer",
        note="The article does not say on what input it met the warning, so raw counts are "
        "included, though its recipe normalises them.",
    )
