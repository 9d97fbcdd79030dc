"""§2.1: the article says that the DCT compacts energy better than the FFT, and gives no figure."""

import numpy as np
import scipy.fft

from claimbench import Dataset, Split, Suite, above
from claimbench_reference.dct import dct2
from claimbench_studies.dct.spectrum import BACKGROUNDS, KEPT, energy_share, per_text, sample_images
from claimbench_studies.needs import CLEAR_GAP


def dct_or_fft(data: Split, background: str) -> dict[str, object]:
    """The share of the non-constant energy that 33 x 33 real numbers hold, taken as the lowest
    frequencies (block) or the largest coefficients (top). A conjugate pair counts as two."""
    images = sample_images(data, background)
    images -= images.mean(axis=(1, 2), keepdims=True)
    side, cosine = KEPT + 1, dct2(images) ** 2
    fourier = np.abs(scipy.fft.fft2(images, norm="ortho")) ** 2
    centred = np.roll(fourier, (side // 2, side // 2), axis=(1, 2))
    values = {}
    for name, power in {"DCT": cosine, "FFT": centred}.items():
        largest = np.partition(power.reshape(len(power), -1), -(side**2))[:, -(side**2) :]
        values[f"{name} block"] = energy_share(power[:, :side, :side], power)
        values[f"{name} top"] = energy_share(largest, power)
    return per_text(data, values)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"background": BACKGROUNDS},
        seeds=3,
        id="dct-or-fft",
        title="The DCT beside the FFT",
    )(dct_or_fft)
    table.plot()

    black, shaded = table.at(background="black"), table.at(background="shaded")
    suite.claim(
        "dct.beats-fft",
        "The DCT compacts energy better than the FFT (§2.1).",
        [black[f"DCT {way}"] - black[f"FFT {way}"] for way in ("block", "top")],
        above(0, margin=CLEAR_GAP),
        anywhere=True,
        refuted_by="no more energy in the DCT's block or in its largest coefficients, with a "
        "point more ruled out",
    )
    suite.claim(
        "dct.boundary",
        "The DCT leaks less high frequency at image borders than the FFT (§2.1).",
        shaded["DCT block"] - shaded["FFT block"],
        above(0, margin=CLEAR_GAP),
        note="Tested on the shaded background: centred text has equal borders, so nothing to leak.",
        refuted_by="no more energy in the DCT's block on a shaded background, with a point more "
        "ruled out",
    )
