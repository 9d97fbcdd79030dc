"""A bag of words whose vocabulary comes from the training text alone."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.validation import check_is_fitted

Tokeniser = Literal["space", "character", "mixed"]

PATTERNS = {"space": r"\S+", "character": r"\S", "mixed": r"\d+|\S"}
UNKNOWN = "<unknown word>"  # no tokeniser yields a token with a space in it


def tokenise(text: str, tokeniser: Tokeniser = "mixed", ngrams: Sequence[int] = (1,)) -> list[str]:
    """Split a text into tokens.

    Parameters
    ----------
    text : str
    tokeniser : {"mixed", "character", "space"}, default "mixed"
        ``mixed`` keeps runs of digits whole, and splits all else into characters.
    ngrams : sequence of int, default (1,)
        The lengths of the runs of tokens to return.

    Examples
    --------
    >>> tokenise("3x + 12")
    ['3', 'x', '+', '12']
    >>> tokenise("3x + 1", "character", ngrams=(2,))
    ['3x', 'x+', '+1']
    """
    if tokeniser not in PATTERNS:
        raise ValueError(f"The tokeniser is one of {', '.join(PATTERNS)}, not {tokeniser!r}.")
    tokens = re.findall(PATTERNS[tokeniser], text)
    glue = "" if tokeniser == "character" else "\t"
    return [glue.join(tokens[at : at + n]) for n in ngrams for at in range(len(tokens) - n + 1)]


class BagOfWords(TransformerMixin, BaseEstimator):
    """Count tokens. Column 0 takes those that are not in the vocabulary.

    Parameters
    ----------
    tokeniser, ngrams
        As for `tokenise`.
    min_count : int, default 1
        How often training must see a token to give it a column.
    tfidf : bool, default False
        Weight the counts by inverse document frequency, and scale each row to length 1.

    Attributes
    ----------
    vocabulary_ : dict of str to int
        The column of each token.

    Examples
    --------
    >>> bag = BagOfWords().fit(["x + 1", "x - 2"])
    >>> list(bag.vocabulary_)
    ['<unknown word>', '+', '-', '1', '2', 'x']
    >>> bag.transform(["x + 7"]).toarray().tolist()
    [[1.0, 1.0, 0.0, 0.0, 0.0, 1.0]]
    """

    def __init__(
        self,
        tokeniser: Tokeniser = "mixed",
        min_count: int = 1,
        ngrams: Sequence[int] = (1,),
        tfidf: bool = False,
    ) -> None:
        self.tokeniser = tokeniser
        self.min_count = min_count
        self.ngrams = ngrams
        self.tfidf = tfidf

    def fit(self, texts: Sequence[str], y: object = None) -> Self:
        """Learn the vocabulary from these texts. ``y`` is unused."""
        documents = self._documents(texts)
        counts = Counter(token for tokens in documents for token in tokens)
        kept = sorted(token for token, count in counts.items() if count >= self.min_count)
        self.vocabulary_ = {token: column for column, token in enumerate([UNKNOWN, *kept])}
        self.idf_ = TfidfTransformer().fit(self._count(documents)) if self.tfidf else None
        return self

    def transform(self, texts: Sequence[str]) -> csr_array:
        """One sparse row for each text."""
        check_is_fitted(self)
        counts = self._count(self._documents(texts))
        return counts if self.idf_ is None else csr_array(self.idf_.transform(counts))

    def _documents(self, texts: Iterable[str]) -> list[list[str]]:
        if isinstance(texts, str):
            raise ValueError("BagOfWords takes a list of texts, not one string.")
        return [tokenise(text, self.tokeniser, self.ngrams) for text in texts]

    def _count(self, documents: list[list[str]]) -> csr_array:
        columns = [self.vocabulary_.get(token, 0) for tokens in documents for token in tokens]
        starts = np.cumsum([0, *map(len, documents)], dtype=np.int32)
        counts = csr_array(
            (np.ones(len(columns), np.float32), np.array(columns, np.int32), starts),
            shape=(len(documents), len(self.vocabulary_)),
        )
        counts.sum_duplicates()
        return counts
