"""§2.1 and §2.3: how much of a text image the kept corner of its spectrum holds."""

from typing import TYPE_CHECKING

import numpy as np

from claimbench import Dataset, Detail, Details, Experiment, Split, Suite, above
from claimbench_reference.dct import dct2, idct2, low_pass, normalise, render
from claimbench_studies.dct.pipeline import MAIN_SEEDS
from claimbench_studies.dct.spectrum import BACKGROUNDS, energy_share, per_text, sample_images
from claimbench_studies.dct.tables.controls import LINEAR

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ARTICLE = {"share in the corner": 0.5, "largest coefficient": 200}  # "most", "several hundred"


def energy(data: Split, background: str) -> dict[str, object]:
    """The share of energy in the kept corner, with and without the constant term; the correlation
    of an image with its reconstruction from that corner; and the largest and the median
    coefficient, for pixels from 0 to 1. A shaded background runs from grey to white."""
    images = sample_images(data, background)
    coefficients = dct2(images)
    varying = dct2(images - images.mean(axis=(1, 2), keepdims=True)) ** 2
    restored = idct2(low_pass(coefficients))
    correlations = [
        np.corrcoef(image.ravel(), copy.ravel())[0, 1]
        for image, copy in zip(images, restored, strict=True)
    ]
    values = {
        "corner": energy_share(low_pass(coefficients) ** 2, coefficients**2),
        "corner, no constant": energy_share(low_pass(varying), varying),
        "correlation": np.array(correlations),
        "largest": np.abs(coefficients).max(axis=(1, 2)),
        "median": np.median(np.abs(coefficients), axis=(1, 2)),
    }
    return {**per_text(data, values), "texts": Detail(data.x_test[:4])}


def examples(figure: "Figure", details: Details) -> None:
    """Test texts, their whole spectra, what the mask keeps, and the images restored from that."""
    images = render(next(iter(details.values()))[0]["texts"]) / 255
    kept = low_pass(dct2(images))
    rows = {
        "rendered": (images, "gray"),
        "spectrum": (normalise(dct2(images)), "magma"),
        "masked": (normalise(kept), "magma"),
        "restored": (idct2(kept), "gray"),
    }
    figure.set_size_inches(7, 7)
    grid = figure.subplots(len(rows), len(images), squeeze=False)
    for panels, (label, (pictures, colours)) in zip(grid, rows.items(), strict=True):
        panels[0].set_ylabel(label)
        for panel, picture in zip(panels, pictures, strict=True):
            panel.imshow(picture, cmap=colours, vmax=np.quantile(picture, 0.995))
            panel.set(xticks=[], yticks=[])


def add_to(suite: Suite, data: Dataset, controls: Experiment) -> None:
    table = suite.experiment(data, grid={"background": BACKGROUNDS}, seeds=MAIN_SEEDS)(energy)
    table.figure(examples)

    black, white = table.at(background="black"), table.at(background="white")
    suite.claim(
        "dct.corner-energy",
        "Most of a text image's energy lies in the kept corner (§2.1).",
        [cell[name] for name in ("corner", "corner, no constant") for cell in (black, white)],
        above(ARTICLE["share in the corner"]),
        anywhere=True,
        note="A white background's energy is nearly all in the constant term, which carries no "
        "text.",
    )
    suite.claim(
        "dct.reconstructs",
        "The kept coefficients restore the main structure (§2.1).",
        black["correlation"],
        above(0.5**0.5),
        if_refuted="The restored image shows where the text lies and how long it is, but strokes "
        "one pixel wide are finer than the kept frequencies. Larger or bolder text would keep "
        "more.",
        note="The main structure is read as more than half of the image's variance.",
    )
    suite.claim(
        "dct.dynamic-range",
        "For pixels in [0, 1], coefficients may run from several hundred down to 0.01 (§2.3).",
        [cell["largest"] for cell in (black, white)],
        above(ARTICLE["largest coefficient"]),
        anywhere=True,
        if_refuted="An orthonormal coefficient of a 128 x 128 image of such pixels cannot pass "
        "128. Several hundred takes pixels from 0 to 255, or no normalisation. The range is still "
        "wide.",
    )
    suite.finding(
        "The masked spectrum loses much of the text. The Transformer gets {spectrum} from it and "
        "{pixels} from raw pixels, and a linear model on the spectrum gets {linear}.",
        when={"dct.reconstructs": "refuted"},
        spectrum=controls.at(model="spectrum alone")["accuracy"],
        pixels=controls.at(model="raw pixels alone")["accuracy"],
        linear=controls.at(model=LINEAR)["accuracy"],
    )
    suite.finding(
        "Most of the energy lies in the kept corner only on a white background, whose constant "
        "term holds no text. Of the rest, the corner keeps {share}%.",
        when={"dct.corner-energy": "supported", "dct.reconstructs": "refuted"},
        share=100 * white["corner, no constant"],
    )
