"""§2.1, §2.3 and §5.2: statements about the transform that one computation settles."""

import inspect
from collections.abc import Callable

import numpy as np
import scipy.fft
import scipy.fftpack
import torch

from claimbench import Exact, Quantity, Suite, about, above, exactly
from claimbench_reference.dct import dct2, losses, low_pass, normalise, render
from claimbench_reference.dct.spectra import Floats
from claimbench_studies.dct.pipeline import NEGLIGIBLE


def _image(text: str = "3x + 2y = 12") -> Floats:
    return np.asarray(render([text])[0] / 255)


def gap_from_rows_then_columns() -> float:
    """The largest difference between the 2-D transform and two 1-D ones."""
    by_axis = scipy.fft.dct(scipy.fft.dct(_image(), axis=1, norm="ortho"), axis=0, norm="ortho")
    return float(np.abs(dct2(_image()) - by_axis).max())


def unnormalised_gain(margin: int) -> float:
    """How much longer the spectrum is than the padded image, without ``norm="ortho"``."""
    image = np.pad(_image(), margin)
    return float(np.linalg.norm(scipy.fft.dctn(image)) / np.linalg.norm(image))


def parameters_not_shared() -> int:
    """How many parameters of ``dct`` only one of scipy's two modules has."""
    old, new = (
        set(inspect.signature(module.dct).parameters) for module in (scipy.fftpack, scipy.fft)
    )
    return len(old ^ new)


def nan_share_with_log() -> float:
    """The share of a normalised spectrum that is NaN, with log in place of log1p."""
    with np.errstate(all="ignore"):
        logs = np.log(np.abs(low_pass(dct2(_image()))))
        return float(np.isnan((logs - logs.mean()) / logs.std()).mean())


def distance_ratio(power: float) -> float:
    """The distance between two formulas' spectra, over that between their pixels."""
    first, second = torch.tensor(_image()), torch.tensor(_image("7a - 4 = 9/b"))
    return float(
        losses.spectral_distance(first, second, power) / ((first - second).abs() ** power).mean()
    )


FACTS: dict[str, Callable[[], float]] = {
    "largest imaginary part, DCT": lambda: np.abs(np.imag(dct2(_image()))).max(),
    "largest imaginary part, FFT": lambda: np.abs(scipy.fft.fft2(_image()).imag).max(),
    "gap from rows, then columns": gap_from_rows_then_columns,
    "energy ratio, ortho": lambda: float(np.sum(dct2(_image()) ** 2) / np.sum(_image() ** 2)),
    "unnormalised gain, side 256 over 128": lambda: unnormalised_gain(64) / unnormalised_gain(0),
    "fftpack's docs say legacy": lambda: "legacy" in str(scipy.fftpack.__doc__).lower(),
    "dct parameters not in both modules": parameters_not_shared,
    "NaN share with log": nan_share_with_log,
    "NaN share with log1p": lambda: np.isnan(normalise(low_pass(dct2(_image())))).mean(),
    "spectral over pixel distance, power 1": lambda: distance_ratio(1),
    "spectral over pixel distance, power 2": lambda: distance_ratio(2),
    "spectral over pixel distance, power 4": lambda: distance_ratio(4),
}


def transform(of: str) -> dict[str, object]:
    """Properties of the transform, on the article's example formula."""
    return {"value": Exact(FACTS[of]())}


def add_to(suite: Suite) -> None:
    table = suite.experiment(
        grid={"of": FACTS}, seeds=1, title="Facts about the transform", role="background"
    )(transform)
    table.plot()

    def fact(name: str) -> Quantity:
        return table.at(of=name)["value"]

    suite.claim(
        "dct.real-output",
        "The DCT is real, and the FFT complex (§2.1).",
        [fact("largest imaginary part, DCT"), fact("largest imaginary part, FFT")],
        [exactly(0), above(0)],
        refuted_by="an imaginary part in the DCT, or none in the FFT",
    )
    suite.claim(
        "dct.fftpack-legacy",
        "scipy.fftpack is legacy, and its parameters differ from scipy.fft's (§2.1).",
        [fact("fftpack's docs say legacy"), fact("dct parameters not in both modules")],
        above(0),
        refuted_by="docs that do not call it legacy, or the same parameters in both",
    )
    suite.claim(
        "dct.separable",
        "The 2-D DCT equals a DCT of the rows, then of the columns (§2.1).",
        fact("gap from rows, then columns"),
        NEGLIGIBLE,
        refuted_by="a difference of 0.0001 or more",
    )
    suite.claim(
        "dct.ortho-energy",
        'A DCT with norm="ortho" keeps energy (§2.1).',
        fact("energy ratio, ortho"),
        about(1, within=1e-9),
        refuted_by="a change in energy of more than a billionth",
    )
    suite.claim(
        "dct.unnormalised-scale",
        'Without norm="ortho", the scale of the coefficients depends on image size (§2.1).',
        fact("unnormalised gain, side 256 over 128"),
        above(1.01),
        refuted_by="a gain that grows by 1% or less when the side doubles",
    )
    suite.claim(
        "dct.log-nan",
        "Normalising the spectrum with log in place of log1p gives NaN (§2.3).",
        [fact("NaN share with log"), fact("NaN share with log1p")],
        [above(0), exactly(0)],
        refuted_by="no NaN with log, or any with log1p",
    )
