"""Text centred on a square canvas, as light ink on black.

`draw` asks Pillow for one image. `render` gives the same pixels for a batch much faster: the font
is monospaced and its hinted glyphs start on whole pixels, so each glyph is rasterised once and
then pasted.

>>> render(["3x + 2y = 12"]).shape
(1, 128, 128)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import matplotlib as mpl
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

SIDE = 128
SIZE = 12
MONOSPACE = "DejaVuSansMono"
UNASSIGNED = "\U0010ffff"


@cache
def load_font(name: str = MONOSPACE, size: int = SIZE) -> ImageFont.FreeTypeFont:
    """One of the fonts that come with matplotlib."""
    path = Path(mpl.get_data_path()) / "fonts" / "ttf" / f"{name}.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def draw(
    text: str,
    font: str = MONOSPACE,
    size: int = SIZE,
    side: int = SIDE,
    antialias: bool = True,
) -> NDArray[np.uint8]:
    """Draw one text in any font, centred by its bounding box.

    Parameters
    ----------
    text : str
    font : str, default "DejaVuSansMono"
        The name of a font that comes with matplotlib.
    size : int, default 12
        Of the font, in pixels.
    side : int, default 128
        Of the canvas.
    antialias : bool, default True
    """
    canvas = Image.new("L", (side, side))
    pen = ImageDraw.Draw(canvas)
    pen.fontmode = "L" if antialias else "1"
    box = pen.textbbox((0, 0), text, font=load_font(font, size))
    pen.text(_origin(text, *map(int, box), side=side), text, fill=255, font=load_font(font, size))
    return np.asarray(canvas)


def render(texts: Sequence[str], size: int = SIZE, side: int = SIDE) -> NDArray[np.uint8]:
    """Draw texts in the monospaced font: [len(texts), side, side].

    Parameters
    ----------
    texts : sequence of str
    size, side
        As for `draw`.

    Raises
    ------
    ValueError
        If a text does not fit the canvas, or has a character that the font lacks.
    """
    images = np.zeros((len(texts), side, side), np.uint8)
    for image, text in zip(images, texts, strict=True):
        for glyph, x, y in lay_out(text, size, side):
            height, width = glyph.shape
            under = image[y : y + height, x : x + width]
            under[...] = _blend()[under, glyph] if np.count_nonzero(under) else glyph
    return images


def lay_out(
    text: str, size: int = SIZE, side: int = SIDE
) -> list[tuple[NDArray[np.uint8], int, int]]:
    """Each inked glyph and its corner. Raises ValueError if the text cannot be drawn whole."""
    placed, pen = [], 0
    for character in text:
        glyph = _glyph(character, size)
        if glyph.pixels.size:
            placed.append((glyph.pixels, pen + glyph.left, glyph.top))
        pen += glyph.advance
    if not placed:
        return []
    baseline = load_font(MONOSPACE, size).getmetrics()[0]  # Pillow's box always reaches it
    left, top = min(0, *(x for _, x, _ in placed)), min(baseline, *(y for _, _, y in placed))
    right = max(pen, *(x + pixels.shape[1] for pixels, x, _ in placed))
    bottom = max(baseline, *(y + pixels.shape[0] for pixels, _, y in placed))
    across, down = _origin(text, left, top, right, bottom, side=side)
    return [(pixels, x + across, y + down) for pixels, x, y in placed]


def _origin(text: str, *box: int, side: int) -> tuple[int, int]:
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    if max(width, height) > side:
        raise ValueError(f"{text!r:.60} takes {width} x {height} pixels, and the canvas is {side}.")
    return (side - width) // 2 - left, (side - height) // 2 - top


@dataclass(frozen=True)
class _Glyph:
    pixels: NDArray[np.uint8]
    left: int
    top: int
    advance: int


@cache
def _glyph(character: str, size: int) -> _Glyph:
    font = load_font(MONOSPACE, size)
    left, top, right, bottom = map(int, font.getbbox(character))
    canvas = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(canvas).text((-left, -top), character, fill=255, font=font)
    pixels = np.asarray(canvas)
    is_box = character != UNASSIGNED and np.array_equal(pixels, _glyph(UNASSIGNED, size).pixels)
    if is_box or character == "\n":
        raise ValueError(f"The font {MONOSPACE} cannot draw {character!r}.")
    return _Glyph(pixels, left, top, round(font.getlength(character)))


@cache
def _blend() -> NDArray[np.uint8]:
    """The coverage where one glyph's edge lies over another's."""
    under, over = np.ogrid[:256, :256]
    return np.asarray(over + np.rint(under * (255 - over) / 255), np.uint8)
