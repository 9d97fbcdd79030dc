"""§7: the article proposes to find anomalies by their spectra, and does not try it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin_min, roc_auc_score

from claimbench import Dataset, Split, Suite
from claimbench_reference.dct import normalise, render
from claimbench_reference.dct.spectra import Floats, corner
from claimbench_studies.dct.inputs import Texts
from claimbench_studies.dct.pipeline import FEW_SEEDS


def _smudge(images: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.maximum(images, np.roll(images, 1, axis=2))


ANOMALIES: dict[str, Callable[[Texts], NDArray[np.uint8]]] = {
    "characters sorted": lambda texts: render(["".join(sorted(text)) for text in texts]),
    "text reversed": lambda texts: render([text[::-1] for text in texts]),
    "smudged": lambda texts: _smudge(render(texts)),
}


def anomalies(data: Split, anomaly: str, features: str) -> dict[str, object]:
    """Half of the test images are spoilt. An image's score is its distance to the nearest training
    image; AUC is how well that score finds the spoilt ones."""

    def describe(images: NDArray[np.uint8]) -> Floats:
        values = normalise(corner(images)) if features == "dct" else images.astype(np.float32)
        return values.reshape(len(images), -1)

    half = len(data.x_test) // 2
    images = np.concatenate([render(data.x_test[:half]), ANOMALIES[anomaly](data.x_test[half:])])
    _, distance = pairwise_distances_argmin_min(describe(images), describe(render(data.x_train)))
    return {"AUC": roc_auc_score(np.arange(len(images)) >= half, distance)}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"anomaly": ANOMALIES, "features": ["dct", "pixels"]},
        seeds=FEW_SEEDS,
        title="Finding anomalies",
    )(anomalies)
    table.plot("AUC")
