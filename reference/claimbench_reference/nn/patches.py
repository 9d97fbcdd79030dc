"""Images to token sequences, and back."""

from torch import Tensor


def patchify(images: Tensor, patch: int) -> Tensor:
    """Cut images into flat patches, in reading order: [B, patches, C * patch * patch].

    Parameters
    ----------
    images : Tensor, [B, C, H, W]
    patch : int
        The side of a patch in pixels, which must divide H and W.

    Examples
    --------
    >>> import torch
    >>> patchify(torch.arange(8).view(1, 1, 2, 4), patch=2).tolist()
    [[[0, 1, 4, 5], [2, 3, 6, 7]]]
    """
    batch, channels, height, width = images.shape
    if height % patch or width % patch:
        raise ValueError(f"Patches of {patch} do not tile an image of {height} x {width}.")
    tiles = images.reshape(batch, channels, height // patch, patch, width // patch, patch)
    return tiles.permute(0, 2, 4, 1, 3, 5).reshape(batch, -1, channels * patch * patch)


def unpatchify(patches: Tensor, patch: int, height: int, width: int) -> Tensor:
    """The inverse of `patchify`.

    Parameters
    ----------
    patches : Tensor, [B, patches, C * patch * patch]
    patch, height, width : int
        The side of a patch and the size of the images, in pixels.
    """
    tiles = patches.reshape(len(patches), height // patch, width // patch, -1, patch, patch)
    return tiles.permute(0, 3, 1, 4, 2, 5).reshape(len(patches), -1, height, width)
