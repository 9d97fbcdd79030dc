"""§2.1: the article says that the kept corner holds most of the energy, and names no font."""

import numpy as np

from claimbench import Measured, Suite, above
from claimbench_reference.dct import draw
from claimbench_studies.dct.spectrum import kept_energy

ARTICLE = {"share in the corner": 0.5}  # "most"

FAMILIES = {"mono": "DejaVuSansMono", "sans": "DejaVuSans", "serif": "DejaVuSerif"}
WEIGHTS = {"regular": "", "bold": "-Bold"}
SIZES = (11, 14, 17)
"""In pixels. The article's example no longer fits the canvas in the monospaced font at 18."""
FORMULAS = 50


def fonts(seed: int, family: str, weight: str, size: int) -> dict[str, object]:
    """Formulas shaped like the article's 3x + 2y = 12, in three DejaVu families. The first three
    columns are the share of energy in the kept corner. Without the constant term it is the same on
    black and on white, and so is the correlation of an image with what the corner restores."""
    numbers = np.random.default_rng(seed).integers([1, 1, 10], [10, 10, 100], (FORMULAS, 3))
    font = FAMILIES[family] + WEIGHTS[weight]
    ink = np.stack([draw(f"{a}x + {b}y = {c}", font, size) for a, b, c in numbers]) / 255
    on_black, on_white = kept_energy(ink), kept_energy(1 - ink)
    values = {
        "on black": on_black["corner"],
        "on white": on_white["corner"],
        "without the constant": on_black["corner, no constant"],
        "correlation": on_black["correlation"],
    }
    return {name: Measured(by_formula.mean()) for name, by_formula in values.items()}


def add_to(suite: Suite) -> None:
    table = suite.experiment(
        grid={"family": FAMILIES, "weight": WEIGHTS, "size": SIZES},
        seeds={"standard": 5},
        title="What the mask keeps, by font",
    )(fonts)
    table.plot("on black", "correlation", x="size")

    suite.claim(
        "dct.corner-energy",
        "Most of a text image's energy lies in the kept corner of its spectrum (§2.1).",
        [cell["on black"] for cell in table.cells],
        above(ARTICLE["share in the corner"]),
        anywhere=True,
        refuted_by="half of the energy or less on black, in every font, weight and size",
        note="White does not count: its constant term is so large that any text would pass. "
        "dct.reconstructs judges the share without that term.",
    )
    suite.claim(
        "dct.reconstructs",
        "The kept coefficients restore the main structure of a text image (§2.1).",
        [cell["correlation"] for cell in table.cells],
        above(ARTICLE["share in the corner"] ** 0.5),
        anywhere=True,
        refuted_by="a correlation of 0.707 or less in every font, weight and size",
        note="The main structure is read as over half of the image's variance. That is the share "
        "without the constant term, and the square of the correlation.",
    )
    suite.finding(
        "What the mask keeps depends on the font. Leaving out the background's constant term, it "
        "keeps {thin}% of the energy of regular monospaced text at 11 pixels, and {thick}% of bold "
        "text at 17.",
        when={"dct.reconstructs": "supported"},
        thin=100 * table.at(family="mono", weight="regular", size=11)["without the constant"],
        thick=100 * table.at(family="mono", weight="bold", size=17)["without the constant"],
    )
