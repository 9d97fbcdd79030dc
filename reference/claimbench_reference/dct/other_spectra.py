"""Wavelet and Gabor spectra, each as wide as the DCT's kept corner: a quarter of the image."""

import numpy as np
import pywt
import scipy.fft
from numpy.typing import NDArray

from claimbench_reference.dct.spectra import CHUNK, Floats, normalise
from claimbench_reference.parallel import thread_map

GABOR_FREQUENCY = 0.2
"""Cycles a pixel: about one for each stroke and gap of 12-pixel text."""
GABOR_BANDWIDTH = 0.08


def wavelet_spectra(images: NDArray[np.uint8]) -> Floats:
    """The coarse corner of a three-level Haar transform: its approximation and first details."""

    def transform(chunk: NDArray[np.uint8]) -> Floats:
        coarse = pywt.wavedec2(chunk / np.float32(255), "haar", level=3)[:2]
        return normalise(pywt.coeffs_to_array(coarse, axes=(-2, -1))[0])

    return np.concatenate(thread_map(transform, _chunks(images)))


def gabor_spectra(images: NDArray[np.uint8]) -> Floats:
    """Gabor energy at 0, 45, 90 and 135 degrees, pooled over 8 x 8 pixels, as four quadrants."""
    height, width = images.shape[1:]
    down, across = np.meshgrid(*map(scipy.fft.fftfreq, (height, width)), indexing="ij")

    def gain(angle: float) -> Floats:
        centre = GABOR_FREQUENCY * np.exp(1j * angle)
        distance = np.abs(across + 1j * down - centre)
        return np.asarray(np.exp(-0.5 * (distance / GABOR_BANDWIDTH) ** 2), np.float32)

    gains = [gain(np.pi * turn / 4) for turn in range(4)]

    def transform(chunk: NDArray[np.uint8]) -> Floats:
        fourier = scipy.fft.fft2(chunk / np.float32(255))
        maps = []
        for gains_at_angle in gains:
            energy = np.abs(scipy.fft.ifft2(fourier * gains_at_angle, overwrite_x=True))
            rows = energy.reshape(-1, height // 8, 8, width).sum(axis=2)
            maps.append(rows.reshape(-1, height // 8, width // 8, 8).sum(axis=3))
        return normalise(np.block([maps[:2], maps[2:]]))

    return np.concatenate(thread_map(transform, _chunks(images)))


def _chunks(images: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    return [images[start : start + CHUNK] for start in range(0, len(images), CHUNK)]
