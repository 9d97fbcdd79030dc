"""The search for copies, from two folders to a list of pairs."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from claimbench.duplicates.matching import MOST_MATCHES, Match, find_matches
from claimbench.duplicates.pages import recheck_pages
from claimbench.duplicates.thumbnails import Thumbnails, is_unsearchable, read_thumbnails
from claimbench.errors import ClaimbenchError, DataError
from claimbench.images import open_files

THRESHOLD = 0.75
MOST_TOP, MOST_TOP_EACH = 100_000, 1000  # in all, and for each test image
ALMOST_ONE = 0.9999


@dataclass(frozen=True)
class Pair:
    """A test image and a training image, named relative to their folders."""

    test: str
    train: str
    score: float
    """How alike they are, from 0 to 1. Only the same pixels score 1."""
    evidence: float
    """How surely one is a copy of the other, however much edited, from 0 to 1."""


@dataclass(frozen=True)
class Duplicates:
    """What `find_duplicates` found, and what it searched."""

    pairs: list[Pair]
    """Most alike first."""
    repeated: list[str]
    """The test images that have a copy, whether or not ``top`` left them in ``pairs``."""
    train: Path
    test: Path
    train_count: int
    test_count: int
    skipped: list[Path] = field(default_factory=list)
    """Files on either side that were not read as images, and hidden files and folders."""

    @property
    def unsearched(self) -> list[Path]:
        """The skipped files that may hold a copy: archives, and images in unreadable formats."""
        return list(filter(is_unsearchable, self.skipped))

    @property
    def status(self) -> int:
        """The exit status: 1 if there is a copy, else 2 if any file is `unsearched`, else 0."""
        if self.repeated:
            return 1
        return 2 if self.unsearched else 0


def find_duplicates(
    train: str | PathLike[str],
    test: str | PathLike[str],
    *,
    threshold: float = THRESHOLD,
    top: int | None = None,
) -> Duplicates:
    """Find the test images that repeat training images, exactly or after editing.

    Parameters
    ----------
    train, test
        Folders of any nesting, tars or zips.
    threshold
        The least evidence of a copy. At 1, only the same pixels count.
    top
        List this many of the best pairs, copies or not. By default the copies are listed.

    Raises
    ------
    DataError
        If a side holds no images, or an image is damaged.

    Examples
    --------
    >>> import tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as train, tempfile.TemporaryDirectory() as test:
    ...     Image.radial_gradient("L").save(f"{train}/moon.png")
    ...     Image.radial_gradient("L").save(f"{test}/copy.bmp")
    ...     find_duplicates(train, test).pairs
    [Pair(test='copy.bmp', train='moon.png', score=1.0, evidence=1.0)]
    """
    if not 0 < threshold <= 1:
        raise ClaimbenchError(f"The threshold must be above 0 and at most 1, not {threshold}.")
    if top is not None and not 1 <= top <= MOST_TOP:
        raise ClaimbenchError(f"top must be from 1 to {MOST_TOP:,}, not {top}.")
    train, test = Path(train), Path(test)
    _check_apart(train, test)
    with open_files(train) as train_files, open_files(test) as test_files:
        training, skipped_train = read_thumbnails(train_files)
        testing, skipped_test = read_thumbnails(test_files)
        least = min(math.ceil((top or 1) / len(testing.names)), MOST_TOP_EACH)  # to fill the list
        exact = list(_exact_pairs(training, testing, max(least, MOST_MATCHES)))
        known = {(pair.test, pair.train) for pair in exact}
        matches = find_matches(training, testing, least, threshold)
        edited = [match for match in matches if (match.test, match.train) not in known]
        edited = recheck_pages(edited, train_files, test_files, threshold)

    pairs = [*exact, *map(_edited_pair, edited)]
    pairs.sort(key=lambda pair: (-pair.score, pair.test, pair.train))
    skipped = [train / name for name in skipped_train] + [test / name for name in skipped_test]
    copies = [pair for pair in pairs if pair.evidence >= threshold]
    repeated = sorted({pair.test for pair in copies})
    listed = pairs[:top] if top else copies
    counts = len(training.names), len(testing.names)
    return Duplicates(listed, repeated, train, test, *counts, skipped)


def _check_apart(train: Path, test: Path) -> None:
    for inner, outer in ((train, test), (test, train)):
        if not inner.exists():
            raise DataError(f"{inner} does not exist.")
        if inner.is_dir() and outer.resolve() in inner.resolve().parents:
            raise DataError(f"{inner} is inside {outer}, so its images would match themselves.")


def _exact_pairs(train: Thumbnails, test: Thumbnails, most: int) -> Iterator[Pair]:
    by_hash = defaultdict(list)
    for name, pixels in zip(train.names, train.hashes, strict=True):
        by_hash[pixels].append(name)
    for name, pixels in zip(test.names, test.hashes, strict=True):
        yield from (Pair(name, original, 1.0, 1.0) for original in by_hash[pixels][:most])


def _edited_pair(match: Match) -> Pair:
    """Only the same pixels reach 1."""
    score, evidence = (min(round(value, 4), ALMOST_ONE) for value in (match.score, match.evidence))
    return Pair(match.test, match.train, score, evidence)
