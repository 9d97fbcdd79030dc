"""Describe a window of an image by the strength and direction of its edges, in a grid of cells."""

import math

import numpy as np

from claimbench.duplicates.resampling import Floats, Pixels, blur, cut

EDGE_SIDE, CELLS, COMPONENTS = 24, 8, 160
FITTED_IMAGES = 200  # of each set
MIRRORED = np.array([1, -1, 1, 1, -1], np.float32)[:, None, None]  # each edge channel's sign


class Describer:
    """Projects on principal components, half whitened: what all the images share counts for little.

    ``windows`` has a (centre, size) in each row. The components are fitted to every window of a
    sample of the images, so that there are enough of them even if the images are few.
    """

    def __init__(self, windows: Floats, *sets: Pixels) -> None:
        sample = np.concatenate(
            [images[:: math.ceil(len(images) / FITTED_IMAGES)] for images in sets]
        )
        features = np.concatenate(_pooled_edges(sample, windows))
        variances, axes = np.linalg.eigh(np.cov(features.T))
        weights = (variances + 0.01 * variances.mean() + 1e-9) ** -0.25
        self._mean = features.mean(axis=0)
        self._axes = (axes * weights)[:, ::-1][:, :COMPONENTS].astype(np.float32)

    def describe(self, images: Pixels, windows: Floats, components: int = COMPONENTS) -> Floats:
        """Unit vectors, of shape (windows, images, components)."""
        projected = (_pooled_edges(images, windows) - self._mean) @ self._axes[:, :components]
        return np.asarray(projected / (np.linalg.norm(projected, axis=-1, keepdims=True) + 1e-9))


def _pooled_edges(images: Pixels, windows: Floats) -> Floats:
    edges, pooled = _edges(images), []
    for centre, size in windows:
        cells = cut(edges, CELLS, centre, size)
        pooled.append((cells * MIRRORED if size[1] < 0 else cells).reshape(len(images), -1))
    return np.stack(pooled)


def _edges(images: Pixels) -> Floats:
    """Five channels, relative to local contrast: strength, direction, and unsigned direction."""
    soft = cut(images.astype(np.float32), EDGE_SIDE + 1)
    falling, rising = soft[:, 1:, 1:] - soft[:, :-1, :-1], soft[:, :-1, 1:] - soft[:, 1:, :-1]
    across, down = falling + rising, falling - rising
    strength = np.sqrt(across**2 + down**2) + 1e-3
    contrast = blur(strength, 2) + 0.3 * strength.mean(axis=(1, 2), keepdims=True)
    unsigned = (across**2 - down**2) / strength, 2 * across * down / strength
    return np.asarray(np.stack([strength, across, down, *unsigned], axis=1) / contrast[:, None])
