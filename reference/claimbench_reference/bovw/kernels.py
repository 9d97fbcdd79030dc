"""The histogram intersection kernel, and an SVM for any precomputed kernel."""

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from claimbench_reference.bovw.quantised import Floats
from claimbench_reference.parallel import thread_map

BINS_AT_ONCE = 64  # few, so that they stay in cache while every row of a task visits them
ROWS_PER_TASK = 128


def intersection_kernel(left: ArrayLike, right: ArrayLike) -> NDArray[np.float32]:
    """The sum of bin-wise minima, for each row of ``left`` with each row of ``right``.

    An empty bin adds nothing, so only the occupied bins of each left row are visited.

    Parameters
    ----------
    left, right : arrays of shape (images, bins)
        Histograms.

    Examples
    --------
    >>> intersection_kernel([[1, 0, 3]], [[2, 2, 2], [0, 4, 0]]).tolist()
    [[3.0, 0.0]]
    """
    rows, by_bin = np.asarray(left, np.float32, order="C"), np.asarray(right, np.float32).T.copy()
    if rows.ndim != 2 or by_bin.ndim != 2 or rows.shape[1] != len(by_bin):
        raise ValueError(f"Rows must be equally wide, not {rows.shape} and {by_bin.T.shape}.")
    if min(rows.min(initial=0), by_bin.min(initial=0)) < 0:
        raise ValueError("The intersection kernel takes histograms, which are never negative.")

    parts = [rows[start : start + ROWS_PER_TASK] for start in range(0, len(rows), ROWS_PER_TASK)]
    return np.concatenate(thread_map(lambda part: _sum_minima(part, by_bin), parts))


@numba.njit(nogil=True, cache=True)
def _sum_minima(rows: Floats, by_bin: Floats) -> Floats:
    totals = np.zeros((len(rows), by_bin.shape[1]), np.float32)
    for start in range(0, len(by_bin), BINS_AT_ONCE):
        for row in range(len(rows)):
            total = totals[row]
            for bin_ in range(start, min(start + BINS_AT_ONCE, len(by_bin))):
                share, others = rows[row, bin_], by_bin[bin_]
                if share:
                    for other in range(len(others)):
                        total[other] += min(share, others[other])
    return totals


def kernel_svm(C: float = 1.0) -> OneVsRestClassifier:
    """One-vs-rest. Each row of its input is an example's kernel with every training example.

    Parameters
    ----------
    C : float, default 1
        The inverse strength of the regularisation.
    """
    return OneVsRestClassifier(SVC(C=C, kernel="precomputed"))
