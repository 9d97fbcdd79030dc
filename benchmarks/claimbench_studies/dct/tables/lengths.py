"""§2.2: the article says to keep one font size when texts differ widely in length."""

from claimbench import Dataset, Split, Suite, above
from claimbench_studies.dct.inputs import IMAGES
from claimbench_studies.dct.pipeline import FEW_TESTS, HURTS, TRAINED, classify, spectrum_alone


def lengths(data: Split, seed: int, profile: str, image: str) -> dict[str, object]:
    """Formulas of 8 to 17 characters, classified from the spectrum alone. They are drawn at one
    size, as padding them would ensure, or each scaled to fill the canvas. Variance is that of each
    value of the spectrum across texts, averaged."""
    variance = IMAGES[image](data.x_test[:FEW_TESTS]).var(axis=0).mean()
    return classify(data, spectrum_alone(image), seed, profile).metrics() | {"variance": variance}


def add_to(suite: Suite, uneven: Dataset) -> None:
    table = suite.experiment(
        uneven,
        grid={"image": ["dct", "dct, scaled to fit"]},
        seeds={"standard": 5},
        title="Texts of unequal length",
    )(lengths)
    table.plot("accuracy", baseline={"image": "dct"})

    one_size, scaled = table.cells
    suite.claim(
        "dct.pad-length",
        "When texts differ widely in length, scaling each to fit adds variance to the spectra and "
        "hurts learning (§2.2).",
        [scaled["variance"] - one_size["variance"], scaled["accuracy"] - one_size["accuracy"]],
        [above(0), HURTS],
        needs=TRAINED,
        refuted_by="no more variance, or no loss of accuracy with one of a point ruled out",
        note="Scaling also makes short texts larger, which by itself changes what the mask keeps.",
    )
