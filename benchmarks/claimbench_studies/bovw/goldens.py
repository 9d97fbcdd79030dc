"""Each stage of the pipeline on generated input. Every stage gets exact input of its own, so that
rounding in one cannot tip a choice in the next."""

import numpy as np
from numpy.typing import NDArray

from claimbench import Suite
from claimbench_reference.bovw import Codebook, DenseSift, Histograms, Located, linear_svm
from claimbench_studies.data.drawn_scenes import LAYOUTS, draw_scene


def _described() -> Located:
    image = draw_scene(LAYOUTS[4], np.random.default_rng(0))[:64, :88]
    return DenseSift(step=20).transform([image])[0]


def _clustered() -> tuple[list[Located], NDArray[np.int64]]:
    """Descriptors of unequal length in four distant clusters, which k-means cannot confuse."""
    rng = np.random.default_rng(0)
    clusters = rng.integers(4, size=200)
    values = rng.integers(60, size=(4, 16))[clusters] + rng.integers(3, size=(200, 16))
    values *= rng.integers(1, 4, size=(200, 1))
    return [Located(values.astype(np.uint8), np.zeros((200, 2), np.float32))], clusters


def sift() -> object:
    return _described().values


def keypoints() -> object:
    return _described().places


def codebook() -> object:
    images, _ = _clustered()
    fitted = Codebook(k=4).fit(images)
    return {"centres": fitted.centres_, "words": fitted.transform(images)[0].values.reshape(10, -1)}


def whitening() -> object:
    images, _ = _clustered()
    return Codebook(k=4, components=3).fit(images).embed(images[0].values[:8])


def pyramid() -> object:
    rng = np.random.default_rng(0)
    image = Located(rng.integers(3, size=100), rng.random((100, 2), np.float32))
    return {
        name: Histograms(3, 3, per_region).transform([image]).reshape(-1, 3)
        for name, per_region in [("whole", False), ("per region", True)]
    }


def svm() -> object:
    images, clusters = _clustered()
    return linear_svm().fit(images[0].values.astype(np.float64) / 255, clusters).coef_


def add_to(suite: Suite) -> None:
    suite.golden(rtol=0, atol=1)(sift)
    suite.golden()(keypoints)
    suite.golden(atol=1e-4)(codebook)
    suite.golden(atol=5e-3)(whitening)
    suite.golden()(pyramid)
    suite.golden(atol=5e-3)(svm)
