"""The dct article's recipe on stock libraries: the peer for our results and our speed."""

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct

from claimbench_reference.dct import draw


def patches_one_at_a_time(text: str) -> NDArray[np.float64]:
    """The 64 patches of one text's normalised spectrum."""
    coefficients = dct(dct(draw(text) / 255, axis=0, norm="ortho"), axis=1, norm="ortho")
    coefficients[32:] = coefficients[:, 32:] = 0
    logs = np.log1p(np.abs(coefficients))
    spectrum = (logs - logs.mean()) / (logs.std() + 1e-6)
    return np.asarray(spectrum.reshape(8, 16, 8, 16).swapaxes(1, 2).reshape(64, 256))
