"""Training on blends of two images: mixup, and CutMix."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimbench_reference.nn.training import Recipe, Trainer
from claimbench_reference.vit.augment import random_squares

SMOOTHING = 0.1


def mix(images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Blend about half of the images with the one before, and their labels likewise.

    A quarter fade into the other image (mixup), and a quarter take a square from it (CutMix).

    Parameters
    ----------
    images : Tensor, [B, C, H, H]
    labels : Tensor, [B, classes]
        The probability of each class.
    """
    choice, amount = torch.rand(2, len(images), 1, 1, 1, device=images.device)
    square = random_squares(images, (amount.view(-1, 1).sqrt() * images.shape[-1]).long())
    taken = torch.where(choice < 0.25, amount, (square & (choice < 0.5)).float())  # [B, 1, H, W]
    pixels, share = images.float(), taken.mean(dim=(2, 3))
    return pixels.lerp(pixels.roll(1, 0), taken), labels.lerp(labels.roll(1, 0), share)


class MixingTrainer(Trainer):
    """Trains on mixed batches, with smoothed labels.

    Parameters
    ----------
    model : nn.Module
        Takes one batch of square images.
    recipe : Recipe
    classes : int
        How many outputs the model has.
    """

    def __init__(self, model: nn.Module, recipe: Recipe, classes: int) -> None:
        super().__init__(model, recipe, partial(F.cross_entropy, label_smoothing=SMOOTHING))
        self.one_hot = torch.eye(classes, device=self.device)

    def step(
        self, inputs: Sequence[Tensor], targets: Tensor, factor: float | Tensor = 1.0
    ) -> Tensor:
        """`Trainer.step`, after mixing the batch."""
        (images,) = inputs
        mixed, labels = mix(images, self.one_hot[targets])
        return super().step([mixed], labels, factor)
