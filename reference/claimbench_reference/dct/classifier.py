"""A trained formula model with its vocabulary and classes, to save, load and use on new text."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from claimbench_reference.dct import losses
from claimbench_reference.dct.model import FormulaConfig, FormulaTransformer
from claimbench_reference.dct.rendering import render
from claimbench_reference.dct.spectra import spectra
from claimbench_reference.dct.vocabulary import BagOfWords, Tokeniser
from claimbench_reference.nn.saving import load_model, save_model
from claimbench_reference.nn.training import Recipe, Trainer

BATCH = 64
LEARNING_RATE = 3e-3


@dataclass(frozen=True)
class FormulaDescription:
    """What a saved file holds beside the weights."""

    config: FormulaConfig
    classes: list[str | bool | int | float]
    tokeniser: Tokeniser
    vocabulary: list[str]


class FormulaClassifier:
    """Names the class of a formula. Make one with `train` or `load`.

    Parameters
    ----------
    model : FormulaTransformer
    description : FormulaDescription

    Examples
    --------
    >>> texts, labels = ["x + 1", "y + 2", "x < 1", "y < 2"], ["sum", "sum", "bound", "bound"]
    >>> FormulaClassifier.train(texts, labels, epochs=30, min_count=1).classify(["x < 2"])
    ['bound']
    """

    def __init__(self, model: FormulaTransformer, description: FormulaDescription) -> None:
        self.model, self.description = model, description
        self._bag = BagOfWords(description.tokeniser)
        self._bag.vocabulary_ = {token: at for at, token in enumerate(description.vocabulary)}
        self._bag.idf_ = None

    @classmethod
    def train(
        cls,
        texts: Iterable[str],
        labels: Iterable[str | int],
        epochs: int = 10,
        tokeniser: Tokeniser = "mixed",
        min_count: int = 3,
        seed: int = 0,
    ) -> Self:
        """Train the study's model, which joins a text's spectrum with its bag of words.

        Parameters
        ----------
        texts : iterable of str
            Each must fit the canvas, which holds 18 characters.
        labels : iterable of str or of int
        epochs : int, default 10
        tokeniser, min_count
            As for `BagOfWords`.
        seed : int, default 0
        """
        texts = _as_list(texts)
        classes, targets = np.unique(list(labels), return_inverse=True)
        if len(targets) != len(texts) or len(classes) < 2:
            raise ValueError(
                f"Training needs a label for each text, and at least 2 classes. There are "
                f"{len(texts)} texts, {len(targets)} labels and {len(classes)} classes."
            )
        vocabulary = list(BagOfWords(tokeniser, min_count).fit(texts).vocabulary_)
        config = FormulaConfig(len(vocabulary), len(classes))
        torch.manual_seed(seed)
        description = FormulaDescription(config, classes.tolist(), tokeniser, vocabulary)
        classifier = cls(FormulaTransformer(config), description)
        recipe = Recipe(epochs, BATCH, LEARNING_RATE)
        trainer = Trainer(classifier.model, recipe, losses.cross_entropy)
        trainer.fit(classifier._inputs(texts), torch.from_numpy(targets), seed)
        return classifier

    @torch.no_grad()
    def classify(self, texts: Iterable[str]) -> list[str | bool | int | float]:
        """The likeliest class of each of ``texts``."""
        texts, indices = _as_list(texts), []
        self.model.eval()
        for start in range(0, len(texts), BATCH):
            logits = self.model(*self._inputs(texts[start : start + BATCH]))
            indices += logits.argmax(dim=1).tolist()
        return [self.description.classes[index] for index in indices]

    def save(self, path: str | Path) -> None:
        """Write the weights, configuration, classes and vocabulary to a safetensors file."""
        save_model(path, self.model, self.description)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a file that `save` wrote."""
        return cls(
            *load_model(path, FormulaDescription, lambda saved: FormulaTransformer(saved.config))
        )

    def _inputs(self, texts: list[str]) -> tuple[Tensor, Tensor]:
        bags = self._bag.transform(texts).toarray()
        return torch.from_numpy(spectra(render(texts))), torch.from_numpy(bags)


def _as_list(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("Give a list of texts, even for one: [text].")
    return list(texts)
