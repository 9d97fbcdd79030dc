"""§2.2: the article says that each choice in rendering moves the spectrum, and gives no figure."""

import numpy as np

from claimbench import Dataset, Split, Suite, above
from claimbench_reference.dct import dct2, draw, low_pass, normalise
from claimbench_reference.dct.spectra import Floats
from claimbench_studies.dct.pipeline import MAIN_SEEDS
from claimbench_studies.dct.spectrum import KEPT, SAMPLE, energy_share, per_text, sample_images

RENDERINGS = {
    "bold font": lambda text: draw(text, font="DejaVuSansMono-Bold"),
    "size 11": lambda text: draw(text, size=11),
    "1-bit": lambda text: draw(text, antialias=False),
    "wider margin": lambda text: draw(text, side=160),
}


def rendering(data: Split, change: str) -> dict[str, object]:
    """How far one change of rendering moves the kept, normalised spectrum, relative to its length,
    and how it changes the share of energy above half the highest frequency."""

    def describe(images: Floats) -> tuple[Floats, Floats]:
        coefficients = dct2(images)
        kept = normalise(coefficients[:, :KEPT, :KEPT]).reshape(len(images), -1)
        return kept, 1 - energy_share(low_pass(coefficients, 0.5) ** 2, coefficients**2)

    changed = np.stack([RENDERINGS[change](text) for text in data.x_test[:SAMPLE]]) / 255
    (before, high_before), (after, high_after) = describe(sample_images(data)), describe(changed)
    moved = np.linalg.norm(after - before, axis=1) / np.linalg.norm(before, axis=1)
    return per_text(data, {"moved": moved, "high-frequency gain": high_after - high_before})


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"change": RENDERINGS}, seeds=MAIN_SEEDS)(rendering)
    suite.claim(
        "dct.render-matters",
        "Font, size, anti-aliasing and margin each change the spectrum (§2.2).",
        [table.at(change=change)["moved"] for change in RENDERINGS],
        above(0.01),
    )
    suite.claim(
        "dct.binary-noise",
        "1-bit rendering adds high-frequency energy (§2.2).",
        table.at(change="1-bit")["high-frequency gain"],
        above(0),
    )
