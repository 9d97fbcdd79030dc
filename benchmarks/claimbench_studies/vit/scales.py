"""Which models each profile trains, and how."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from torch import nn

from claimbench_reference.vit import (
    CNN,
    CNNConfig,
    ConvNeXt,
    ConvNeXtConfig,
    EncoderConfig,
    Swin,
    SwinConfig,
    ViT,
    ViTConfig,
)

Config = ViTConfig | SwinConfig | ConvNeXtConfig | CNNConfig


@dataclass(frozen=True)
class Scale:
    """The size of a profile's models, and the length of their training.

    Parameters
    ----------
    vit : ViTConfig
        At the article's default patch of 8.
    images_seen : int
        Over all epochs, so that a smaller data set gets more of them.
    learning_rate : float
        The peak of the schedule.
    rivals : mapping of str to a configuration
        The other architectures, by name.
    training_images : int, optional
        Train on about this many, if not on all.
    batch_size : int, default 128
    long_recipe : bool, default False
        Capture the step and hold the rate through each epoch. Unless a row says otherwise, also
        train under AMP, augment heavily and mix images.
    """

    vit: ViTConfig
    images_seen: int
    learning_rate: float
    rivals: Mapping[str, Config] = dataclasses.field(default_factory=dict)
    training_images: int | None = None
    batch_size: int = 128
    long_recipe: bool = False

    def architecture(self, name: str) -> Config:
        """The article's table of architectures pairs its ViT with patch 4."""
        return dataclasses.replace(self.vit, patch=4) if name == "ViT" else self.rivals[name]


def small_vit(width: int, depth: int) -> ViTConfig:
    """A ViT at patch 8 that a CPU trains in seconds."""
    return ViTConfig(encoder=EncoderConfig(width, depth, heads=2, hidden=2 * width))


# Swin and ConvNeXt are cut to the article's parameter counts. The Swin follows the small-image one
# of Lee, Lee and Song (2021).
ARTICLE_SCALE = Scale(
    ViTConfig(),
    images_seen=100 * 50_000,
    learning_rate=2e-3,  # the usual 0.001 at batch 128, grown with the square root of the batch
    rivals={
        "Swin": SwinConfig(2, 96, (2, 6, 4), window=4, expansion=2, classes=10, side=32),
        "ConvNeXt": ConvNeXtConfig(2, 96, (2, 5, 5), classes=10),
        "CNN": CNNConfig((140, 280, 560)),
    },
    batch_size=512,
    long_recipe=True,
)
SCALES = {
    "quick": Scale(small_vit(48, 2), images_seen=36_000, learning_rate=4e-3),
    "standard": Scale(
        small_vit(48, 4),
        images_seen=100_000,
        learning_rate=3e-3,
        rivals={
            "Swin": SwinConfig(4, 32, (2, 2), 2, window=4, expansion=2, classes=10, side=32),
            "ConvNeXt": ConvNeXtConfig(4, 32, (1, 2), classes=10),
            "CNN": CNNConfig((8, 24, 72)),
        },
    ),
    "full": ARTICLE_SCALE,
}
# Claims about overfitting need a model that can overfit, which a few epochs on all images cannot.
ABLATION_SCALES = {
    "standard": Scale(small_vit(48, 3), 80_000, learning_rate=3e-3, training_images=5000),
    "full": ARTICLE_SCALE,
}


def build(config: Config) -> nn.Module:
    """The untrained model that ``config`` describes."""
    match config:
        case ViTConfig():
            return ViT(config)
        case SwinConfig():
            return Swin(config)
        case ConvNeXtConfig():
            return ConvNeXt(config)
        case CNNConfig():
            return CNN(config)
