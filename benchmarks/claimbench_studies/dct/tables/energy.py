"""§2.1 and §2.3: how much of a text image the kept corner of its spectrum holds."""

from typing import TYPE_CHECKING

import numpy as np

from claimbench import Dataset, Detail, Details, Split, Suite, above
from claimbench_reference.dct import dct2, idct2, low_pass, normalise, render
from claimbench_studies.dct.spectrum import BACKGROUNDS, kept_energy, per_text, sample_images

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ARTICLE = {"largest coefficient": 200}  # "several hundred"


def energy(data: Split, background: str) -> dict[str, object]:
    """The share of energy in the kept corner, with and without the constant term; the correlation
    of an image with its reconstruction from that corner; and the largest and the median
    coefficient, for pixels from 0 to 1. A shaded background runs from grey to white."""
    images = sample_images(data, background)
    coefficients = dct2(images)
    values = {
        **kept_energy(images),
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


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"background": BACKGROUNDS}, seeds=3, title="What the mask keeps of our images"
    )(energy)
    table.plot()
    table.figure(examples)

    black, white = table.at(background="black"), table.at(background="white")
    suite.claim(
        "dct.dynamic-range",
        "For pixels in [0, 1], the largest DCT coefficients may reach several hundred (§2.3).",
        [cell["largest"] for cell in (black, white)],
        above(ARTICLE["largest coefficient"]),
        anywhere=True,
        if_refuted="An orthonormal coefficient of a 128 x 128 image of such pixels cannot pass "
        "128. Several hundred takes pixels from 0 to 255, or no normalisation.",
        refuted_by="a largest coefficient under 200 on both black and white",
    )
