"""A small Transformer over a spectrum, joined with a bag of words."""

from dataclasses import dataclass
from typing import Literal, get_args

import torch
from torch import Tensor, nn

from claimbench_reference.nn.encoder import Encoder, EncoderConfig
from claimbench_reference.nn.kernels import Linear
from claimbench_reference.nn.patches import patchify
from claimbench_reference.nn.positions import PositionKind, Positions

Join = Literal["concat", "gate", "gate-no-bias", "words", "spectrum", "pair"]
"""How the two inputs meet: side by side; multiplied, with or without a bias in the word layer; one
of them alone; or, for contrastive training, not at all."""

SMALL = EncoderConfig(width=64, depth=2, heads=4, hidden=256)


@dataclass(frozen=True)
class FormulaConfig:
    """The shape of a `FormulaTransformer`. The defaults are the article's.

    Parameters
    ----------
    vocabulary : int
        The width of a bag, V.
    outputs : int, default 10
    join : Join, default "concat"
        How the spectrum and the bag meet.
    side : int, default 128
        Of a spectrum, S.
    patch : int, default 16
        The side of the square that becomes one token.
    positions : PositionKind, default "2d"
    encoder : EncoderConfig, default SMALL
    """

    vocabulary: int
    outputs: int = 10
    join: Join = "concat"
    side: int = 128
    patch: int = 16
    positions: PositionKind = "2d"
    encoder: EncoderConfig = SMALL


class SpectrumEncoder(nn.Module):
    """Cuts a spectrum into patches, and returns the encoder's class token."""

    def __init__(self, config: FormulaConfig) -> None:
        super().__init__()
        self.patch, width = config.patch, config.encoder.width
        self.embedding = Linear(config.patch**2, width)
        self.positions = Positions(config.positions, config.side // config.patch, width)
        self.encoder = Encoder(config.encoder)

    def forward(self, spectra: Tensor) -> Tensor:  # [B, S, S] -> [B, D]
        tokens = self.embedding(patchify(spectra[:, None], self.patch))  # [B, T, D]
        return self.encoder.summarise(self.positions(tokens))


class FormulaTransformer(nn.Module):
    """Maps spectra [B, S, S] and bags [B, V] to [B, outputs]; as a ``pair``, to [B, 2, outputs].

    Parameters
    ----------
    config : FormulaConfig

    Examples
    --------
    >>> model = FormulaTransformer(FormulaConfig(vocabulary=30))
    >>> model(torch.zeros(2, 128, 128), torch.zeros(2, 30)).shape
    torch.Size([2, 10])
    """

    def __init__(self, config: FormulaConfig) -> None:
        super().__init__()
        if config.join not in get_args(Join):
            raise ValueError(f"join is one of {get_args(Join)}, not {config.join!r}.")
        self.join, width = config.join, config.encoder.width
        if self.join != "words":
            self.spectrum = SpectrumEncoder(config)
        if self.join != "spectrum":
            self.words = Linear(config.vocabulary, width, bias=self.join != "gate-no-bias")
        self.head = Linear(2 * width if self.join == "concat" else width, config.outputs)

    def forward(self, spectra: Tensor, bags: Tensor) -> Tensor:
        match self.join:
            case "concat":
                joined = torch.cat([self.spectrum(spectra), self.words(bags)], dim=1)
            case "gate" | "gate-no-bias":
                joined = self.spectrum(spectra) * self.words(bags)
            case "words":
                joined = self.words(bags)
            case "spectrum":
                joined = self.spectrum(spectra)
            case "pair":
                joined = torch.stack([self.spectrum(spectra), self.words(bags)], dim=1)
        outputs: Tensor = self.head(joined)
        return outputs
