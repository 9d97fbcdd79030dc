"""The model's two inputs, in each form that a table tries."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from torch import Tensor

from claimbench_reference.dct import BagOfWords, render, spectra, tokenise
from claimbench_reference.dct.other_spectra import gabor_spectra, wavelet_spectra
from claimbench_reference.dct.rendering import SIDE, SIZE, lay_out
from claimbench_reference.dct.spectra import Floats, corner, normalise, standardise
from claimbench_reference.dct.vocabulary import Tokeniser

Texts = Sequence[str]


def uncompressed(images: NDArray[np.uint8]) -> Floats:
    """Masked magnitudes, standardised without the logarithm."""
    kept = np.abs(corner(images))
    margin = (0, SIDE - kept.shape[1])
    return standardise(np.pad(kept, [(0, 0), margin, margin]))


def render_to_fit(texts: Texts) -> NDArray[np.uint8]:
    """Each text at the largest font size that fits the canvas."""

    def fitted(text: str) -> NDArray[np.uint8]:
        for size in range(2 * SIDE // len(text), SIZE, -1):
            try:
                lay_out(text, size)
            except ValueError:
                continue
            return render([text], size)
        return render([text])

    return np.concatenate([fitted(text) for text in texts])


IMAGES: dict[str, Callable[[Texts], Floats]] = {
    "dct": lambda texts: spectra(render(texts)),
    "dct, no log": lambda texts: uncompressed(render(texts)),
    "dct, scaled to fit": lambda texts: spectra(render_to_fit(texts)),
    "dct, corner only": lambda texts: normalise(corner(render(texts))),
    "wavelet": lambda texts: wavelet_spectra(render(texts)),
    "gabor": lambda texts: gabor_spectra(render(texts)),
    "pixels": lambda texts: standardise(render(texts).astype(np.float32)),
}


def vocabulary_of(texts: Texts, tokeniser: Tokeniser) -> list[str]:
    """Every token of these texts, sorted."""
    return sorted({token for text in texts for token in tokenise(text, tokeniser)})


CODE_CHANGES = {
    "faulty code": (),
    "dict alone": ("dict",),
    "transform alone": ("transform",),
    "split alone": ("split",),
    "printed fix": ("dict", "split", "transform"),
    "same tokeniser": ("same tokeniser",),
}
"""Each version of the article's code (§4.5), as its changes from the faulty one."""
TOKENS: tuple[Tokeniser, ...] = ("character", "mixed", "space")


class ArticleBag:
    """The article's bag: a CountVectorizer that is handed a vocabulary made beforehand.

    The faulty code hands it a list, leaves it to split the text by its default pattern, and calls
    ``fit_transform``.

    Parameters
    ----------
    tokens
        How the training text is split to make the vocabulary.
    code
        A key of `CODE_CHANGES`.
    """

    def __init__(self, tokens: Tokeniser, code: str) -> None:
        self.tokens, self.changes = tokens, CODE_CHANGES[code]

    def fit(self, texts: Texts) -> Self:
        """Make the vocabulary from these ``texts``."""
        self.words_ = vocabulary_of(texts, self.tokens)
        return self

    def transform(self, texts: Texts) -> csr_array:
        """One row of counts for each of ``texts``."""
        options: dict[str, Any] = {"vocabulary": self.words_}
        if "dict" in self.changes:
            options["vocabulary"] = {word: column for column, word in enumerate(self.words_)}
        if "split" in self.changes:
            options["tokenizer"] = str.split
        if "same tokeniser" in self.changes:
            options["analyzer"] = partial(tokenise, tokeniser=self.tokens)
        vectoriser = CountVectorizer(**options)
        count = vectoriser.transform if "transform" in self.changes else vectoriser.fit_transform
        # scikit-learn warns of capitals in the vocabulary, and of a pattern that goes unused.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return csr_array(count(texts))


BAGS: dict[str, Callable[[], BagOfWords | ArticleBag]] = {
    "counts": partial(BagOfWords, min_count=3),
    "all tokens": BagOfWords,
    "tf-idf": partial(BagOfWords, min_count=3, tfidf=True),
    "2-grams": partial(BagOfWords, "character", min_count=3, ngrams=(2,)),
    "3-grams": partial(BagOfWords, "character", min_count=3, ngrams=(3,)),
    "n-grams": partial(BagOfWords, "character", min_count=3, ngrams=(2, 3)),
    "broken": partial(ArticleBag, "character", "faulty code"),
    "printed fix": partial(ArticleBag, "character", "printed fix"),
    **{
        f"{code}, {tokens} tokens": partial(ArticleBag, tokens, code)
        for code in CODE_CHANGES
        for tokens in TOKENS
    },
}


def spelling(training: Texts) -> tuple[Callable[[Texts], Tensor], int, int]:
    """A function from texts to [N, length] character codes, that length, and the number of codes.

    Texts are padded or cut to the longest training text. Code 0 is for unseen characters.
    """
    codes = {letter: code for code, letter in enumerate(sorted(set(" ".join(training))), start=1)}
    length = max(map(len, training))

    def spell(texts: Texts) -> Tensor:
        padded = (text.ljust(length)[:length] for text in texts)
        return torch.tensor([[codes.get(letter, 0) for letter in text] for text in padded])

    return spell, length, len(codes) + 1
