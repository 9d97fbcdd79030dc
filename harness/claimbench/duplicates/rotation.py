"""Find rotated copies, by turning each test image back until it lies straight on a training image.

Descriptors bear about 5 degrees of rotation, so a few first guesses find the training image. Fine
detail bears under 2, so Lucas-Kanade steps then refine the angle.
"""

from dataclasses import replace

import numpy as np
from PIL import Image

from claimbench.duplicates.alignment import Matches, align, texture
from claimbench.duplicates.candidates import ZOOMS, TrainingIndex
from claimbench.duplicates.evidence import correlation
from claimbench.duplicates.resampling import Floats, Pixels, Rows, grid
from claimbench.duplicates.thumbnails import COARSE, Thumbnails

CANDIDATES = 2  # for each test image
REFINING_SIDES = (16, 16, COARSE, COARSE)
LEAST_CORRELATION = 0.6  # for a pair to be refined further

# Quarter turns of a mirrored image give the other flips. A tilted one may have been shrunk to fit.
QUARTER_TURNS, TILTS = (90, 180, 270), (0, -10, 10, -20, 20)
SHRUNK = ZOOMS[0]
PLAIN_OR_MIRRORED = np.array([((0, 0), (1, 1)), ((0, 0), (1, -1))], np.float32)
GUESSES = {
    **dict.fromkeys(QUARTER_TURNS, PLAIN_OR_MIRRORED),
    **dict.fromkeys(TILTS, np.concatenate([PLAIN_OR_MIRRORED, SHRUNK * PLAIN_OR_MIRRORED])),
}


def straighten(
    index: TrainingIndex, train: Thumbnails, test: Thumbnails, rows: Rows
) -> tuple[Matches, Floats, Thumbnails]:
    """Some test images' promising matches, each with its angle and its image turned straight.

    Parameters
    ----------
    index, train
        The training images.
    test, rows
        The test images, and which of them to search for.
    """
    matches, angles = _first_guesses(index, test, rows, min(CANDIDATES, len(train.names)))
    for side in REFINING_SIDES:
        images, aspects = test.coarse[matches.test], test.aspects[matches.test]
        matches, angles, *views = refine(matches, angles, train.coarse, images, aspects, side)
        promising = np.flatnonzero(correlation(*map(texture, views)) > LEAST_CORRELATION)
        matches, angles = matches[promising], angles[promising]
        if not len(promising):
            break
    chosen = test[matches.test]
    coarse, fine = (_turned(size, angles, chosen.aspects) for size in (chosen.coarse, chosen.fine))
    return _renumbered(matches), angles, replace(chosen, coarse=coarse, fine=fine)


def refine(
    matches: Matches, angles: Floats, train: Pixels, images: Pixels, aspects: Floats, side: int
) -> tuple[Matches, Floats, Floats, Floats]:
    """As `align`, but it also returns better angles, after the matches.

    Parameters
    ----------
    matches, train, side
        As for `align`.
    angles, images, aspects
        For each match: the turn so far in degrees, the test image, and its true width over height.
    """
    turned = _turned(images, angles, aspects)
    aligned, *views = align(_renumbered(matches), train, turned, side, steps=2)
    handedness = np.sign(aligned.scale[:, 1])  # a mirrored view turns the other way
    is_on_its_side = np.rint(angles / 90) % 2 == 1
    aspects = np.where(is_on_its_side, 1 / aspects, aspects)
    angles = angles + handedness * _remaining_angle(texture(views[0]), texture(views[1]), aspects)
    return replace(aligned, test=matches.test), angles, views[0], views[1]


def _first_guesses(
    index: TrainingIndex, test: Thumbnails, rows: Rows, count: int
) -> tuple[Matches, Floats]:
    images, aspects = test.coarse[rows], test.aspects[rows]
    views = [
        index.views(_turned(images, np.full(len(rows), angle), aspects), guesses)
        for angle, guesses in GUESSES.items()
    ]
    nearest, best_views = index.nearest(np.concatenate(views), count)
    guesses = np.concatenate(list(GUESSES.values()))[best_views.ravel()]
    angles = np.array([angle for angle in GUESSES for _ in GUESSES[angle]], np.float32)
    matches = Matches(rows.repeat(count), nearest.ravel(), guesses[:, 0], guesses[:, 1])
    return matches, angles[best_views.ravel()]


def _renumbered(matches: Matches) -> Matches:
    """For a stack that holds a test image for each match."""
    return replace(matches, test=np.arange(len(matches.test)))


def _turned(images: Pixels, angles: Floats, aspects: Floats) -> Pixels:
    """Turn each image anticlockwise, as if at its true width over height. Corners are mirrored."""
    turned = np.empty_like(images)
    side = images.shape[-1]
    margin = side // 4
    padded = np.pad(images, ((0, 0), (margin, margin), (margin, margin)), "symmetric")
    for row, (angle, aspect) in enumerate(zip(angles.tolist(), aspects.tolist(), strict=True)):
        quarters = round(angle / 90)
        tilt = np.radians(angle - 90 * quarters)
        cos, sin = np.cos(tilt), np.sin(tilt)
        matrix = np.array([[cos, -sin / aspect], [sin * aspect, cos]])
        shift = margin + side / 2 * (1 - matrix.sum(axis=1))
        affine = np.column_stack([matrix, shift]).ravel().tolist()
        tilted = Image.fromarray(padded[row]).transform(
            (side, side), Image.Transform.AFFINE, affine, Image.Resampling.BICUBIC
        )
        turned[row] = np.rot90(np.asarray(tilted), quarters)
    return turned


def _remaining_angle(fixed: Floats, moving: Floats, aspects: Floats) -> Floats:
    """The further turn of ``moving``, in degrees, that best explains the difference."""
    side = fixed.shape[-1]
    down, across = np.gradient((fixed + moving) / 2, 1 / side, axis=(1, 2))
    aspects = aspects[:, None, None]
    slope = down * grid(side) * aspects - across * grid(side)[:, None] / aspects
    radians = (slope * (fixed - moving)).sum(axis=(1, 2)) / ((slope**2).sum(axis=(1, 2)) + 1e-3)
    return np.asarray(np.degrees(radians))
