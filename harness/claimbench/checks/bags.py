"""Checks on a bag-of-words matrix, sparse or dense, from the weakest to the strongest."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from claimbench.errors import CheckFailed
from claimbench.support.arrays import as_dense, is_sparse

Tokeniser = Callable[[str], Iterable[str]]


def check_bag_width(matrix: Any, vocabulary: Collection[str]) -> None:
    """There is one column for each word.

    Parameters
    ----------
    matrix
        A row for each text, and a column for each word.
    vocabulary
        The words.
    """
    width = np.shape(matrix)[1]
    if width != len(vocabulary):
        raise CheckFailed(
            f"The matrix has {width} columns for {len(vocabulary)} words. The vocabulary was "
            "probably refitted: fit it once, on the training text, and only transform the rest."
        )


def check_bag_not_empty(matrix: Any, vocabulary: Collection[str] = ()) -> None:
    """The matrix is not all zeros. To check that each text has words, use `check_no_empty_rows`.

    Parameters
    ----------
    matrix
        A row for each text, and a column for each word.
    vocabulary
        The words, so that a failure can name those that cannot match.
    """
    if not _words_by_row(matrix).any():
        raise CheckFailed(f"The matrix is all zeros. {_likely_cause(vocabulary)}")


def check_no_empty_rows(
    matrix: Any, vocabulary: Collection[str] = (), *, most: float = 0.0
) -> None:
    """Every text has at least one word.

    Parameters
    ----------
    matrix, vocabulary
        As for `check_bag_not_empty`.
    most
        The share of rows that may be all zeros.
    """
    counts = _words_by_row(matrix)
    empty = np.flatnonzero(counts == 0)
    if len(empty) > most * len(counts):
        raise CheckFailed(
            f"{len(empty)} of {len(counts)} rows are all zeros, first row {empty[0]}. "
            f"{_likely_cause(vocabulary)}"
        )


def share_of_tokens_lost(
    matrix: Any,
    texts: Iterable[str],
    tokenise: Tokeniser,
    vocabulary: Collection[str] = (),
    *,
    unknown: int | None = None,
) -> float:
    """The share of each text's distinct tokens that got no column of their own, over all texts.

    Parameters
    ----------
    matrix, texts
        A row for each text, and the texts.
    tokenise
        Splits a text as you intend it to be split.
    vocabulary
        The words in the order of the columns, or a dict of their columns. With it, columns for
        pairs of words and longer phrases do not make up for lost tokens.
    unknown
        The column for unknown words, if there is one.

    Examples
    --------
    >>> share_of_tokens_lost([[1, 0], [1, 1]], ["x + 1", "x y"], str.split)
    0.4
    """
    tokens = [set(tokenise(text)) for text in texts]
    ignored = _phrase_columns(vocabulary, tokens) + ([] if unknown is None else [unknown])
    kept = _words_by_row(matrix, ignored)
    if len(kept) != len(tokens):
        raise CheckFailed(f"The matrix has {len(kept)} rows for {len(tokens)} texts.")
    intended = np.array(list(map(len, tokens)))
    if not intended.any():
        raise CheckFailed("No text has a token, so there is nothing to check.")
    return float(np.maximum(intended - kept, 0).sum() / intended.sum())


def check_tokens_kept(
    matrix: Any,
    texts: Iterable[str],
    tokenise: Tokeniser,
    vocabulary: Collection[str] = (),
    *,
    most_lost: float = 0.2,
    unknown: int | None = None,
) -> None:
    """Most tokens get a column of their own.

    Parameters
    ----------
    matrix, texts, tokenise, vocabulary, unknown
        As for `share_of_tokens_lost`.
    most_lost
        The share of tokens that may be lost.
    """
    lost = share_of_tokens_lost(matrix, texts, tokenise, vocabulary, unknown=unknown)
    if lost > most_lost:
        raise CheckFailed(f"{lost:.0%} of tokens are lost. {_likely_cause(vocabulary)}")


def _phrase_columns(vocabulary: Collection[str], tokens: list[set[str]]) -> list[int]:
    """The columns of word n-grams, other than those that are meant as tokens."""
    intended = set().union(*tokens)
    if not isinstance(vocabulary, Mapping):
        vocabulary = {word: column for column, word in enumerate(vocabulary)}
    return [column for word, column in vocabulary.items() if " " in word and word not in intended]


def _words_by_row(matrix: Any, ignored: Sequence[int] = ()) -> NDArray[np.intp]:
    sparse = csr_array(matrix if is_sparse(matrix) else as_dense(matrix))
    height, width = sparse.shape
    if not height:
        raise CheckFailed("The matrix has no rows, so there is nothing to check.")
    if np.isnan(sparse.data).any():
        raise CheckFailed("The matrix has NaN. Look for an empty row divided by its sum.")
    rows, columns = sparse.nonzero()
    is_word = np.ones(width, bool)
    is_word[list(ignored)] = False
    return np.bincount(rows[is_word[columns]], minlength=height)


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
