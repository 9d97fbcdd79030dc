"""Checks on a bag-of-words matrix, sparse or dense, from the weakest to the strongest."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from claimbench.errors import CheckFailed
from claimbench.support.arrays import as_array

Tokeniser = Callable[[str], Iterable[str]]


def check_bag_width(matrix: Any, vocabulary: Collection[str]) -> None:
    width = np.shape(matrix)[1]
    if width != len(vocabulary):
        raise CheckFailed(
            f"The matrix has {width} columns for {len(vocabulary)} words. The vocabulary was "
            "probably refitted: fit it once, on the training text, and only transform the rest."
        )


def check_bag_not_empty(matrix: Any, vocabulary: Collection[str] = ()) -> None:
    """``nnz > 0``. One matching token in the whole corpus is enough to pass."""
    if not _words_by_row(matrix).any():
        raise CheckFailed(f"The matrix is all zeros. {_likely_cause(vocabulary)}")


def check_no_empty_rows(
    matrix: Any, vocabulary: Collection[str] = (), *, most: float = 0.0
) -> None:
    """At most this share of the texts has an all-zero row."""
    counts = _words_by_row(matrix)
    empty = np.flatnonzero(counts == 0)
    if len(empty) > most * len(counts):
        raise CheckFailed(
            f"{len(empty)} of {len(counts)} rows are all zeros, first row {empty[0]}. "
            f"{_likely_cause(vocabulary)}"
        )


def share_of_tokens_lost(
    matrix: Any, texts: Iterable[str], tokenise: Tokeniser, *, unknown: int | None = None
) -> float:
    """The share of each text's distinct tokens that got no column of their own, over all texts.

    ``tokenise`` is the split you intend. ``unknown`` is the column for unknown words, if any.
    """
    intended = np.array([len(set(tokenise(text))) for text in texts])
    kept = _words_by_row(matrix, unknown)
    if len(kept) != len(intended):
        raise CheckFailed(f"The matrix has {len(kept)} rows for {len(intended)} texts.")
    return float(np.maximum(intended - kept, 0).sum() / max(intended.sum(), 1))


def check_tokens_kept(
    matrix: Any,
    texts: Iterable[str],
    tokenise: Tokeniser,
    vocabulary: Collection[str] = (),
    *,
    most_lost: float = 0.2,
    unknown: int | None = None,
) -> None:
    """At most this share of tokens is lost, by `share_of_tokens_lost`."""
    lost = share_of_tokens_lost(matrix, texts, tokenise, unknown=unknown)
    if lost > most_lost:
        raise CheckFailed(f"{lost:.0%} of tokens are lost. {_likely_cause(vocabulary)}")


def _words_by_row(matrix: Any, unknown: int | None = None) -> NDArray[np.intp]:
    sparse = csr_array(matrix if issparse(matrix) else as_array(matrix))
    rows, columns = sparse.nonzero()
    return np.bincount(rows[columns != unknown], minlength=sparse.shape[0])


def _likely_cause(vocabulary: Collection[str]) -> str:
    cause = (
        "The text is probably split in one way for the vocabulary and in another for counting, "
        "or the vocabulary is cut too short."
    )
    if unmatched := [word for word in vocabulary if len(word) == 1 or not word.isalnum()]:
        cause += f" CountVectorizer's default token_pattern can never yield {unmatched[:3]}."
    if capitals := [word for word in vocabulary if word != word.lower()]:
        cause += f" Its default lowercase=True can never yield {capitals[:3]}."
    return cause
