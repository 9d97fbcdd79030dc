"""ConvNeXt, of Liu and others (2022), without stochastic depth."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from claimbench_reference.nn.kernels import Linear
from claimbench_reference.vit.grids import Stem, Tiles

KERNEL = 7
FIRST_GAIN = 1e-6
"""So that each block starts as the identity."""


@dataclass(frozen=True)
class ConvNeXtConfig:
    """The shape of a `ConvNeXt`. The defaults are ConvNeXt-T's.

    Parameters
    ----------
    patch : int, default 4
        The side in pixels of the first stage's tokens.
    width : int, default 96
        Of the first stage. Each later one halves the grid and doubles the width.
    depths : tuple of int, default (3, 3, 9, 3)
        The blocks in each stage.
    classes : int, default 1000
    channels : int, default 3
        Of the images.
    """

    patch: int = 4
    width: int = 96
    depths: tuple[int, ...] = (3, 3, 9, 3)
    classes: int = 1000
    channels: int = 3


class ConvBlock(nn.Module):
    """A depthwise convolution and a feed-forward layer, added to a grid of tokens of ``width``."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(width, width, KERNEL, padding=KERNEL // 2, groups=width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), Linear(width, 4 * width), nn.GELU(), Linear(4 * width, width)
        )
        self.gain = nn.Parameter(torch.full((width,), FIRST_GAIN))

    def forward(self, x: Tensor) -> Tensor:  # [B, R, C, D] -> [B, R, C, D]
        mixed = self.depthwise(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return torch.add(x, self.gain * self.feed(mixed))


class ConvNeXt(nn.Module):
    """Classifies images whose values run from 0 to 255.

    Parameters
    ----------
    config : ConvNeXtConfig

    Examples
    --------
    >>> config = ConvNeXtConfig(width=12, depths=(1, 1), classes=10)
    >>> ConvNeXt(config)(torch.zeros(2, 3, 32, 32)).shape
    torch.Size([2, 10])
    """

    def __init__(self, config: ConvNeXtConfig) -> None:
        super().__init__()
        layers: list[nn.Module] = [Stem(config.patch, config.channels, config.width)]
        for stage, depth in enumerate(config.depths):
            width = config.width * 2**stage
            if stage:
                layers += [nn.LayerNorm(width // 2), Tiles(2), Linear(2 * width, width)]
            layers += [ConvBlock(width) for _ in range(depth)]
        self.features = nn.Sequential(*layers)
        self.head = nn.Sequential(nn.LayerNorm(width), Linear(width, config.classes))

    def forward(self, images: Tensor) -> Tensor:  # [B, C, H, W] -> [B, classes]
        logits: Tensor = self.head(self.features(images).mean(dim=(1, 2)))
        return logits
