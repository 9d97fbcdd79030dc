"""The spectrum of an image: a 2-D DCT, a low-pass mask and log normalisation.

Usage
-----
>>> spectra(np.zeros((2, 128, 128), np.uint8)).shape
(2, 128, 128)

Why it is fast
--------------
The DCT is separable, ``B X B^T``, and the mask keeps a quarter of each axis. So `spectra` needs
only the first quarter of the rows of ``B``, and takes logarithms of a sixteenth of the values. The
masked rest is zero before standardising, and so one constant after it.
"""

from functools import cache

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from claimbench_reference.parallel import thread_map

Floats = NDArray[np.floating]

KEEP = 0.25
EPSILON = 1e-6
CHUNK = 64


def dct2(images: Floats) -> Floats:
    """The orthonormal DCT-II over the last two axes."""
    return np.asarray(scipy.fft.dctn(images, axes=(-2, -1), norm="ortho"))


def idct2(coefficients: Floats) -> Floats:
    """The inverse of `dct2`."""
    return np.asarray(scipy.fft.idctn(coefficients, axes=(-2, -1), norm="ortho"))


def low_pass(coefficients: Floats, keep: float = KEEP) -> Floats:
    """Zero all but the top-left corner, which spans ``keep`` of each axis."""
    height, width = (int(length * keep) for length in coefficients.shape[-2:])
    kept = np.zeros_like(coefficients)
    kept[..., :height, :width] = coefficients[..., :height, :width]
    return kept


def normalise(coefficients: Floats) -> Floats:
    """Compress magnitudes with ``log1p``, and standardise each sample."""
    return standardise(np.log1p(np.abs(coefficients)))


def standardise(samples: Floats) -> Floats:
    """Give each sample a mean of 0 and a deviation of 1, over the last two axes."""
    mean = samples.mean(axis=(-2, -1), keepdims=True)
    return np.asarray((samples - mean) / (samples.std(axis=(-2, -1), keepdims=True) + EPSILON))


def corner(images: NDArray[np.uint8], keep: float = KEEP) -> NDArray[np.float32]:
    """The kept DCT coefficients of 8-bit images, read as values from 0 to 1."""
    down, across = (dct_basis(length)[: int(length * keep)] for length in images.shape[-2:])
    return np.asarray((down / 255) @ images.astype(np.float32) @ across.T)


def spectra(images: NDArray[np.uint8], keep: float = KEEP) -> NDArray[np.float32]:
    """``normalise(low_pass(dct2(images / 255), keep))`` for a batch of 8-bit images.

    Parameters
    ----------
    images : uint8 array of shape (images, height, width)
    keep : float, default 0.25
        The share of each axis, from the lowest frequency, that the mask keeps.
    """
    result = np.empty(images.shape, np.float32)
    area = images.shape[1] * images.shape[2]

    def fill(start: int) -> None:
        logs = np.log1p(np.abs(corner(images[start : start + CHUNK], keep)))
        mean = logs.sum(axis=(1, 2), keepdims=True) / area
        masked = area - logs[0].size
        squares = np.square(logs - mean).sum(axis=(1, 2), keepdims=True) + masked * mean**2
        deviation = np.sqrt(squares / area) + EPSILON
        chunk = result[start : start + CHUNK]
        chunk[...] = -mean / deviation
        chunk[:, : logs.shape[1], : logs.shape[2]] = (logs - mean) / deviation

    thread_map(fill, range(0, len(images), CHUNK))
    return result


@cache
def dct_basis(length: int) -> NDArray[np.float32]:
    """The matrix of the orthonormal DCT-II: one row for each frequency."""
    return np.asarray(scipy.fft.dct(np.eye(length), axis=0, norm="ortho"), np.float32)
