"""An `Encoder` rebuilt on `nn.TransformerEncoder`: the oracle for its results and its speed."""

import copy
from typing import TypeVar

from torch import Tensor, nn

from claimbench_reference.nn.encoder import Encoder

Model = TypeVar("Model", bound=nn.Module)

STOCK_NAMES = {
    "blocks.": "layers.",
    "attention_norm.": "norm1.",
    "qkv.": "self_attn.in_proj_",
    "mix.": "self_attn.out_proj.",
    "feed_norm.": "norm2.",
    "expand.": "linear1.",
    "contract.": "linear2.",
}


class StockEncoder(nn.TransformerEncoder):
    """torch's own encoder, which can take the place of ours in a model.

    Parameters
    ----------
    encoder : Encoder
        Gives the shape, the device and the first weights.
    """

    def __init__(self, encoder: Encoder) -> None:
        config = encoder.config
        layer = nn.TransformerEncoderLayer(
            config.width,
            config.heads,
            config.hidden,
            dropout=0.0,
            activation="gelu",
            batch_first=True,
            norm_first=True,
        )
        super().__init__(
            layer, config.depth, nn.LayerNorm(config.width), enable_nested_tensor=False
        )
        weights = encoder.state_dict()
        for ours, theirs in STOCK_NAMES.items():
            weights = {name.replace(ours, theirs): value for name, value in weights.items()}
        self.to(encoder.norm.weight.device).load_state_dict(weights)

    def summarise(self, x: Tensor) -> Tensor:
        """[B, T, D] -> [B, D]: the first token, after all have been encoded."""
        return self.forward(x)[:, 0]


def with_stock_encoder(model: Model) -> Model:
    """A copy of a model, with equal weights, in which each `Encoder` is a `StockEncoder`.

    Parameters
    ----------
    model : nn.Module
        Left unchanged. Its encoders must not be given attention biases.

    Examples
    --------
    >>> from claimbench_reference.nn.encoder import EncoderConfig
    >>> model = nn.Sequential(Encoder(EncoderConfig(width=8, depth=1, heads=2, hidden=16)))
    >>> isinstance(with_stock_encoder(model)[0], nn.TransformerEncoder)
    True
    """
    stock = copy.deepcopy(model)
    for name, module in model.named_modules():
        if isinstance(module, Encoder):
            stock.set_submodule(name, StockEncoder(module))
    return stock
