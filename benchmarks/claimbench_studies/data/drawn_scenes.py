"""Generated scenes, so that `bovw` runs offline.

A class favours one kind of stroke above its horizon and one below, among strokes of every kind.
Some classes differ only in which is on top. Only integers are used, so any CPU draws the same.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from claimbench_studies.data.pool import Pool

SIDE = 160
PER_CLASS = 300
STROKES = 36
LENGTH = 36
FAVOURED_IN_TEN = 6
INK_SHADE, BACKGROUND_SHADES = 150, (40, 80)
DIRECTIONS = {"flat": (0, 1), "upright": (1, 0), "rising": (-1, 1), "falling": (1, 1)}
LAYOUTS = [
    ("flat", "flat"),
    ("upright", "upright"),
    ("flat", "upright"),
    ("upright", "flat"),
    ("rising", "falling"),
    ("falling", "flat"),
    ("rising", "upright"),
    ("flat", "rising"),
]


def draw_scene(layout: tuple[str, str], rng: np.random.Generator) -> NDArray[np.uint8]:
    """Draw one scene, whose ``layout`` names the favoured stroke above its horizon and below."""
    rows, columns = rng.integers(SIDE, size=(2, STROKES, 1))
    above, below = (np.array(DIRECTIONS[name]) for name in layout)
    horizon = rng.integers(SIDE // 3, 2 * SIDE // 3)
    favoured = np.where(rows < horizon, above, below)
    any_kind = np.array(list(DIRECTIONS.values()))[rng.integers(len(DIRECTIONS), size=STROKES)]
    is_favoured = rng.integers(10, size=(STROKES, 1)) < FAVOURED_IN_TEN
    directions = np.where(is_favoured, favoured, any_kind)
    down, across = directions[:, :1], directions[:, 1:]
    along = np.arange(LENGTH) - LENGTH // 2
    ink = np.zeros((SIDE, SIDE), np.uint8)
    ink[(rows + down * along) % SIDE, (columns + across * along) % SIDE] = INK_SHADE
    thickened = ink | np.roll(ink, 1, 0) | np.roll(ink, 1, 1)
    image: NDArray[np.uint8] = thickened + rng.integers(*BACKGROUND_SHADES, ink.shape, np.uint8)
    image.flags.writeable = False
    return image


@cache
def drawn_scenes(per_class: int = PER_CLASS) -> Pool:
    """``per_class`` scenes of each layout, the same on every call."""
    rng = np.random.default_rng(0)
    layouts = [layout for layout in LAYOUTS for _ in range(per_class)]
    classes = ["-".join(layout) for layout in layouts]
    names = [f"{label}/{row % per_class}" for row, label in enumerate(classes)]
    return Pool([draw_scene(layout, rng) for layout in layouts], np.array(classes), np.array(names))
