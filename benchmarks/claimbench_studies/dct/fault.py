"""What the tables of the debugging story (§4) share."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from claimbench import CheckFailed, Measured, checks
from claimbench_reference.dct import tokenise
from claimbench_reference.dct.vocabulary import Tokeniser
from claimbench_studies.dct.inputs import Texts

JOINS = ("concat", "gate", "gate-no-bias", "words")
STORY = [{"bag": bag, "join": join} for bag in ("broken", "printed fix") for join in JOINS]
"""The bag before and after the article's fix. Both have the same one-character tokens."""
BAG_COLOURS = {
    "broken": "C3",
    "printed fix": "C0",
    "printed fix, mixed tokens": "C2",
    "counts": "C7",
}


def what_bag_lacks(matrix: csr_array, texts: Texts, tokens: Tokeniser) -> dict[str, object]:
    """The shares of the ``texts``' tokens that ``matrix`` lacks, and of its rows that are empty."""
    intended = partial(tokenise, tokeniser=tokens)
    return {
        "tokens lost": Measured(checks.share_of_tokens_lost(matrix, texts, intended)),
        "empty rows": Measured(np.mean(matrix.sum(axis=1) == 0)),
    }


def passes(check: Callable[..., None], *arguments: object) -> bool:
    """Whether one of `claimbench.checks` accepts these arguments."""
    try:
        check(*arguments)
    except CheckFailed:
        return False
    return True
