"""What the tables on the transform (§2) share. They use 200 test texts a seed."""

import numpy as np

from claimbench import PerExample, Split
from claimbench_reference.dct import dct2, idct2, low_pass, render
from claimbench_reference.dct.rendering import SIDE
from claimbench_reference.dct.spectra import KEEP, Floats

SAMPLE = 200
KEPT = int(KEEP * SIDE)
BACKGROUNDS = ("black", "white", "shaded")


def sample_images(data: Split, background: str = "black") -> Floats:
    """The sample's images on one of `BACKGROUNDS`, with pixels from 0 to 1."""
    ink = render(data.x_test[:SAMPLE]) / 255
    shading = np.linspace(0.5, 1, SIDE)
    return {"black": ink, "white": 1 - ink, "shaded": (1 - ink) * shading}[background]


def per_text(data: Split, values: dict[str, Floats]) -> dict[str, object]:
    """Mark each array as holding one value for each text of the sample."""
    return {name: PerExample(value, of=data.x_test[:SAMPLE]) for name, value in values.items()}


def kept_energy(images: Floats) -> dict[str, Floats]:
    """What the corner keeps of each image: shares of energy, and the correlation once restored."""
    varying = images - images.mean(axis=(1, 2), keepdims=True)
    power, varying_power = dct2(images) ** 2, dct2(varying) ** 2
    restored = idct2(low_pass(dct2(images)))
    correlations = [
        np.corrcoef(image.ravel(), copy.ravel())[0, 1]
        for image, copy in zip(images, restored, strict=True)
    ]
    return {
        "corner": energy_share(low_pass(power), power),
        "corner, no constant": energy_share(low_pass(varying_power), varying_power),
        "correlation": np.array(correlations),
    }


def energy_share(part: Floats, whole: Floats) -> Floats:
    """For each image, the sum of ``part`` over that of ``whole``."""
    return np.asarray(part.reshape(len(part), -1).sum(axis=1) / whole.sum(axis=(1, 2)))
