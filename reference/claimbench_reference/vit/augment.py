"""Augmentation a batch at a time, on the batch's device. Pixels run from 0 to 255."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

MID_GREY = 128
LUMA = (0.299, 0.587, 0.114)


def crop_and_flip(images: Tensor, shift: int = 4) -> Tensor:
    """Move each image, padding with black, and mirror half of them.

    Parameters
    ----------
    images : Tensor, [B, C, H, W]
    shift : int, default 4
        The furthest move along each axis, in pixels.
    """
    batch, device = len(images), images.device
    top, left = torch.randint(2 * shift + 1, (2, batch), device=device)
    mirrored = torch.rand(batch, device=device) < 0.5
    padded = F.pad(images, (shift,) * 4)
    both = torch.cat([padded, padded.flip(-1)]).contiguous()
    image_stride, channel_stride, row_stride, _ = both.stride()
    # A crop lies within one run of memory, and runs copy far faster than indexed pixels.
    source = torch.arange(batch, device=device) + batch * mirrored.long()
    left = torch.where(mirrored, 2 * shift - left, left)
    starts = source * image_stride + top * row_stride + left
    length = image_stride - 2 * shift * (row_stride + 1)
    runs = both.view(-1).unfold(0, length, 1).index_select(0, starts)
    return runs.as_strided(images.shape, (length, channel_stride, row_stride, 1)).contiguous()


def cutout(images: Tensor, size: int = 16) -> Tensor:
    """Grey out one square of each image. It may lie partly outside.

    Parameters
    ----------
    images : Tensor, [B, C, H, W]
    size : int, default 16
        The side of the square, in pixels.
    """
    return images.masked_fill(random_squares(images, size), MID_GREY)


def colour_jitter(images: Tensor, strength: float = 0.4) -> Tensor:
    """Scale each image's saturation, contrast and brightness.

    Parameters
    ----------
    images : Tensor, [B, 3, H, W]
    strength : float, default 0.4
        Each factor lies within this distance of 1.
    """
    saturation, contrast, brightness = 1 + strength * _spread(images, 3)[..., None, None, None]
    pixels = images.float()
    red, green, blue = pixels.split(1, dim=1)
    grey = LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue
    pixels = grey.lerp(pixels, saturation)
    pixels = grey.mean(dim=(2, 3), keepdim=True).lerp(pixels, contrast)
    return torch.clamp(brightness * pixels, 0, 255)


def turn_and_zoom(images: Tensor, degrees: float = 15, zoom: float = 0.15) -> Tensor:
    """Rotate and scale each image, filling the corners by reflection.

    Parameters
    ----------
    images : Tensor, [B, C, H, H]
    degrees : float, default 15
        The largest turn, either way.
    zoom : float, default 0.15
        The scale lies within this distance of 1.
    """
    turn, stretch = _spread(images, 2)
    angle, scale = math.radians(degrees) * turn, 1 + zoom * stretch
    cos, sin, zero = angle.cos() / scale, angle.sin() / scale, torch.zeros_like(angle)
    maps = torch.stack([cos, -sin, zero, sin, cos, zero], dim=1).view(-1, 2, 3)
    grid = F.affine_grid(maps, list(images.shape), align_corners=False)
    return F.grid_sample(images.float(), grid, padding_mode="reflection", align_corners=False)


def random_squares(images: Tensor, size: int | Tensor) -> Tensor:
    """[B, 1, H, W]: true in a square about a random pixel. ``size`` may be a tensor, [B, 1]."""

    def span(length: int) -> Tensor:
        start = torch.randint(length, (len(images), 1), device=images.device) - size // 2
        places = torch.arange(length, device=images.device)
        return (places >= start) & (places < start + size)

    return span(images.shape[2])[:, None, :, None] & span(images.shape[3])[:, None, None, :]


def _spread(images: Tensor, count: int) -> Tensor:
    """[count, B], uniform between -1 and 1."""
    return 2 * torch.rand(count, len(images), device=images.device) - 1
