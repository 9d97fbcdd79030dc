"""A plain convolutional network: the baseline that a ViT on small images has to beat."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from claimbench_reference.vit.grids import standardise


@dataclass(frozen=True)
class CNNConfig:
    """The shape of a `CNN`. By default its six layers just span an image of 32 pixels.

    Parameters
    ----------
    widths : tuple of int, default (64, 128, 256)
        The channels of each stage, which is two 3 x 3 convolutions and then 2 x 2 pooling.
    classes : int, default 10
    channels : int, default 3
        Of the images.
    """

    widths: tuple[int, ...] = (64, 128, 256)
    classes: int = 10
    channels: int = 3


class CNN(nn.Module):
    """Convolutions with batch norm and ReLU, for images whose values run from 0 to 255.

    Parameters
    ----------
    config : CNNConfig

    Examples
    --------
    >>> CNN(CNNConfig(widths=(4, 8)))(torch.zeros(2, 3, 32, 32)).shape
    torch.Size([2, 10])
    """

    def __init__(self, config: CNNConfig) -> None:
        super().__init__()
        self.features, channels = nn.Sequential(), config.channels
        for width in config.widths:
            self.features += _layer(channels, width) + _layer(width, width)
            self.features.append(nn.MaxPool2d(2))
            channels = width
        self.head = nn.Linear(channels, config.classes)

    def forward(self, images: Tensor) -> Tensor:  # [B, C, H, W] -> [B, classes]
        # Convolutions are fastest with the channels last in memory.
        pixels = standardise(images).contiguous(memory_format=torch.channels_last)
        logits: Tensor = self.head(self.features(pixels).mean(dim=(2, 3)))
        return logits


def _layer(channels: int, width: int) -> nn.Sequential:
    convolution = nn.Conv2d(channels, width, 3, padding=1, bias=False)  # the norm has the bias
    return nn.Sequential(convolution, nn.BatchNorm2d(width), nn.ReLU())
