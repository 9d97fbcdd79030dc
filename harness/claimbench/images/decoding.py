"""From the bytes of an image file to the pixels that a viewer would show."""

import io
import re
import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

from claimbench.errors import DataError

MOST_PIXELS = 80_000_000
# Pillow may lack a decoder for the last three. An error then is better than a skipped photograph.
IMAGE_SUFFIXES = {
    *(".bmp", ".gif", ".jfif", ".jpe", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".pnm", ".ppm"),
    *(".tif", ".tiff", ".webp", ".avif", ".heic", ".heif"),
}
FLOAT_OVERSHOOT = 0.1  # filters ring a little past black and white
FEW_SHADES, MOST_OF_A_PICTURE = 64, 0.99
SIGNATURES = re.compile(
    rb"\xff\xd8\xff | \x89PNG | GIF8[79]a | RIFF....WEBP | II[*+]\0 | MM\0[*+] | BM....\0\0\0\0"
    rb"| P[1-6]\s+(\#|\d+\s+\d) | ....ftyp(avif|heic|heix|mif1)",
    re.VERBOSE | re.DOTALL,
)

DeepPixels = NDArray[np.integer | np.floating]


def is_image(name: PurePath) -> bool:
    """Whether a file's ``name`` has the suffix of an image, in any case."""
    return name.suffix.lower() in IMAGE_SUFFIXES


def starts_like_image(start: bytes) -> bool:
    """Whether the ``start`` of a file, 16 bytes or more, is that of an image."""
    return SIGNATURES.match(start) is not None


def decode(
    name: PurePath, content: bytes, mode: str, resize: Callable[[Image.Image], Image.Image]
) -> NDArray[np.uint8]:
    """An image as it is displayed, as a read-only array.

    Parameters
    ----------
    name, content
        As for `open_image`.
    mode
        "L" for grey, or "RGB".
    resize
        Applied to the image before it becomes an array.
    """
    pixels = np.asarray(resize(open_image(name, content).convert(mode)))
    pixels.flags.writeable = False
    return pixels


def open_image(name: PurePath, content: bytes, enough: int | None = None) -> Image.Image:
    """An image as it is displayed: upright, opaque, and 8-bit grey or RGB.

    Parameters
    ----------
    name
        What an error calls the file.
    content
        The file's bytes.
    enough
        A JPEG may be decoded at a smaller size, of at least this many pixels each way, which is
        several times quicker.

    Raises
    ------
    DataError
        If the image is damaged or too large.

    Examples
    --------
    >>> content = io.BytesIO()
    >>> Image.new("CMYK", (4, 3)).save(content, "TIFF")
    >>> image = open_image(PurePath("blank.tif"), content.getvalue())
    >>> image.mode, image.getpixel((0, 0))
    ('RGB', (255, 255, 255))
    """
    too_large = f"{name} is over the limit of {MOST_PIXELS:,} pixels. Scale it down."
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd metadata, and of Pillow's own limit
            file = Image.open(io.BytesIO(content), formats=_formats())
            image: Image.Image = file
            has_deep_colour = _has_deep_colour(file)  # which decoding forgets
            if image.width * image.height > MOST_PIXELS:
                raise DataError(too_large)
            if enough:
                image.draft(None, (enough, enough))
            ImageOps.exif_transpose(image, in_place=True)  # this also decodes it
            if image.mode.startswith(("I", "F")):
                return Image.fromarray(_in_eight_bits(name, np.asarray(image)))
            if has_deep_colour:
                image = _decode_colour_in_full(content, image)
            if image.has_transparency_data:
                return _opaque(image.convert("RGBA"))
            return image if image.mode in ("L", "RGB") else image.convert("RGB")
    except Image.DecompressionBombError as error:
        raise DataError(too_large) from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise DataError(f"{name} is not a readable image. Repair, convert or remove it.") from error


@cache
def _formats() -> list[str]:
    """A misnamed PNG is read, but no file reaches Pillow's rarer decoders, such as Ghostscript."""
    known = Image.registered_extensions()
    return sorted({known[suffix] for suffix in IMAGE_SUFFIXES & known.keys()})


def _decode_colour_in_full(content: bytes, image: Image.Image) -> Image.Image:
    """Pillow keeps the high byte of 16-bit colour. Told the wrong byte order, it keeps the low."""
    low = Image.open(io.BytesIO(content), formats=_formats())
    for index, tile in enumerate(low.tile):
        layout, *others = [tile.args] if isinstance(tile.args, str) else tile.args or ()
        channels, order = layout.split(";16")
        is_big_endian = order == "B" or (order == "N" and sys.byteorder == "big")
        swapped = f"{channels};16{'L' if is_big_endian else 'B'}"
        low.tile[index] = tile._replace(args=(swapped, *others))
    ImageOps.exif_transpose(low, in_place=True)
    pixels = np.array(image)
    values = 256 * pixels[..., :3].astype(np.uint16) + np.asarray(low)[..., :3]
    pixels[..., :3] = _keeping_detail(values, pixels[..., :3])
    return Image.fromarray(pixels)


def _has_deep_colour(image: ImageFile.ImageFile) -> bool:
    return any(re.search(r"RGBA?;16[BLN]", str(tile.args)) for tile in image.tile)


def _in_eight_bits(name: PurePath, values: DeepPixels) -> NDArray[np.uint8]:
    """Pillow would clip deep values, not scale them. The file does not say which one is white."""
    low, high = float(values.min()), float(values.max())
    is_float = values.dtype.kind == "f"
    margin = FLOAT_OVERSHOOT if is_float else 0
    for white in (1, 255, 65535) if is_float else (255, 65535):
        if -margin * max(high, 1) <= low and high <= (1 + margin) * white:
            scaled = values // 256 if white == 65535 else np.rint(values * (255 / white))
            return _keeping_detail(values, scaled.clip(0, 255).astype(np.uint8))
    raise DataError(
        f"{name} has values from {low:g} to {high:g}. Scale them to 0-1, 0-255 or 0-65535."
    )


def _keeping_detail(values: DeepPixels, scaled: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The ``scaled`` values, unless they crowd most of the picture into a few shades.

    Then the distinct values are spread evenly from black to white. That is a linear stretch for a
    narrow range, but unlike one it is not undone by a hot pixel or by padding.
    """
    counts = np.sort(np.bincount(scaled.ravel()))
    if counts[-FEW_SHADES:].sum() < MOST_OF_A_PICTURE * scaled.size:
        return scaled
    distinct = np.unique(values)
    if len(distinct) == np.count_nonzero(counts):  # scaling has merged no two values
        return scaled
    ranks = np.searchsorted(distinct, values)
    return np.asarray(np.rint(ranks * (255 / (len(distinct) - 1))), np.uint8)


def _opaque(image: Image.Image) -> Image.Image:
    """On white, as on a page; but on black if the drawing is itself all white."""
    shown = Image.new("RGB", image.size, "white")
    shown.paste(image, mask=image)
    return shown if ImageOps.invert(shown).getbbox() else image.getchannel("A").convert("RGB")
