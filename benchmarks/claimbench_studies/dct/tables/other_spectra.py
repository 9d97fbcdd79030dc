"""§7: the article proposes wavelets and Gabor filters in place of the DCT, and tries neither."""

from claimbench import Dataset, Split, Suite
from claimbench_studies.dct.pipeline import FEW_SEEDS, classify, spectrum_alone


def other_spectra(data: Split, seed: int, profile: str, image: str) -> dict[str, object]:
    """Classification from a spectrum alone. Each has 32 x 32 values that vary: the DCT's corner,
    the coarse corner of a Haar transform, or pooled Gabor energy at four angles."""
    return classify(data, spectrum_alone(image), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"image": ["dct", "wavelet", "gabor"]},
        seeds=FEW_SEEDS,
        id="other-spectra",
        title="Wavelet and Gabor spectra",
    )(other_spectra)
    table.plot("accuracy", baseline={"image": "dct"})
