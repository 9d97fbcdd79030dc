"""Where a network looks: the reach of attention, and of stacked convolutions."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimbench_reference.nn.positions import grid_places


def between_patches(attention: Tensor) -> Tensor:
    """[..., 1 + T, 1 + T] -> [..., T, T]: without the class token, and rows summing to 1 again."""
    return F.normalize(attention[..., 1:, 1:], p=1, dim=-1)


def attention_distance(weights: Tensor, patch: int) -> Tensor:
    """[..., T, T] -> [...]: the mean distance in pixels from a patch to those it attends to.

    Parameters
    ----------
    weights : Tensor, [..., T, T]
        Attention over a square grid of patches. Rows are queries.
    patch : int
        The side of a patch in pixels.

    Examples
    --------
    >>> attention_distance(torch.eye(4).flip(0), patch=10)  # across a 2 x 2 grid
    tensor(14.1421)
    """
    places = patch * grid_places(round(weights.shape[-1] ** 0.5)).to(weights)
    distances = (places[:, None] - places).square().sum(dim=-1).sqrt()
    return (weights * distances).sum(dim=-1).mean(dim=-1)


def edge_strength(images: Tensor, patch: int) -> Tensor:
    """[B, C, H, W] -> [B, T]: the mean size of the grey level's gradient in each patch."""
    down, across = torch.gradient(images.float().mean(dim=1, keepdim=True), dim=(2, 3))
    return F.avg_pool2d(down.hypot(across), patch).flatten(1)


def receptive_field(network: nn.Module, channels: int, side: int) -> int:
    """The width in pixels of the input that moves the central output, read off its gradient.

    Parameters
    ----------
    network : nn.Module
        Maps an image to a feature map. Use average pooling in it: a maximum passes gradient to one
        input only.
    channels, side : int
        Of the square image to measure on, which must be wider than the field.

    Examples
    --------
    >>> receptive_field(nn.Conv2d(1, 1, 3, padding=1), channels=1, side=8)
    3
    """
    image = torch.randn(1, channels, side, side, requires_grad=True)
    features = network(image)
    centre = features[..., features.shape[-2] // 2, features.shape[-1] // 2]
    (gradient,) = torch.autograd.grad(centre.sum(), image)
    columns = gradient.ne(0).any(dim=(0, 1, 2)).nonzero()
    if columns.min() == 0 or columns.max() == side - 1:
        raise ValueError(f"The field reaches the edge of {side} pixels. Measure on a larger side.")
    return int(columns.max() - columns.min()) + 1
