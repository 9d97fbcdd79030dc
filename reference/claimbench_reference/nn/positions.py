"""Position encodings for a square grid of tokens."""

from typing import Literal

import torch
from torch import Tensor, nn

PositionKind = Literal["2d", "sinusoidal", "learned", "none"]


def sinusoidal(length: int, width: int) -> Tensor:
    """[length, width]: sines in even columns and cosines in odd, at falling frequencies."""
    frequencies = 10_000 ** -(torch.arange(0, width, 2, dtype=torch.float64) / width)
    angles = torch.arange(length)[:, None] * frequencies
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).float()


def sinusoidal_2d(side: int, width: int) -> Tensor:
    """[side * side, width]: half of the columns encode the row, and half the column."""
    axis = sinusoidal(side, width // 2)
    return torch.cat([axis.repeat_interleave(side, dim=0), axis.repeat(side, 1)], dim=1)


class Positions(nn.Module):
    """Adds positions to a grid of tokens, and puts a class token before them.

    Parameters
    ----------
    kind : {"2d", "sinusoidal", "learned", "none"}
        "2d" encodes row and column in sinusoids, and "sinusoidal" the place in reading order.
    side : int
        The grid has ``side * side`` tokens.
    width : int
        The length of a token's vector.
    """

    table: Tensor

    def __init__(self, kind: PositionKind, side: int, width: int) -> None:
        super().__init__()
        self.class_token = nn.Parameter(0.02 * torch.randn(1, 1, width))
        if kind == "learned":
            self.table = nn.Parameter(0.02 * torch.randn(side * side, width))
        else:
            tables = {
                "2d": sinusoidal_2d(side, width),
                "sinusoidal": sinusoidal(side * side, width),
                "none": torch.zeros(side * side, width),
            }
            self.register_buffer("table", tables[kind], persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:  # [B, T, D] -> [B, 1 + T, D]
        return torch.cat([self.class_token.expand(len(tokens), -1, -1), tokens + self.table], dim=1)


class RelativeBias(nn.Module):
    """A learned attention score for each head and each offset between two tokens of a grid.

    Parameters
    ----------
    side : int
        The grid has ``side * side`` tokens.
    heads : int
    """

    offsets: Tensor

    def __init__(self, side: int, heads: int) -> None:
        super().__init__()
        span = 2 * side - 1
        self.scores = nn.Parameter(0.02 * torch.randn(heads, span * span))
        steps = grid_places(side)[:, None] - grid_places(side) + side - 1  # [T, T, 2], from 0
        self.register_buffer("offsets", steps[..., 0] * span + steps[..., 1], persistent=False)

    def forward(self) -> Tensor:  # [H, T, T]
        return self.scores[:, self.offsets]


def grid_places(side: int) -> Tensor:
    """[side * side, 2]: the row and column of each token, in reading order."""
    return torch.cartesian_prod(torch.arange(side), torch.arange(side))
