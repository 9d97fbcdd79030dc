"""Training the two-input model. Each table changes one field of `Variant` from the article's."""

import dataclasses
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from claimbench import Split, above, below, stage
from claimbench_reference.dct import FormulaConfig, FormulaTransformer, losses
from claimbench_reference.dct.model import SMALL, Join
from claimbench_reference.dct.spectra import Floats
from claimbench_reference.nn.positions import PositionKind
from claimbench_reference.nn.training import History, Loss, Recipe, Trainer
from claimbench_studies.dct.inputs import BAGS, IMAGES, Texts
from claimbench_studies.needs import CLEAR_GAP, CONVERGED, REAL_SCALE

FEW_SEEDS = {"standard": 3}
"""For a table that decides no claim, or only claims whose effect is many times the noise."""
FEW_TESTS = 1000
"""How many test texts a table uses if it decides no claim, or if their number sets the task."""

TRAINED = [REAL_SCALE, CONVERGED]
"""What a comparison of two trained models needs."""
HELPS, HURTS = above(0, margin=CLEAR_GAP), below(0, margin=CLEAR_GAP)
"""A change in accuracy. It is refuted if none is shown, and one of a point is ruled out."""
NEGLIGIBLE = below(1e-4)
"""A difference that rounding explains."""

BATCH = 64
TEXTS_AT_ONCE = 1000  # the spectra of all the test texts would take 650 MB
LOSSES: dict[str, Loss] = {
    "smoothed": losses.cross_entropy,
    "hard": partial(losses.cross_entropy, smoothing=0.0),
    "focal": losses.focal,
}


@dataclass(frozen=True)
class Variant:
    """How a model is built and trained. The defaults are the article's, or our choice for it.

    ``image``, ``bag`` and ``loss`` are keys of `IMAGES`, `BAGS` and `LOSSES`.
    """

    join: Join = "concat"
    image: str = "dct"
    bag: str = "counts"
    positions: PositionKind = "2d"
    patch: int = 16
    width: int = 64
    hidden: int = 256
    loss: str = "smoothed"
    rate: float = 3e-3
    warmup: bool = True
    clip: bool = True
    epochs: int = 10

    def epochs_in(self, profile: str) -> int:
        """The quick profile trains for half of the epochs."""
        return self.epochs // 2 if profile == "quick" else self.epochs


spectrum_alone = partial(Variant, "spectrum", epochs=20)
"""A variant without the bag, which would hide changes to the spectrum. It converges later."""


class Setup:
    """A variant's vocabulary and untrained model, on one split.

    The model has one output for each class, unless ``outputs`` gives their number.
    """

    def __init__(
        self, data: Split, variant: Variant, seed: int, outputs: int | None = None
    ) -> None:
        self.variant = variant
        self._bag = BAGS[variant.bag]().fit(data.x_train)
        spectra, bags = self.inputs(data.x_train[:1])
        encoder = dataclasses.replace(SMALL, width=variant.width, hidden=variant.hidden)
        config = FormulaConfig(
            vocabulary=bags.shape[1],
            outputs=outputs or int(data.y_train.max()) + 1,
            join=variant.join,
            side=spectra.shape[1],
            patch=variant.patch,
            positions=variant.positions,
            encoder=encoder,
        )
        torch.manual_seed(seed)
        self.model = FormulaTransformer(config)

    def inputs(self, texts: Texts) -> tuple[Tensor, Tensor]:
        """The images and the bags of these texts."""
        images: Floats = np.zeros((len(texts), 1, 1))  # all that a model of words alone needs
        if self.variant.join != "words":
            images = IMAGES[self.variant.image](texts)
        bags = self._bag.transform(texts).toarray()
        return torch.as_tensor(images).float(), torch.as_tensor(bags).float()

    def trainer(self, epochs: int, loss: Loss | None = None) -> Trainer:
        """A trainer for the model, with the variant's loss unless another is given."""
        variant = self.variant
        warmup = 0.1 if variant.warmup else 0.0
        clip = 1.0 if variant.clip else None
        recipe = Recipe(epochs, BATCH, variant.rate, warmup=warmup, clip=clip)
        return Trainer(self.model, recipe, loss or LOSSES[variant.loss])


@dataclass(frozen=True)
class Trained:
    """How training went, and which test texts the model then gets right."""

    history: History
    correct: NDArray[np.bool_]
    training_accuracy: float

    def metrics(self) -> dict[str, Any]:
        return {"accuracy": self.correct, CONVERGED.name: self.history.has_converged()}


@stage()
def classify(data: Split, variant: Variant, seed: int, profile: str) -> Trained:
    """Train a variant to tell the classes apart, and test it."""
    setup = Setup(data, variant, seed)
    trainer = setup.trainer(variant.epochs_in(profile))

    def predict(inputs: tuple[Tensor, Tensor]) -> NDArray[np.int64]:
        return np.asarray(trainer.predict(*inputs).argmax(dim=1))

    def correct(texts: Texts, labels: NDArray[np.int64]) -> NDArray[np.bool_]:
        starts = range(0, len(texts), TEXTS_AT_ONCE)
        predicted = [predict(setup.inputs(texts[at : at + TEXTS_AT_ONCE])) for at in starts]
        return np.asarray(np.concatenate(predicted) == labels)

    validation = setup.inputs(data.x_val)
    history = trainer.fit(
        setup.inputs(data.x_train),
        torch.tensor(data.y_train),
        seed,
        score=lambda: float(np.mean(predict(validation) == data.y_val)),
    )
    memorised = correct(data.x_train[:FEW_TESTS], data.y_train[:FEW_TESTS]).mean()
    return Trained(history, correct(data.x_test, data.y_test), float(memorised))


def largest_loss_rise(history: History) -> float:
    """The most that the 10-step mean loss ever rose above its best so far, over the first loss."""
    steps = np.concatenate(history.losses)
    smooth = np.append(steps[0], np.convolve(steps, np.ones(10) / 10, mode="valid"))
    return float((smooth - np.minimum.accumulate(smooth)).max() / steps[0])
