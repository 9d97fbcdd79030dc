"""The visual vocabulary: from descriptors to words."""

from collections.abc import Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.utils.validation import check_is_fitted

from claimbench_reference.bovw.kmeans import minibatch_kmeans
from claimbench_reference.bovw.quantised import Floats, Quantised
from claimbench_reference.bovw.search import Search
from claimbench_reference.bovw.sift import Located
from claimbench_reference.parallel import keep_freed_memory, thread_map

Norm = Literal["l2", "root", "none"]

SAMPLE_PER_WORD, LEAST_SAMPLE = 1000, 100_000


def unit_rows(descriptors: NDArray[np.generic]) -> Floats:
    """L2-normalise each row. A row of zeros, from a flat region, stays zero."""
    rows = descriptors.astype(np.float32)
    lengths = np.sqrt(np.vecdot(rows, rows))
    rows *= (1 / np.where(lengths > 0, lengths, 1))[:, None]
    return rows


def normalise(descriptors: NDArray[np.generic], norm: Norm) -> Floats:
    """Descriptors as floats: of unit length, square-rooted and of unit length, or as they are."""
    if norm not in get_args(Norm):
        raise ValueError(f"norm is one of {', '.join(get_args(Norm))}, not {norm!r}.")
    if norm == "root":
        descriptors = np.sqrt(descriptors, dtype=np.float32)
    rows = unit_rows(descriptors) if norm != "none" else descriptors
    return rows.astype(np.float32, copy=False)


class Codebook(TransformerMixin, BaseEstimator):
    """Cluster descriptors into visual words, and give each descriptor its nearest word.

    The search rounds centres to 8 bits, so a descriptor almost midway between two words may get
    either.

    Parameters
    ----------
    k : int, default 400
        The number of words.
    components : int, optional
        Reduce descriptors to so many columns with a whitened PCA, after normalising them.
    batch_size, steps
        As for `kmeans.minibatch_kmeans`.
    random_state : int, default 0
    norm : {"l2", "root", "none"}, default "l2"
        Scale descriptors to length 1, take square roots and then do so (RootSIFT), or do neither.

    Attributes
    ----------
    centres_ : float32 array of shape (k, width)
    pca_ : PCA or None
    origin_ : float32 array of shape (width,)
        What is subtracted before rounding, so that no bits are spent on a common offset.

    Examples
    --------
    >>> from claimbench_reference.bovw import DenseSift
    >>> images = np.random.default_rng(0).integers(0, 256, (4, 64, 64), dtype=np.uint8)
    >>> Codebook(k=5).fit(DenseSift().transform(images)).centres_.shape
    (5, 128)
    """

    def __init__(
        self,
        k: int = 400,
        components: int | None = None,
        batch_size: int = 10_000,
        steps: int | None = None,
        random_state: int = 0,
        norm: Norm = "l2",
    ) -> None:
        self.k = k
        self.components = components
        self.batch_size = batch_size
        self.steps = steps
        self.random_state = random_state
        self.norm = norm

    def fit(self, images: Sequence[Located], y: object = None) -> Self:
        """Learn the words from a random sample of these images' descriptors. ``y`` is unused."""
        keep_freed_memory()
        rng = np.random.default_rng(self.random_state)
        sample = sample_descriptors(images, max(SAMPLE_PER_WORD * self.k, LEAST_SAMPLE), rng)

        def draw(count: int) -> NDArray[np.generic]:
            rows = rng.choice(len(sample), min(count, len(sample)), replace=False)
            return sample.take(rows, axis=0)

        self.pca_ = None
        if self.components is not None:
            pca = PCA(self.components, whiten=True, svd_solver="covariance_eigh")
            self.pca_ = pca.fit(normalise(draw(10 * self.batch_size), self.norm))
        if self._keeps_bytes(sample):
            self.origin_ = np.zeros(sample.shape[1], np.float32)
        else:
            spaced = sample[:: max(len(sample) // self.batch_size, 1)]
            self.origin_ = self.embed(spaced).mean(axis=0)
        self.centres_ = self.origin_ + minibatch_kmeans(
            lambda count: self._points(draw(count)), self.k, rng, self.batch_size, self.steps
        )
        return self

    def transform(self, images: Sequence[Located]) -> list[Located]:
        """The word of each descriptor of each image, at the same places."""
        check_is_fitted(self)
        search, word_type = Search(self.centres_ - self.origin_), np.min_scalar_type(self.k)

        def assign_words(image: Located) -> Located:
            words = search.nearest(self._points(image.values))
            return Located(words.astype(word_type), image.places, len(self.centres_))

        return thread_map(assign_words, images)

    def soft_histograms(self, images: Sequence[Located], neighbours: int) -> NDArray[np.float64]:
        """Word shares, where a descriptor splits its vote among its nearest words by 1/distance.

        Parameters
        ----------
        images : sequence of Located
            Descriptors.
        neighbours : int
            How many words share each vote.
        """
        check_is_fitted(self)
        if not 1 <= neighbours <= self.k:
            raise ValueError(f"neighbours must be from 1 to k={self.k}, not {neighbours}.")
        search = Search(self.centres_ - self.origin_)

        def vote(image: Located) -> NDArray[np.float64]:
            words, distances = search.several_nearest(self._points(image.values), neighbours)
            votes = 1 / np.maximum(distances, np.finfo(np.float32).eps)
            votes /= votes.sum(axis=1, keepdims=True) * len(votes)
            return np.bincount(words.ravel(), votes.ravel(), self.k).astype(np.float64)

        return np.stack(thread_map(vote, images))

    def embed(self, descriptors: NDArray[np.generic]) -> Floats:
        """Map descriptors into the space of ``centres_``."""
        rows = normalise(descriptors, self.norm)
        if self.pca_ is None:
            return rows
        return self.pca_.transform(rows) if len(rows) else rows[:, : self.components]

    def _points(self, descriptors: NDArray[Any]) -> Quantised:
        """`embed`, less ``origin_``, as bytes."""
        if self._keeps_bytes(descriptors) and not self.origin_.any():
            return (
                Quantised.unit(descriptors) if self.norm == "l2" else Quantised.exact(descriptors)
            )
        return Quantised.rounded(self.embed(descriptors) - self.origin_)

    def _keeps_bytes(self, descriptors: NDArray[Any]) -> bool:
        """Whether these descriptors need at most a scale, and so no rounding."""
        return descriptors.dtype == np.uint8 and self.pca_ is None and self.norm in ("l2", "none")


def sample_descriptors(
    images: Sequence[Located], count: int, rng: np.random.Generator
) -> NDArray[np.generic]:
    """About ``count`` descriptors, each equally likely.

    Parameters
    ----------
    images : sequence of Located
    count : int
        The expected number of rows. If the images have fewer, all are returned.
    rng : numpy.random.Generator
    """
    total = sum(len(image.values) for image in images)
    if total == 0:
        raise ValueError("No descriptors to cluster: every image is smaller than a keypoint.")
    kept = [rng.random(len(image.values)) < count / total for image in images]
    ends = np.cumsum([np.count_nonzero(mask) for mask in kept])
    sample = np.empty((ends[-1], *images[0].values.shape[1:]), images[0].values.dtype)
    for image, mask, part in zip(images, kept, np.split(sample, ends[:-1]), strict=True):
        # No row is out of range, and in any other mode numpy would fill a copy of ``part`` first.
        image.values.take(np.flatnonzero(mask), axis=0, out=part, mode="clip")
    return sample
