"""Training the two-input model. Each table changes one field of `Variant` from the article's."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from claimbench import Split, below, stage
from claimbench_reference.dct import FormulaConfig, FormulaTransformer, losses
from claimbench_reference.dct.model import SMALL, Join
from claimbench_reference.dct.spectra import Floats
from claimbench_reference.nn.positions import PositionKind
from claimbench_reference.nn.training import History, Loss, Recipe, Trainer
from claimbench_studies.dct.inputs import BAGS, IMAGES, Texts
from claimbench_studies.needs import CONVERGED, REAL_SCALE

MAIN_SEEDS = {"quick": 3, "standard": 5}
SIDE_SEEDS = {"standard": 3}

TRAINED = [REAL_SCALE, CONVERGED]
"""What a comparison of two trained models needs."""
NEGLIGIBLE = below(1e-4)
"""A difference that rounding explains."""

BATCH = 64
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


def epochs_in(profile: str) -> int:
    """The article's 10 epochs, or half of them in the quick profile."""
    return 5 if profile == "quick" else 10


@stage()
def classify(data: Split, variant: Variant, seed: int, profile: str) -> Trained:
    """Train a variant to tell the classes apart, and test it."""
    setup = Setup(data, variant, seed)
    trainer = setup.trainer(epochs_in(profile))

    def correct(inputs: Sequence[Tensor], labels: NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.asarray(trainer.predict(*inputs).argmax(dim=1).numpy() == labels)

    training, validation = setup.inputs(data.x_train), setup.inputs(data.x_val)
    history = trainer.fit(
        training,
        torch.tensor(data.y_train),
        seed,
        score=lambda: float(correct(validation, data.y_val).mean()),
    )
    memorised = correct([part[:1000] for part in training], data.y_train[:1000]).mean()
    return Trained(history, correct(setup.inputs(data.x_test), data.y_test), float(memorised))


def largest_loss_rise(history: History) -> float:
    """The most that the 10-step mean loss ever rose above its best so far, over the first loss."""
    steps = np.concatenate(history.losses)
    smooth = np.append(steps[0], np.convolve(steps, np.ones(10) / 10, mode="valid"))
    return float((smooth - np.minimum.accumulate(smooth)).max() / steps[0])
