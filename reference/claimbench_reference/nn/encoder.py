"""A pre-norm Transformer encoder, equal to `nn.TransformerEncoder` with GELU and no dropout.

A classifier reads only the class token, so in the last block no other token needs a query or a
feed-forward pass. Nor are keys and values needed there. With one query ``q`` a head,

    scores = (x Wk^T) q = x (Wk^T q)        output = a (x Wv^T) = (a x) Wv^T

so both matrices can be applied to one vector a head, in place of every token. `Encoder.summarise`
does this, which makes the last block nearly free.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimbench_reference.nn.kernels import Linear, attend, attention_weights, linear


@dataclass(frozen=True)
class EncoderConfig:
    """The shape of an `Encoder`.

    Parameters
    ----------
    width : int
        The length of a token's vector, D. ``heads`` must divide it.
    depth : int
        The number of blocks.
    heads : int
        The number of attention heads, H.
    hidden : int
        The width inside the feed-forward layer.
    """

    width: int
    depth: int
    heads: int
    hidden: int


class Block(nn.Module):
    """Self-attention and then a feed-forward layer, each added to its input.

    Parameters
    ----------
    config : EncoderConfig
        Its depth is not used.
    """

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.attention_norm = nn.LayerNorm(config.width)
        self.qkv = Linear(config.width, 3 * config.width)
        self.mix = Linear(config.width, config.width)
        self.feed_norm = nn.LayerNorm(config.width)
        self.expand = Linear(config.width, config.hidden)
        self.contract = Linear(config.hidden, config.width)

    def forward(self, x: Tensor, bias: Tensor | None = None) -> Tensor:  # [B, T, D] -> [B, T, D]
        """``bias``, [B or 1, H, T, T], is added to the attention scores."""
        query, key, value = self._project(x)
        return self._finish(x, attend(query, key, value, bias).transpose(1, 2).flatten(2))

    def attention(self, x: Tensor, bias: Tensor | None = None) -> Tensor:  # -> [B, H, T, T]
        """The weights that `forward` applies. Rows are queries."""
        query, key, _ = self._project(x)
        return attention_weights(query, key, bias)

    def first_token(self, x: Tensor) -> Tensor:  # [B, T, D] -> [B, D]
        """``self(x)[:, 0]``, by the shortcut that this module's docstring derives."""
        normed = self.attention_norm(x)
        to_query, to_key, to_value = self.qkv.weight.chunk(3)
        query_bias, _, value_bias = self.qkv.bias.chunk(3)  # softmax cancels the key's bias
        by_head = (self.heads, -1)
        query = linear(normed[:, 0], to_query, query_bias).unflatten(-1, by_head)  # [B, H, D / H]
        with torch.autocast(x.device.type, enabled=False):  # too small to gain from it
            query = query.to(normed.dtype) * query.shape[-1] ** -0.5
            probe = torch.einsum("bhe,hed->bhd", query, to_key.unflatten(0, by_head))
            pooled = (probe @ normed.mT).softmax(dim=-1) @ normed  # [B, H, D]
            value = torch.einsum("bhd,hed->bhe", pooled, to_value.unflatten(0, by_head))
        return self._finish(x[:, 0], value.flatten(1) + value_bias)

    def _project(self, x: Tensor) -> list[Tensor]:  # [B, T, D] -> 3 of [B, H, T, D / H]
        qkv = self.qkv(self.attention_norm(x)).unflatten(-1, (3, self.heads, -1))
        return [part.transpose(1, 2) for part in qkv.unbind(2)]

    def _finish(self, x: Tensor, attended: Tensor) -> Tensor:
        x = x + self.mix(attended)
        return torch.add(x, self.contract(F.gelu(self.expand(self.feed_norm(x)))))


class Encoder(nn.Module):
    """A stack of blocks and a final norm, for tokens of shape [B, T, D].

    Each method takes optional ``biases``, [depth, 1, H, T, T], to add to the attention scores.

    Parameters
    ----------
    config : EncoderConfig

    Examples
    --------
    >>> encoder = Encoder(EncoderConfig(width=8, depth=2, heads=2, hidden=16))
    >>> tokens = torch.randn(3, 5, 8)
    >>> torch.allclose(encoder.summarise(tokens), encoder(tokens)[:, 0], atol=1e-5)
    True
    """

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.config = config
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.depth))
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x: Tensor, biases: Tensor | None = None) -> Tensor:  # -> [B, T, D]
        for block, bias in self._layers(biases):
            x = block(x, bias)
        encoded: Tensor = self.norm(x)
        return encoded

    def summarise(self, x: Tensor, biases: Tensor | None = None) -> Tensor:  # -> [B, D]
        """``self(x)[:, 0]``, without the work that only the other tokens need.

        The first token's row of ``biases`` must be zero.
        """
        *early, (last, _) = self._layers(biases)
        for block, bias in early:
            x = block(x, bias)
        summary: Tensor = self.norm(last.first_token(x))
        return summary

    def attention(self, x: Tensor, biases: Tensor | None = None) -> Tensor:  # [B, depth, H, T, T]
        """Every head's weights. Rows are queries."""
        maps = []
        for block, bias in self._layers(biases):
            maps.append(block.attention(x, bias))
            x = block(x, bias)
        return torch.stack(maps, dim=1)

    def _layers(self, biases: Tensor | None) -> list[tuple[Block, Tensor | None]]:
        by_layer = [None] * len(self.blocks) if biases is None else biases.unbind()
        return list(zip(cast(Iterable[Block], self.blocks), by_layer, strict=True))
