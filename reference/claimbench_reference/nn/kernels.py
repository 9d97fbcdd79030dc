"""Matrix products, routed to the kernel that is fast on the hardware at hand."""

import math
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LEAST_ROWS_FOR_CONVOLUTION = 512
LEAST_IMAGES_ON_ONE_THREAD = 16
"""With one thread, torch gives a 1x1 convolution to oneDNN only for a batch this large."""


@cache
def has_native_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 in hardware, and oneDNN may use that.

    Only a private call says the latter, which ``ONEDNN_MAX_CPU_ISA`` can deny. It is not enough
    alone, as it is also true where oneDNN would only emulate the instructions.
    """
    features = torch.cpu.get_capabilities()
    in_hardware = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return in_hardware and bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


class Linear(nn.Linear):
    """`nn.Linear`, with the same parameters and results."""

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`, with the same parameters and results."""
    return _in_autocast_precision(_linear, x, weight, bias)


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    """Scaled dot-product attention.

    Parameters
    ----------
    query, key, value : Tensor, [B, H, T, E]
    bias : Tensor, [B or 1, H, T, T], optional
        Is added to the scores.
    """
    if query.is_cpu and torch.is_autocast_enabled("cpu") and has_native_bfloat16():
        # In bfloat16, the fused kernel's backward pass takes longer than all the linear layers'.
        return attention_weights(query, key.contiguous(), bias) @ value
    return _in_autocast_precision(F.scaled_dot_product_attention, query, key, value, bias)


def attention_weights(query: Tensor, key: Tensor, bias: Tensor | None = None) -> Tensor:
    """[B, H, T, T]: the weights that `attend` gives to the values. Rows are queries."""
    scores = query @ key.mT / math.sqrt(query.shape[-1])
    return (scores if bias is None else scores + bias).softmax(dim=-1)


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    rows = x.numel() // x.shape[-1]
    if not x.is_cpu or rows < LEAST_ROWS_FOR_CONVOLUTION or torch.is_autocast_enabled("cpu"):
        return F.linear(x, weight, bias)
    # A 1x1 convolution is the same product. It runs in oneDNN, which uses AVX-512 on AMD
    # processors too, where F.linear's MKL runs at half the speed.
    count = math.gcd(rows, LEAST_IMAGES_ON_ONE_THREAD) if torch.get_num_threads() == 1 else 1
    images = x.reshape(count, rows // count, 1, -1).permute(0, 3, 1, 2)
    product = F.conv2d(images, weight[:, :, None, None], bias)
    return product.permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)


def _in_autocast_precision(product: Callable[..., Tensor], *operands: Tensor | None) -> Tensor:
    """Without native bfloat16, round to it but multiply in float32: torch's fallback crawls."""
    if not torch.is_autocast_enabled("cpu") or has_native_bfloat16():
        return product(*operands)
    narrow = torch.get_autocast_dtype("cpu")
    with torch.autocast("cpu", enabled=False):
        rounded = (None if tensor is None else tensor.to(narrow).float() for tensor in operands)
        return product(*rounded).to(narrow)
