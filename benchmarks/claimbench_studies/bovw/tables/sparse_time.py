"""§4.1 and §4.4: the article says that the SVM is quick because it skips a histogram's zeros."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from claimbench import Dataset, Split, Suite, above, timed
from claimbench_reference.bovw import linear_svm
from claimbench_studies.bovw.pipeline import ARTICLE_C, TIMING_SEEDS, K, histograms, words

SPARSE, WITH_ZEROS = "sparse matrix", "sparse matrix that stores its zeros"


def storing_zeros(dense: NDArray[np.float64]) -> csr_array:
    """A sparse matrix that lists every entry, so that a solver can skip none.

    >>> storing_zeros(np.eye(3)).nnz
    9
    """
    full = csr_array(np.ones_like(dense))
    full.data = dense.ravel().copy()
    return full


STORAGE = {SPARSE: csr_array, "dense array": np.asarray, WITH_ZEROS: storing_zeros}


def sparse_time(data: Split, seed: int, storage: str) -> dict[str, object]:
    """Seconds for LinearSVC to train on the same histograms in three forms. It drops the zeros of a
    dense array before it starts, so only the last form makes it multiply by them."""
    train = STORAGE[storage](histograms(words(data, K, seed))[0].toarray())
    return {"seconds": timed(lambda: linear_svm(ARTICLE_C).fit(train, data.y_train))}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"storage": STORAGE},
        seeds=TIMING_SEEDS,
        id="sparse-time",
        priority=1,
        title="What sparse histograms save in training",
    )(sparse_time)
    table.plot("seconds")
    suite.claim(
        "bovw.sparse-svm-faster",
        "The SVM trains faster on sparse histograms, as it skips their zeros (§4.1, §4.4).",
        table.at(storage=WITH_ZEROS)["seconds"] / table.at(storage=SPARSE)["seconds"],
        above(1.25),
        refuted_by="training that takes under a quarter longer when no zero can be skipped",
    )
