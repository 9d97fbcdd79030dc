"""Images in the forms that people have them: files, Pillow images and arrays."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

ImageSource = str | Path | Image.Image | NDArray[Any]


def as_seen(source: ImageSource) -> Image.Image:
    """An image as a viewer shows it: upright, in 8 bits, and on white where it is transparent.

    Parameters
    ----------
    source : path, Pillow image or array
        An array is uint8 or uint16: [height, width], or [height, width, 1, 3 or 4] in RGB(A) order.

    Returns
    -------
    PIL.Image.Image
        In RGBA, and opaque.

    Examples
    --------
    >>> as_seen(np.array([[[255, 0, 0, 255], [0, 0, 0, 0]]], np.uint8)).getpixel((1, 0))
    (255, 255, 255, 255)
    """
    if isinstance(source, str | Path):
        with Image.open(source) as opened:
            try:
                return as_seen(opened)
            except (OSError, ValueError) as error:  # Pillow decodes only now, and names no file
                raise ValueError(f"{source} cannot be read: {error}") from error
    if isinstance(source, Image.Image):
        image = ImageOps.exif_transpose(source)
        if image.mode in ("I", "F") or image.mode.startswith("I;16"):  # Pillow would clip these
            image = _from_array(np.asarray(image))
    else:
        image = _from_array(np.asarray(source))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))


def _from_array(pixels: NDArray[Any]) -> Image.Image:
    if not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4))):
        raise ValueError(
            f"An image is [height, width] or [height, width, 1, 3 or 4], not {pixels.shape}. "
            "Give a list of images, even for one."
        )
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise ValueError(
            f"The range of {pixels.dtype} pixels is not known. Scale them to 0-255, and convert "
            "them to uint8."
        )
    if pixels.itemsize == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
