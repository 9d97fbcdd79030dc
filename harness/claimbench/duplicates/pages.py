"""A closer look at pages: forms, screenshots and other large images on a plain background.

Two forms from one template are the same picture at 64 pixels. They differ in a few words, so each
pair that passed for a copy is read again at 256, where every part must agree.
"""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from claimbench.duplicates.alignment import Matches, Pose
from claimbench.duplicates.evidence import worst_disagreement
from claimbench.duplicates.matching import Match
from claimbench.duplicates.resampling import Pixels
from claimbench.duplicates.rotation import refine
from claimbench.duplicates.thumbnails import COARSE, DECODED_SIDE, FINE, square
from claimbench.images import Listing, open_image

LEAST_SIDE = 2 * FINE
BACKGROUND_SHADES, LEAST_BACKGROUND = 9, 0.5  # JPEG spreads one shade over its neighbours
DISAGREEMENTS = (0.45, 0.7)  # from what editing leaves to what other words give


@dataclass(frozen=True)
class Page:
    """A grey square, compressed because a search may hold thousands."""

    compressed: bytes
    size: tuple[int, int]

    def pixels(self) -> Pixels:
        """A stack of this one image."""
        flat = np.frombuffer(zlib.decompress(self.compressed), np.uint8)
        return flat.reshape(1, DECODED_SIDE, DECODED_SIDE)


def recheck_pages(
    matches: list[Match], train: Listing, test: Listing, threshold: float
) -> list[Match]:
    """The same matches, with less evidence for pages that differ on a closer look.

    Parameters
    ----------
    matches
        Of images in ``train`` and ``test``.
    train, test
        The files.
    threshold
        Only matches with this much evidence are looked at.
    """
    copies = [match for match in matches if match.evidence >= threshold]
    test_pages = _read_pages(test, {match.test for match in copies})
    train_pages = _read_pages(train, {match.train for match in copies if match.test in test_pages})

    def recheck(match: Match) -> Match:
        are_pages = match.test in test_pages and match.train in train_pages
        if match.evidence < threshold or not are_pages:
            return match
        worst = _disagreement(train_pages[match.train], test_pages[match.test], match.pose)
        kept = float(np.interp(worst, DISAGREEMENTS, (1, 0)))
        return replace(match, evidence=kept * match.evidence)

    return list(map(recheck, matches))


def _read_pages(listing: Listing, names: Collection[str]) -> dict[str, Page]:
    """Those of the ``names`` in a ``listing`` that are pages."""
    pages = {}
    for file in listing.files:
        if str(file) in names:
            grey = open_image(listing.path / file, listing.read(file), DECODED_SIDE).convert("L")
            if min(grey.size) >= LEAST_SIDE and _background_share(grey) >= LEAST_BACKGROUND:
                pages[str(file)] = Page(
                    zlib.compress(square(grey, DECODED_SIDE).data, 1), grey.size
                )
    return pages


def _disagreement(train: Page, test: Page, pose: Pose) -> float:
    """How far two pages differ where they differ most, once their rough pose is refined."""
    row = np.zeros(1, np.intp)
    matches, angles = Matches(row, row, pose.offset[None], pose.scale[None]), np.array([pose.angle])
    images, aspects = (train.pixels(), test.pixels()), np.array([test.size[0] / test.size[1]])
    finest = DECODED_SIDE if min(*train.size, *test.size) >= DECODED_SIDE else LEAST_SIDE
    for side in (COARSE, FINE, LEAST_SIDE, finest):
        matches, angles, *views = refine(matches, angles, *images, aspects, side)
    return float(worst_disagreement(*views)[0])


def _background_share(grey: Image.Image) -> float:
    counts = np.convolve(grey.histogram(), np.ones(BACKGROUND_SHADES))
    return float(counts.max() / (grey.width * grey.height))
