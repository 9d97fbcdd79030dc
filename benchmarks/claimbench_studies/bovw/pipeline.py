"""The steps that tables share: from images to descriptors, words and histograms."""

from collections.abc import Sequence
from typing import Any

from scipy.sparse import csr_array

from claimbench import Split, stage
from claimbench_reference.bovw import Codebook, DenseSift, Histograms, Located, intersection_kernel
from claimbench_reference.bovw.codebook import Norm
from claimbench_reference.bovw.sift import BLUR

K, ARTICLE_C, ARTICLE_STEP = 400, 5, 6
PYRAMIDS: dict[str, dict[str, Any]] = {
    "none": {"levels": 1},
    "whole": {"levels": 3},
    "per-region": {"levels": 3, "per_region": True},
}

LEAD_SEEDS = {"quick": 3, "standard": 8}
SIDE_SEEDS = {"standard": 10}
TIMING_SEEDS = {"standard": 4}
COSTLY_SEEDS = {"standard": 3}

STARTS = 3
"""Codebooks for each split, where a claim is about a point or so. The start of k-means alone
changes which test images are right, and the mean over several has less of that noise."""
START_STRIDE = 1_000_000  # keeps the starts of different seeds apart

LocalFeatures = tuple[list[Located], list[Located]]
"""The descriptors, or the words, of each training image and of each test image."""
Features = Sequence[Any]
"""A matrix for the training images, and one for the test images."""


def describe(data: Split, sift: DenseSift) -> LocalFeatures:
    """Apply ``sift`` to both parts of a split."""
    return sift.transform(data.x_train), sift.transform(data.x_test)


@stage(on_disk=False)
def descriptors(data: Split, seed: int) -> LocalFeatures:
    """The article's dense SIFT."""
    return describe(data, DenseSift(random_state=seed))


def assign_words(described: LocalFeatures, codebook: Codebook) -> LocalFeatures:
    """Fit ``codebook`` to the training descriptors, and give every descriptor its word."""
    train, test = described
    codebook.fit(train)
    return codebook.transform(train), codebook.transform(test)


@stage()
def words(data: Split, k: int, seed: int) -> LocalFeatures:
    """The article's visual words, from a codebook of size ``k``."""
    return assign_words(descriptors(data, seed), Codebook(k, random_state=seed))


@stage()
def dense_words(
    data: Split,
    seed: int,
    step: int = ARTICLE_STEP,
    window: int | None = None,
    blur: float = BLUR,
    norm: Norm = "l2",
) -> LocalFeatures:
    """`words` at K=400, with other settings for `DenseSift` or another ``norm`` for `Codebook`."""
    if (step, window, blur, norm) == (ARTICLE_STEP, None, BLUR, "l2"):
        return words(data, K, seed)
    described = describe(data, DenseSift(step, window=window, blur=blur, random_state=seed))
    return assign_words(described, Codebook(K, random_state=seed, norm=norm))


def histograms(assigned: LocalFeatures, k: int = K, pyramid: str = "none") -> list[csr_array]:
    """Sparse L1 histograms of the ``assigned`` words. ``pyramid`` is a key of `PYRAMIDS`."""
    return [csr_array(Histograms(k, **PYRAMIDS[pyramid]).transform(part)) for part in assigned]


def bags(described: LocalFeatures, codebook: Codebook) -> Features:
    """`assign_words`, then `histograms`."""
    return histograms(assign_words(described, codebook), codebook.k)


def codebooks(seed: int, components: int | None = None, norm: Norm = "l2") -> list[Codebook]:
    """`STARTS` unfitted codebooks of 400 words, which differ in their random start."""
    starts = range(seed, seed + STARTS * START_STRIDE, START_STRIDE)
    return [Codebook(K, components, random_state=start, norm=norm) for start in starts]


@stage()
def recipe_bags(data: Split, seed: int) -> list[Features]:
    """The article's histograms, from each of the `codebooks`."""
    return [bags(descriptors(data, seed), codebook) for codebook in codebooks(seed)]


def word_shares(assigned: LocalFeatures, levels: int) -> Features:
    """Dense L1 histograms at K=400, over a pyramid of so many ``levels``."""
    return [Histograms(K, levels).transform(part) for part in assigned]


def intersections(shares: Features) -> Features:
    """The intersection kernel of each training and test histogram with each training one."""
    return [intersection_kernel(part, shares[0]) for part in shares]
