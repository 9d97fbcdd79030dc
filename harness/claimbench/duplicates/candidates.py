"""For each test image, the training images worth a closer look.

The middle of every training image is compared with several windows of the test image, one for each
way in which a copy may have been shifted, cropped or mirrored. That is one matrix product.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from claimbench.duplicates.alignment import Matches
from claimbench.duplicates.descriptors import Describer
from claimbench.duplicates.resampling import Floats, Pixels, Rows

CANDIDATES = 24  # for each test image
SEARCHED_COMPONENTS = 64
BLOCK_PAIRS, BLOCK_IMAGES = 768, 256  # so that a step's arrays stay in the processor's cache
MIDDLE = 0.75  # of a training image's side, which leaves room to shift
SHIFT, ZOOMS, STRETCHES = 0.09, (0.78, 1.28), (0.72, 1.4)

# The (offset, scale) of each first guess at an alignment. The first changes nothing.
GUESSES = np.array(
    [
        *product(product((0, -SHIFT, SHIFT), repeat=2), [(1, 1), (1, -1)]),
        *product(product((-SHIFT, SHIFT), repeat=2), [(zoom, zoom) for zoom in ZOOMS]),
        *(((0, 0), (zoom, mirror * zoom)) for zoom in ZOOMS for mirror in (1, -1)),
        *(((0, 0), scale) for stretch in STRETCHES for scale in [(1, stretch), (stretch, 1)]),
    ],
    np.float32,
)
WHOLE = GUESSES[:1]


class TrainingIndex:
    """The descriptors of the ``train`` images, whose components are fitted to ``test`` too."""

    def __init__(self, train: Pixels, test: Pixels) -> None:
        self._describer = Describer(_windows(GUESSES), train, test)
        blocks = np.split(train, range(BLOCK_IMAGES, len(train), BLOCK_IMAGES))
        self._middle_blocks = [self.views(block, WHOLE)[0] for block in blocks]
        self._middles = np.concatenate(self._middle_blocks)
        self._wholes = np.concatenate([self._whole(block) for block in blocks])

    def candidates(self, test: Pixels, count: int) -> Iterator[tuple[Matches, Floats]]:
        """For a block of ``test`` images at a time, ``count`` roughly aligned matches of each.

        With them comes their resemblance: the cosine of the whole images' descriptors, unaligned.
        """
        step = max(BLOCK_PAIRS // max(count, CANDIDATES), 1)
        for rows in np.split(np.arange(len(test)), range(step, len(test), step)):
            nearest, best_views = self.nearest(self.views(test[rows], GUESSES), count)
            guesses = GUESSES[best_views.ravel()]
            resemblance = np.vecdot(self._wholes[nearest], self._whole(test[rows])[:, None])
            matches = Matches(rows.repeat(count), nearest.ravel(), guesses[:, 0], guesses[:, 1])
            yield matches, resemblance.ravel()

    def views(self, images: Pixels, guesses: Floats) -> Floats:
        """Describe the ``images`` where each of the ``guesses`` puts a copy's middle."""
        return self._describer.describe(images, _windows(guesses), SEARCHED_COMPONENTS)

    def nearest(self, views: Floats, count: int) -> tuple[Rows, Rows]:
        """For each image, the ``count`` training rows nearest any of its ``views``, and which."""
        stacked = np.concatenate(views)
        similarity = np.hstack(
            [
                (stacked @ block.T).reshape(*views.shape[:2], -1).max(axis=0)
                for block in self._middle_blocks
            ]
        )
        nearest = np.argpartition(similarity, -count, axis=1)[:, -count:]
        return nearest, (self._middles[nearest] @ views.transpose(1, 2, 0)).argmax(axis=2)

    def _whole(self, images: Pixels) -> Floats:
        return np.asarray(self._describer.describe(images, WHOLE)[0])


def _windows(guesses: Floats) -> Floats:
    return guesses * np.array([[1], [MIDDLE]], np.float32)
