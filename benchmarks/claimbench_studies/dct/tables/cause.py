"""§4.5: the article blames the all-zero bag on a vocabulary given as a list, and not as a dict."""

import warnings
from functools import partial
from typing import Any

import numpy as np
import sklearn
from sklearn.feature_extraction.text import CountVectorizer

from claimbench import Dataset, Measured, Split, Suite, below, checks, exactly
from claimbench_reference.dct import tokenise
from claimbench_reference.dct.vocabulary import Tokeniser
from claimbench_studies.dct.fault import passes
from claimbench_studies.dct.inputs import vocabulary_of

TOKENS = ("character", "mixed", "space")
CHANGES = ("none", "dict", "transform", "split on spaces", "printed fix", "same tokeniser")


def cause(data: Split, tokens: Tokeniser, change: str) -> dict[str, object]:
    """What empties the matrix. The start is the article's code: a vocabulary of our own tokens,
    given as a list to a default CountVectorizer, then fit_transform. Each row makes one change;
    the printed fix makes three (dict, split on spaces, transform)."""
    texts, words = data.x_train, vocabulary_of(data.x_train, tokens)
    intended = partial(tokenise, tokeniser=tokens)
    options: dict[str, Any] = {"vocabulary": words}
    if change in ("dict", "printed fix"):
        options["vocabulary"] = {word: column for column, word in enumerate(words)}
    if change in ("split on spaces", "printed fix"):
        options |= {"tokenizer": str.split, "token_pattern": None}
    if change == "same tokeniser":
        options["analyzer"] = intended
    vectoriser = CountVectorizer(**options)
    count = (
        vectoriser.transform if change in ("transform", "printed fix") else vectoriser.fit_transform
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about capitals
        matrix = count(texts)
    return {
        "tokens lost": Measured(checks.share_of_tokens_lost(matrix, texts, intended)),
        "empty rows": Measured(np.mean(matrix.getnnz(axis=1) == 0)),
        "passes asserts": passes(checks.check_bag_width, matrix, words)
        and passes(checks.check_bag_not_empty, matrix),
        "passes stronger checks": passes(checks.check_no_empty_rows, matrix)
        and passes(checks.check_tokens_kept, matrix, texts, intended),
        "Version": f"scikit-learn {sklearn.__version__}",
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"tokens": TOKENS, "change": CHANGES}, seeds=3)(cause)

    broken = table.at(tokens="character", change="none")
    as_dict = table.at(tokens="character", change="dict")
    suite.claim(
        "dct.vocab-list-zeros",
        "CountVectorizer, given a list as its vocabulary, returns all zeros in some versions "
        "(§4.5).",
        [table.at(tokens=tokens, change="same tokeniser")["empty rows"] for tokens in TOKENS],
        exactly(1),
        anywhere=True,
        if_refuted="The zeros are real, but the list is not their cause: scikit-learn turns a list "
        "into a dict before it reads any text. They come from splitting the text one way for the "
        "vocabulary and another way for the counts.",
        note="These rows keep the list, and only split the text as the vocabulary was split. The "
        "verdict covers the version named under the table.",
    )
    suite.claim(
        "dct.vocab-dict-fixes",
        "A dict in place of the list fixes it (§4.5).",
        as_dict["empty rows"] - broken["empty rows"],
        below(0),
        if_refuted="The printed fix changes three things at once, and the dict is not the one that "
        "helps. The default token pattern takes only runs of two or more letters or digits, so it "
        "never yields a one-character token. The fix works, in part, by replacing that pattern.",
    )
    suite.claim(
        "dct.asserts-catch",
        "Asserting the width and nnz > 0 catches an empty matrix (§4.5).",
        [broken["empty rows"], broken["passes asserts"]],
        [exactly(1), exactly(0)],
        note="They miss a matrix that has lost most of its tokens: see where only the stronger "
        "checks fail.",
    )
    suite.finding(
        "The all-zero bag comes from CountVectorizer's default token pattern, not from giving it a "
        "list. The printed fix fills the matrix, but still loses {lost}% of one-character tokens.",
        when={"dct.vocab-list-zeros": "refuted", "dct.vocab-dict-fixes": "refuted"},
        lost=100 * table.at(tokens="character", change="printed fix")["tokens lost"],
    )
