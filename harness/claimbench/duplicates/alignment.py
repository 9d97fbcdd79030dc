"""Lay one image over another, by Lucas-Kanade steps on a shift and a scale for each axis."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from claimbench.duplicates.resampling import Floats, Pixels, Rows, blur, cut, grid

MOST_OFFSET, MOST_SCALE = 0.35, 1.8
MARGIN = 0.025  # of the side, left out so that a shifted copy's fill does not bleed in
DAMPING = 0.01


class Pose(NamedTuple):
    """One pair's offset and scale, as in `Matches`, once the test image is turned by an angle."""

    offset: Floats
    scale: Floats
    angle: float


@dataclass(frozen=True)
class Matches:
    """Pairs of rows. A training image's point p lies at ``offset + scale * p`` in the test one."""

    test: Rows
    train: Rows
    offset: Floats
    scale: Floats

    def __getitem__(self, rows: Rows | slice) -> "Matches":
        return Matches(self.test[rows], self.train[rows], self.offset[rows], self.scale[rows])

    def overlap(self) -> tuple[Floats, Floats]:
        """The centre and size of the training image's window that the test image also shows."""
        centre, half = -self.offset / self.scale, 0.5 / np.abs(self.scale)
        low, high = np.maximum(centre - half, -0.5), np.minimum(centre + half, 0.5)
        return (low + high) / 2, high - low - 2 * MARGIN

    def cut_both(self, train: Floats, test: Floats, side: int) -> tuple[Floats, Floats]:
        """The overlap in each pair's ``train`` and ``test`` image, at ``side`` x ``side``."""
        centre, size = self.overlap()
        moved = self.offset + self.scale * centre, self.scale * size
        return cut(train, side, centre, size), cut(test, side, *moved)


def align(
    matches: Matches, train: Pixels, test: Pixels, side: int, steps: int
) -> tuple[Matches, Floats, Floats]:
    """Better matches, and what each pair has in common, as two stacks of images.

    Parameters
    ----------
    matches
        Rows of ``train`` and ``test``, roughly aligned.
    train, test
        Stacks of square images.
    side
        The resolution at which to compare them, and of the stacks returned.
    steps
        How many Lucas-Kanade steps to take.
    """
    images = train[matches.train].astype(np.float32), test[matches.test].astype(np.float32)
    for _ in range(steps):
        shift, stretch = _step(*map(texture, matches.cut_both(*images, side)))
        centre, size = matches.overlap()
        scale = np.copysign(
            np.clip(np.abs(matches.scale) * (1 + stretch), 1 / MOST_SCALE, MOST_SCALE),
            matches.scale,
        )
        offset = matches.offset + matches.scale * (centre + size * shift) - scale * centre
        matches = replace(matches, offset=offset.clip(-MOST_OFFSET, MOST_OFFSET), scale=scale)
    return matches, *matches.cut_both(*images, side)


def texture(images: Floats) -> Floats:
    """The ``images`` without local brightness and contrast, which recolouring changes."""
    detail = images - blur(images, 2)
    energy = blur(detail**2, 2)
    least_energy = 0.1 * energy.mean(axis=(1, 2), keepdims=True) + 0.1  # keeps flat parts flat
    return np.asarray(detail / np.sqrt(energy + least_energy))


def _step(fixed: Floats, moving: Floats) -> tuple[Floats, Floats]:
    """The shift and stretch of the moving window that best explain the difference."""
    count, side, _ = fixed.shape
    derivative = np.asarray(np.gradient(np.eye(side, dtype=np.float32), 1 / side, axis=0))
    place = grid(side)
    mean = (fixed + moving) / 2  # its slope converges faster than that of either image
    down, across = derivative @ mean, mean @ derivative.T.copy()
    columns = [down, across, down * place[:, None], across * place, fixed - moving]
    system = np.stack(columns, axis=1).reshape(count, len(columns), -1)
    products = system[:, :4] @ system.mT
    normal = products[:, :, :4]
    # Damping keeps a pair still along any direction in which it has no edges.
    ridge = DAMPING * np.trace(normal, axis1=1, axis2=2)[:, None, None] / 4 + 1e-3
    ridge = ridge * np.diag(np.array([1, 1, 1 / 12, 1 / 12], np.float32))
    solution = np.linalg.solve(normal + ridge, products[:, :, 4:])[:, :, 0]
    return solution[:, :2], solution[:, 2:]
