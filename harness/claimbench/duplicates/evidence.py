"""How strongly two aligned images show that one is a copy of the other.

Unrelated photographs may share a layout, but not their fine detail, so it is enough that most of
that agrees. Distinct drawings do share most of their detail: "x + 3" and "x + 8", or two charts
with the same axes. On a plain background every part must therefore agree, and much the same goes
for a few soft blobs. And agreement proves little where there is little to agree on: any two circles
match, once they are aligned.
"""

import numpy as np

from claimbench.duplicates.alignment import Matches
from claimbench.duplicates.resampling import Floats, Pixels, blur

BACKGROUND_SHARES = (0.45, 0.65)  # from a photograph to a drawing
DETAILED_SHARES = (0.15, 0.25)  # from a drawing, perhaps on a shaded background, to a photograph
SHARPNESSES = (0.05, 0.1)  # from a few soft blobs to a photograph
# With this many pixels of detail, or fewer, even perfect agreement counts for nothing.
CHANCE_DETAIL = {"photograph": 90, "drawing": 190, "moved drawing": 700}
NOTICEABLE_MOVE = 0.04  # of the side
DRAWING_STRICTNESS, BLUR_STRICTNESS = 3, 0.35  # the weight of the part that agrees least
ROUNDING_ENERGY = 0.1  # the steps that 8 bits and JPEG leave in a smooth gradient are not detail


def agreement(first: Floats, second: Floats) -> Floats:
    """The correlation of fine detail. Corners are half of it, as a shared horizon has none."""
    spots, corners = (
        correlation(_levelled(detail(first)), _levelled(detail(second)))
        for detail in (_spots, _corners)
    )
    return np.asarray(np.clip((spots + corners) / 2, 0, 1))


def plainness(images: Pixels) -> Floats:
    """0 for a photograph, up to 1 for an image that is mostly of one to three shades."""
    values = images.reshape(len(images), -1).astype(np.float32)
    shades = np.quantile(values, (0.25, 0.5, 0.75), axis=1, keepdims=True, method="nearest")
    tolerance = 0.01 * np.ptp(values, axis=1, keepdims=True)
    share = (np.abs(values - shades) <= tolerance).any(axis=0).mean(axis=1)
    return np.asarray(np.interp(share, BACKGROUND_SHARES, (0, 1)))


def doubt(
    matches: Matches, first: Floats, second: Floats, plain: Floats, sides: Floats, rotated: bool
) -> Floats:
    """What to take off the agreement.

    Parameters
    ----------
    matches, first, second
        The pairs, and what the images of each have in common.
    plain
        The `plainness` of each pair's less plain image.
    sides
        The true resolution of its smaller image.
    rotated
        Whether the second images had to be turned.
    """
    share = _share_with_common_detail(first, second)
    plain = np.maximum(plain, np.interp(share, DETAILED_SHARES, (1, 0)))
    blurred = np.interp(np.maximum(_sharpness(first), _sharpness(second)), SHARPNESSES, (1, 0))
    strictness = np.maximum(plain * DRAWING_STRICTNESS, blurred * BLUR_STRICTNESS)
    move = (np.abs(matches.offset) + np.abs(matches.scale - 1) / 2).max(axis=1)
    moved = 1 if rotated else np.minimum(move / NOTICEABLE_MOVE, 1)
    chance = np.interp(plain * (1 + moved), (0, 1, 2), list(CHANCE_DETAIL.values()))
    detail = share * np.minimum(sides, first.shape[-1]) ** 2
    local = strictness * worst_disagreement(first, second)
    return np.asarray(local + (chance / (detail + 1)) ** 2, np.float32)


def correlation(first: Floats, second: Floats) -> Floats:
    """The cosine between each image of ``first`` and its partner in ``second``."""
    return np.asarray(_mean(_unit(first) * _unit(second)).ravel())


def _spots(images: Floats) -> Floats:
    return images - blur(images, 1)


def _corners(images: Floats) -> Floats:
    return np.diff(np.diff(images, axis=1), axis=2)


def _levelled(detail: Floats) -> Floats:
    """Damp the strongest edges, so that they do not outvote the rest."""
    energy = blur(detail**2, 2)
    return detail / np.sqrt(energy + _mean(energy) + 0.05)


def _share_with_common_detail(first: Floats, second: Floats) -> Floats:
    """1 if the corners that both have are spread evenly, and 0.1 if they fill a tenth."""
    energy = blur(_corners(first) * _corners(second), 1.5).clip(0)
    return np.asarray((_mean(np.sqrt(energy)) ** 2 / (_mean(energy) + ROUNDING_ENERGY)).ravel())


def _sharpness(images: Floats) -> Floats:
    return np.asarray(_corners(images).std(axis=(1, 2)) / (images.std(axis=(1, 2)) + 1e-3))


def worst_disagreement(first: Floats, second: Floats) -> Floats:
    """About one less the correlation of ``first`` and ``second``, where that is lowest."""
    first, second = _unit(_spots(first)), _unit(_spots(second))
    energy = blur(first**2 + second**2, 1.5)
    least_energy = 0.1 * energy.max(axis=(1, 2), keepdims=True) + 1e-6
    return np.asarray((blur((first - second) ** 2, 1.5) / (energy + least_energy)).max(axis=(1, 2)))


def _unit(images: Floats) -> Floats:
    return np.asarray(images / np.sqrt(_mean(images**2) + 1e-4))


def _mean(images: Floats) -> Floats:
    return np.asarray(images.mean(axis=(1, 2), keepdims=True))
