"""The Swin Transformer of Liu and others (2021), without stochastic depth.

Tokens attend only within square windows, and every second block moves the windows by half their
size. All else in a Transformer block treats tokens one by one, so a Swin block is the ordinary
`Block` run on a batch of windows.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from claimbench_reference.nn.encoder import Block, EncoderConfig
from claimbench_reference.nn.kernels import Linear
from claimbench_reference.nn.positions import RelativeBias, grid_places
from claimbench_reference.vit.grids import Stem, Tiles


@dataclass(frozen=True)
class SwinConfig:
    """The shape of a `Swin`. The defaults are Swin-T's.

    Parameters
    ----------
    patch : int, default 4
        The side in pixels of the first stage's tokens.
    width : int, default 96
        Of the first stage. Each later one halves the grid, and doubles width and heads.
    depths : tuple of int, default (2, 2, 6, 2)
        The blocks in each stage.
    heads : int, default 3
        Of the first stage.
    window : int, default 7
        The side of a window in tokens. Windows must tile each stage's grid.
    expansion : int, default 4
        How many times wider the feed-forward layer is.
    classes : int, default 1000
    side, channels : int, default 224 and 3
        Of the square images.
    """

    patch: int = 4
    width: int = 96
    depths: tuple[int, ...] = (2, 2, 6, 2)
    heads: int = 3
    window: int = 7
    expansion: int = 4
    classes: int = 1000
    side: int = 224
    channels: int = 3


class WindowBlock(nn.Module):
    """A Transformer block whose tokens attend within windows.

    Parameters
    ----------
    config : EncoderConfig
    side, window, shift : int
        In tokens: the side of the grid, the side of a window, and how far the windows are moved.
    """

    order: Tensor
    restore: Tensor
    barrier: Tensor

    def __init__(self, config: EncoderConfig, side: int, window: int, shift: int) -> None:
        super().__init__()
        if side % window:
            raise ValueError(f"Windows of {window} do not tile a grid of {side} x {side} tokens.")
        self.block, self.relative = Block(config), RelativeBias(window, config.heads)
        # Moved windows wrap round the grid. One that does holds tokens from opposite edges, which
        # must not see each other.
        unwrapped = grid_places(side // window)[:, None] * window + grid_places(window) + shift
        places, wrapped = unwrapped % side, unwrapped >= side  # [windows, T, 2]
        apart = (wrapped[:, :, None] != wrapped[:, None]).any(dim=-1)
        order = (places[..., 0] * side + places[..., 1]).flatten()
        self.register_buffer("order", order, persistent=False)
        self.register_buffer("restore", order.argsort(), persistent=False)
        self.register_buffer("barrier", torch.where(apart, -torch.inf, 0.0), persistent=False)

    def forward(self, x: Tensor) -> Tensor:  # [B, R, C, D] -> [B, R, C, D]
        bias = (self.relative() + self.barrier[:, None]).repeat(len(x), 1, 1, 1)
        windows = x.flatten(1, 2).index_select(1, self.order).view(len(bias), -1, x.shape[-1])
        tokens: Tensor = self.block(windows, bias).reshape(len(x), -1, x.shape[-1])
        return tokens.index_select(1, self.restore).view(x.shape)


class Swin(nn.Module):
    """Classifies images whose values run from 0 to 255.

    Parameters
    ----------
    config : SwinConfig

    Examples
    --------
    >>> config = SwinConfig(width=12, depths=(2, 2), window=4, classes=10, side=32)
    >>> Swin(config)(torch.zeros(2, 3, 32, 32)).shape
    torch.Size([2, 10])
    """

    def __init__(self, config: SwinConfig) -> None:
        super().__init__()
        layers: list[nn.Module] = [Stem(config.patch, config.channels, config.width)]
        for stage, depth in enumerate(config.depths):
            width, heads = config.width * 2**stage, config.heads * 2**stage
            side = config.side // config.patch // 2**stage
            if stage:
                layers += [Tiles(2), nn.LayerNorm(2 * width), Linear(2 * width, width, bias=False)]
            window = min(config.window, side)
            shift = window // 2 if window < side else 0
            block = EncoderConfig(width, depth, heads, config.expansion * width)
            for index in range(depth):
                layers.append(WindowBlock(block, side, window, shift if index % 2 else 0))
        self.features = nn.Sequential(*layers, nn.LayerNorm(width))
        self.head = Linear(width, config.classes)

    def forward(self, images: Tensor) -> Tensor:  # [B, C, H, W] -> [B, classes]
        logits: Tensor = self.head(self.features(images).mean(dim=(1, 2)))
        return logits
