"""The histogram intersection kernel, and an SVM for any precomputed kernel."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from claimbench_reference.parallel import thread_map

BLOCK = 128  # bins compared at a time, so that their minima stay in cache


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
    rows, by_bin = np.asarray(left, np.float32), np.asarray(right, np.float32).T.copy()
    if rows.ndim != 2 or by_bin.ndim != 2 or rows.shape[1] != len(by_bin):
        raise ValueError(f"Rows must be equally wide, not {rows.shape} and {by_bin.T.shape}.")
    if min(rows.min(initial=0), by_bin.min(initial=0)) < 0:
        raise ValueError("The intersection kernel takes histograms, which are never negative.")

    def intersect(row: NDArray[np.float32]) -> NDArray[np.float32]:
        occupied, total = np.flatnonzero(row), np.zeros(by_bin.shape[1], np.float32)
        for start in range(0, len(occupied), BLOCK):
            bins = occupied[start : start + BLOCK]
            others = by_bin[bins]
            total += np.minimum(others, row[bins, None], out=others).sum(axis=0)
        return total

    return np.stack(thread_map(intersect, rows))


def kernel_svm(C: float = 1.0) -> OneVsRestClassifier:
    """One-vs-rest. Each row of its input is an example's kernel with every training example.

    Parameters
    ----------
    C : float, default 1
        The inverse strength of the regularisation.
    """
    return OneVsRestClassifier(SVC(C=C, kernel="precomputed"))
