"""§2.2: the article says that each choice in rendering moves the spectrum, and gives no figure."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from claimbench import Dataset, Split, Suite, above
from claimbench_reference.dct import dct2, draw, low_pass, normalise
from claimbench_reference.dct.spectra import Floats
from claimbench_studies.dct.spectrum import KEPT, SAMPLE, energy_share, per_text
from claimbench_studies.needs import CLEAR_GAP

Drawer = Callable[[str], NDArray[np.uint8]]


def binarised(text: str, threshold: int) -> NDArray[np.uint8]:
    """The ``text``, white where its grey level reaches ``threshold`` and black elsewhere."""
    return np.where(draw(text) >= threshold, 255, 0).astype(np.uint8)


RENDERINGS: dict[str, tuple[Drawer, Drawer]] = {
    "bold font": (draw, partial(draw, font="DejaVuSansMono-Bold")),
    "size 11": (draw, partial(draw, size=11)),
    "1-bit": (draw, partial(draw, antialias=False)),
    "wider margin": (draw, partial(draw, side=160)),
    "binarised at 128": (draw, partial(binarised, threshold=128)),
    "threshold from 128 to 96": (
        partial(binarised, threshold=128),
        partial(binarised, threshold=96),
    ),
}
"""How a text is drawn before and after each change."""


def rendering(data: Split, change: str) -> dict[str, object]:
    """How far one change of rendering moves the kept, normalised spectrum, relative to its length,
    and how it changes the share of energy above half the highest frequency."""

    def describe(drawer: Drawer) -> tuple[Floats, Floats]:
        images = np.stack([drawer(text) for text in data.x_test[:SAMPLE]]) / 255
        coefficients = dct2(images)
        kept = normalise(coefficients[:, :KEPT, :KEPT]).reshape(len(images), -1)
        return kept, 1 - energy_share(low_pass(coefficients, 0.5) ** 2, coefficients**2)

    (before, high_before), (after, high_after) = map(describe, RENDERINGS[change])
    moved = np.linalg.norm(after - before, axis=1) / np.linalg.norm(before, axis=1)
    return per_text(data, {"moved": moved, "high-frequency gain": high_after - high_before})


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"change": RENDERINGS}, seeds=3, title="Choices in rendering"
    )(rendering)
    table.plot("moved", "high-frequency gain")
    suite.claim(
        "dct.render-matters",
        "Font, size, anti-aliasing, margin and binarisation threshold each change the spectrum "
        "(§2.2).",
        [table.at(change=change)["moved"] for change in RENDERINGS],
        above(0.01),
        refuted_by="one of them moving the spectrum by 1% of its length or less",
    )
    suite.claim(
        "dct.binary-noise",
        "Binarising the image adds high-frequency energy (§2.2).",
        [table.at(change=way)["high-frequency gain"] for way in ("1-bit", "binarised at 128")],
        above(0, margin=CLEAR_GAP),
        refuted_by="no gain from 1-bit rendering or from a threshold, with one of a point ruled "
        "out",
    )
