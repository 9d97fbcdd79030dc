"""The Vision Transformer of Dosovitskiy and others (2021)."""

from dataclasses import dataclass
from typing import Literal

from torch import Tensor, nn
from torch.nn import functional as F

from claimbench_reference.nn.encoder import Encoder, EncoderConfig
from claimbench_reference.nn.kernels import Linear
from claimbench_reference.nn.patches import patchify
from claimbench_reference.nn.positions import PositionKind, Positions, RelativeBias
from claimbench_reference.vit.grids import standardise

TINY = EncoderConfig(width=192, depth=12, heads=3, hidden=768)


@dataclass(frozen=True)
class ViTConfig:
    """The shape of a `ViT`. The defaults are ViT-Tiny's, for CIFAR-10.

    Parameters
    ----------
    patch : int, default 8
        The side of a patch in pixels, which must divide ``side``.
    encoder : EncoderConfig, default TINY
    classes : int, default 10
    side, channels : int, default 32 and 3
        Of the square images.
    skip_unread : bool, default True
        Leave out work that cannot reach the class token. Turn off to cost the standard model.
    positions : {"learned", "2d", "sinusoidal", "relative", "none"}, default "learned"
        "relative" is a learned attention score for each offset. `Positions` describes the others.
    """

    patch: int = 8
    encoder: EncoderConfig = TINY
    classes: int = 10
    side: int = 32
    channels: int = 3
    skip_unread: bool = True
    positions: PositionKind | Literal["relative"] = "learned"


class ViT(nn.Module):
    """Classifies images whose values run from 0 to 255.

    Parameters
    ----------
    config : ViTConfig

    Examples
    --------
    >>> import torch
    >>> ViT(ViTConfig(patch=8))(torch.zeros(2, 3, 32, 32)).shape
    torch.Size([2, 10])
    """

    def __init__(self, config: ViTConfig) -> None:
        super().__init__()
        self.config, encoder, side = config, config.encoder, config.side // config.patch
        # The same map as a convolution whose stride is its size.
        self.embedding = Linear(config.channels * config.patch**2, encoder.width)
        absolute = "none" if config.positions == "relative" else config.positions
        self.positions = Positions(absolute, side, encoder.width)
        self.encoder = Encoder(encoder)
        self.head = Linear(encoder.width, config.classes)
        if config.positions == "relative":
            self.relative = RelativeBias(side, encoder.depth * encoder.heads)

    def embed(self, images: Tensor) -> Tensor:  # [B, C, H, W] -> [B, T, D]
        """A token for each patch, without its position."""
        tokens: Tensor = self.embedding(standardise(patchify(images, self.config.patch)))
        return tokens

    def forward(self, images: Tensor) -> Tensor:  # [B, C, H, W] -> [B, classes]
        inputs = self._encoder_inputs(images)
        skip = self.config.skip_unread
        logits: Tensor = self.head(
            self.encoder.summarise(*inputs) if skip else self.encoder(*inputs)[:, 0]
        )
        return logits

    def attention(self, images: Tensor) -> Tensor:  # [B, C, H, W] -> [B, depth, H, 1 + T, 1 + T]
        """Every head's weights. Rows are queries, and the class token comes first."""
        return self.encoder.attention(*self._encoder_inputs(images))

    def _encoder_inputs(self, images: Tensor) -> tuple[Tensor] | tuple[Tensor, Tensor]:
        tokens = self.positions(self.embed(images))  # [B, 1 + T, D]
        if self.config.positions != "relative":
            return (tokens,)
        biases = F.pad(self.relative(), (1, 0, 1, 0))  # the class token has no place on the grid
        return tokens, biases.unflatten(0, (self.config.encoder.depth, 1, -1))
