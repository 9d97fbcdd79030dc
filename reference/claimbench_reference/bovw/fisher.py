"""Fisher vectors: how an image's descriptors pull on each Gaussian of a mixture.

A histogram keeps only how many descriptors a word won. With ``q`` a descriptor's posterior for a
Gaussian of weight ``w``, and ``z`` the descriptor standardised by that Gaussian, this keeps::

    sum of q * z / sqrt(w)        and        sum of q * (z ** 2 - 1) / sqrt(2 * w)

Both expand into sums of ``q``, ``q * x`` and ``q * x ** 2``, and the log density is linear in ``x``
and ``x ** 2``. So the posteriors are one matrix product, and the sums another.
"""

import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.utils.validation import check_is_fitted

from claimbench_reference.bovw.codebook import normalise, sample_descriptors, unit_rows
from claimbench_reference.bovw.histograms import regions
from claimbench_reference.bovw.quantised import Floats
from claimbench_reference.bovw.sift import Located
from claimbench_reference.parallel import thread_map

SAMPLE_SIZE = 40_000
EM_STEPS = 20
LEAST_VARIANCE = 1e-4  # flat regions all give one descriptor, on which a Gaussian would collapse
LEAST_LOG_ODDS = -30  # smaller posteriors would be subnormal floats, which are slow


class FisherVectors(TransformerMixin, BaseEstimator):
    """Encode RootSIFT, reduced by PCA, against ``k`` Gaussians in 1x1, 2x2, ... regions.

    Each region's vector is square-rooted, keeping signs, and L2-normalised. The whole
    row has length 1, and ``2 * k * components`` columns for each region.

    Parameters
    ----------
    k : int, default 64
        The number of Gaussians.
    components : int, default 64
        The columns that PCA keeps.
    levels : int, default 1
        The levels of the spatial pyramid.
    random_state : int, default 0

    Examples
    --------
    >>> from claimbench_reference.bovw import DenseSift
    >>> images = np.random.default_rng(0).integers(0, 256, (4, 64, 64), dtype=np.uint8)
    >>> FisherVectors(k=2, components=3).fit_transform(DenseSift().transform(images)).shape
    (4, 12)
    """

    def __init__(
        self, k: int = 64, components: int = 64, levels: int = 1, random_state: int = 0
    ) -> None:
        self.k = k
        self.components = components
        self.levels = levels
        self.random_state = random_state

    def fit(self, images: Sequence[Located], y: object = None) -> Self:
        """Fit the PCA and the mixture to a sample of these descriptors. ``y`` is unused."""
        rng = np.random.default_rng(self.random_state)
        sample = normalise(sample_descriptors(images, SAMPLE_SIZE, rng), "root")
        self.pca_ = PCA(self.components, svd_solver="covariance_eigh").fit(sample)
        self.mixture_ = GaussianMixture(
            self.k,
            covariance_type="diag",
            reg_covar=LEAST_VARIANCE,
            max_iter=EM_STEPS,
            random_state=self.random_state,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.mixture_.fit(self.pca_.transform(sample))  # a fixed number of steps, on purpose
        return self

    def transform(self, images: Sequence[Located]) -> Floats:
        """One row for each image's descriptors."""
        check_is_fitted(self)
        return np.stack(thread_map(self._encode, images))

    def _encode(self, image: Located) -> Floats:
        x = (normalise(image.values, "root") - self.pca_.mean_) @ self.pca_.components_.T
        powers = np.hstack([np.ones((len(x), 1), np.float32), x, x**2])
        log_odds = powers @ self._log_density().T
        log_odds -= log_odds.max(axis=1, keepdims=True)
        posteriors = softmax(np.maximum(log_odds, LEAST_LOG_ODDS), axis=1)
        gradients = []
        for side in (2**level for level in range(self.levels)):
            for inside in regions(image, side) == np.arange(side * side)[:, None]:
                gradients.append(self._gradient(posteriors[inside].T @ powers[inside]))
        rooted = np.sign(gradients) * np.sqrt(np.abs(gradients))
        return unit_rows(unit_rows(rooted).reshape(1, -1)).ravel()

    def _log_density(self) -> Floats:
        """Each weighted Gaussian's log density, up to a constant, as factors of 1, x and x ** 2."""
        mean, variance = self.mixture_.means_, self.mixture_.covariances_
        spread = (mean**2 / variance + np.log(variance)).sum(axis=1)
        constant = np.log(self.mixture_.weights_) - spread / 2
        return np.column_stack([constant, mean / variance, -0.5 / variance]).astype(np.float32)

    def _gradient(self, sums: Floats) -> NDArray[np.floating]:
        mean, variance = self.mixture_.means_, self.mixture_.covariances_
        weight = self.mixture_.weights_[:, None]
        count, first, second = np.split(sums, [1, 1 + self.components], axis=1)
        by_mean = (first - count * mean) / np.sqrt(variance * weight)
        squares = (second - 2 * mean * first + count * mean**2) / variance
        return np.concatenate([by_mean, (squares - count) / np.sqrt(2 * weight)], axis=None)
