"""Train one model. Tables that ask for the same `Job` share it."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from claimbench import ClaimbenchError, PerExample, Split, stage
from claimbench_reference.nn.training import History, Recipe, Trainer
from claimbench_reference.vit import (
    CNNConfig,
    MixingTrainer,
    ViTConfig,
    colour_jitter,
    crop_and_flip,
    cutout,
    turn_and_zoom,
)
from claimbench_studies.needs import CONVERGED, FULL_SIZE
from claimbench_studies.vit.hardware import device, precision_of
from claimbench_studies.vit.scales import ARTICLE_SCALE, Config, Scale, build

MOST_EPOCHS = 300
SAMPLE = 2000
CHECKPOINT_SECONDS = 60
"""ViT-Tiny's checkpoint is 62 MB, too much to write after each of a GPU's short epochs."""
AUGMENTATIONS: dict[str, list[Callable[[Tensor], Tensor]]] = {
    "none": [],
    "flip and crop": [crop_and_flip],
    "colour jitter": [colour_jitter],
    "Cutout": [cutout],
    "flip, crop and Cutout": [crop_and_flip, cutout],
    "heavy": [colour_jitter, turn_and_zoom, crop_and_flip, cutout],  # and mixing
}


@dataclass(frozen=True)
class Job:
    """One model to train.

    Parameters
    ----------
    model : a configuration
    scale : Scale
    seed : int
    workdir : Path, optional
        Where to keep a checkpoint. Jobs that differ only in this are the same job.
    mode : {"FP32", "AMP"}, optional
        By default AMP in the long recipe, and otherwise FP32.
    augmentation : str, optional
        A key of `AUGMENTATIONS`. By default heavy in the long recipe, and otherwise none.
    """

    model: Config
    scale: Scale
    seed: int
    workdir: Path | None = None
    mode: str = ""
    augmentation: str = ""

    def __post_init__(self) -> None:
        # Spelt out, so that a job which names a default equals one which leaves it out.
        mode, augmentation = ("AMP", "heavy") if self.scale.long_recipe else ("FP32", "none")
        object.__setattr__(self, "mode", self.mode or mode)
        object.__setattr__(self, "augmentation", self.augmentation or augmentation)

    def __getstate__(self) -> dict[str, object]:
        """A stage is keyed by the pickled state of its arguments, so leave ``workdir`` out."""
        return vars(self) | {"workdir": None}

    def trainer(self, classes: int, images: int) -> Trainer:
        """A new model on the device, set to train on that many classes and images."""
        scale = self.scale
        recipe = Recipe(
            min(max(round(scale.images_seen / images), 1), MOST_EPOCHS),
            scale.batch_size,
            scale.learning_rate,
            precision=precision_of(self.mode),
            rate_per_epoch=scale.long_recipe,
            capture=scale.long_recipe,
        )
        torch.manual_seed(self.seed)
        model = build(dataclasses.replace(self.model, classes=classes)).to(device())
        if self.augmentation == "heavy":
            return MixingTrainer(model, recipe, classes)
        return Trainer(model, recipe)

    def augment(self, batch: Tensor) -> Tensor:
        """The batch, after each of this job's augmentations."""
        for change in AUGMENTATIONS[self.augmentation]:
            batch = change(batch)
        return batch


@dataclass(frozen=True)
class Trained:
    """A model after training.

    Parameters
    ----------
    model : nn.Module
        On the CPU.
    metrics : dict
        Its accuracy on each test image, the needs that it meets, and a line that describes it.
    training_accuracy : PerExample
        On a sample of the training images, not augmented.
    """

    model: nn.Module
    metrics: dict[str, Any]
    training_accuracy: PerExample


def sample(
    images: NDArray[np.uint8], labels: NDArray[Any], most: int | None = SAMPLE
) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    """Up to ``most`` evenly spaced rows, so that every class of a sorted data set has its share."""
    step = math.ceil(len(labels) / most) if most else 1
    return images[::step], labels[::step]


@stage()
def trained(data: Split, job: Job) -> Trained:
    """Do ``job`` on the training images of ``data``, and score the model on its test images."""
    is_full_size = job.scale == ARTICLE_SCALE
    if is_full_size and device().type != "cuda":
        raise ClaimbenchError("The full profile needs a GPU. On a CPU, use --profile standard.")
    images, labels = sample(data.x_train, data.y_train, job.scale.training_images)
    classes, targets = np.unique(labels, return_inverse=True)
    trainer = job.trainer(len(classes), len(labels))
    seen_images, seen_labels = sample(images, labels)

    def is_right(images: NDArray[np.uint8], labels: NDArray[Any]) -> NDArray[np.bool_]:
        predicted = trainer.predict(torch.tensor(images)).argmax(dim=1).numpy()
        return np.asarray(classes[predicted] == labels)

    def clean_error() -> float:
        return 1 - float(is_right(seen_images, seen_labels).mean())

    history = trainer.fit(
        [torch.tensor(images)],
        torch.tensor(targets),
        job.seed,
        augment=job.augment,
        score=clean_error if job.scale.long_recipe else None,
        checkpoint=job.workdir / "checkpoint.pt" if job.workdir else None,
        checkpoint_seconds=CHECKPOINT_SECONDS,
    )
    # Mixed labels hold the loss far above zero, so the long recipe is judged by its clean error.
    curve = History([[error] for error in history.scores]) if history.scores else history
    metrics = {
        "accuracy": is_right(data.x_test, data.y_test),
        CONVERGED.name: curve.has_converged(),
        FULL_SIZE.name: is_full_size,
        "Model trained": f"{_describe(job.model, is_full_size)}, {trainer.recipe.epochs} epochs on "
        f"{len(targets):,} images, peak rate {job.scale.learning_rate:g}.",
    }
    training_accuracy = PerExample(is_right(seen_images, seen_labels), of=seen_images)
    trainer.optimiser.zero_grad()  # or every copy of the model would carry its gradients
    return Trained(trainer.model.cpu(), metrics, training_accuracy)


def both_accuracies(data: Split, job: Job) -> dict[str, object]:
    """The metrics of a row that shows overfitting: accuracy on test and on training images."""
    result = trained(data, job)
    return {**result.metrics, "training accuracy": result.training_accuracy}


def _describe(config: Config, is_full_size: bool) -> str:
    if isinstance(config, ViTConfig):
        name = "ViT-Tiny" if is_full_size else "a smaller model than ViT-Tiny"
        return f"{name}: width {config.encoder.width}, {config.encoder.depth} layers"
    if isinstance(config, CNNConfig):
        return f"a plain CNN: stages of {config.widths} channels"
    name = "the article's size" if is_full_size else "a smaller model than the article's"
    return f"{name}: width {config.width}, stages of {config.depths} layers, patch {config.patch}"
