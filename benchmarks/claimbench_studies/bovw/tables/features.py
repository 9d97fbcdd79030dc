"""§1.1, §2.1 and §2.2: what describes an image.

The article gives no figures. It ranks pixels below ORB, ORB below SIFT, detected keypoints below a
dense grid, and all of those, on some tasks, below a pretrained CNN.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from claimbench import Dataset, Split, Suite, Unavailable, above, stage
from claimbench_reference.bovw import Codebook, Located, detected_orb, detected_sift, unit_rows
from claimbench_reference.bovw.codebook import Norm
from claimbench_reference.parallel import thread_map
from claimbench_studies.bovw.data import Image
from claimbench_studies.bovw.gains import claim_better, gains
from claimbench_studies.bovw.pipeline import (
    COSTLY_SEEDS,
    Features,
    K,
    bags,
    histograms,
    words,
)
from claimbench_studies.bovw.scoring import FIXED, TUNED, score
from claimbench_studies.bovw.weights import resnet18_weights
from claimbench_studies.needs import CLEAR_GAP

if TYPE_CHECKING:
    from claimbench_reference.bovw.resnet import ResNet18

THUMBNAIL = (16, 16)


def _pixels(data: Split, seed: int) -> Features:
    def thumbnails(images: list[Image]) -> NDArray[np.float32]:
        small = [
            cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA).ravel() for image in images
        ]
        return unit_rows(small - np.mean(small, axis=1, keepdims=True))

    return thumbnails(data.x_train), thumbnails(data.x_test)


def _detected(detect: Callable[[Image], Located], norm: Norm, data: Split, seed: int) -> Features:
    described = thread_map(detect, data.x_train), thread_map(detect, data.x_test)
    found = sum(len(image.values) for image in described[0])
    if not found:
        raise Unavailable("The detector finds no keypoint in these images. Use larger ones.")
    return bags(described, Codebook(min(K, found), random_state=seed, norm=norm))


@cache
def _resnet_model(weights: Path) -> "ResNet18":
    from claimbench_reference.bovw.resnet import load_resnet18  # imports torch

    return load_resnet18(weights)


@stage()
def _resnet_row(image: Image, weights: str) -> NDArray[np.float32]:
    """A stage for each image, since every seed divides the same images anew."""
    from claimbench_reference.bovw.resnet import cnn_features  # imports torch

    return cnn_features(_resnet_model(Path(weights)), [image])


def _resnet(data: Split, seed: int) -> Features:
    weights = str(resnet18_weights())
    return [
        unit_rows(np.vstack([_resnet_row(image, weights) for image in part]))
        for part in (data.x_train, data.x_test)
    ]


FEATURES: dict[str, Callable[[Split, int], Features]] = {
    "pixels": _pixels,
    "detected ORB": partial(_detected, detected_orb, "none"),
    "detected SIFT": partial(_detected, detected_sift, "l2"),
    "dense SIFT": lambda data, seed: histograms(words(data, K, seed)),
    "ResNet-18": _resnet,
}


def features(data: Split, seed: int, of: str) -> dict[str, object]:
    """What the SVM is given. Local features become histograms of 400 words; the detectors are
    OpenCV's, with its defaults. Pixels are a centred 16 x 16 thumbnail, and ResNet-18 is the pooled
    last layer of a model trained on ImageNet, both of unit length."""
    return score([FEATURES[of](data, seed)], data)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"of": FEATURES}, seeds=COSTLY_SEEDS, title="What describes an image"
    )(features)
    table.plot(FIXED, TUNED)

    dense, detected = table.at(of="dense SIFT"), table.at(of="detected SIFT")
    claim_better(
        suite,
        "bovw.pixels-poor",
        "Raw pixels classify far worse than a bag of visual words (§1.1).",
        gains(dense, table.at(of="pixels")),
        above(0.1),
        refuted_by="a gap of under 10 points",
    )
    claim_better(
        suite,
        "bovw.sift-beats-orb",
        "SIFT descriptors are more informative than ORB's (§2.1).",
        gains(detected, table.at(of="detected ORB")),
        note="Each is used with its own detector, so this compares the two methods as wholes.",
    )
    claim_better(
        suite,
        "bovw.cnn-better",
        "Pretrained CNN features beat SIFT on some tasks (§2.1).",
        gains(table.at(of="ResNet-18"), dense),
        if_refuted="That is for this task and this small model. The article claims only some "
        "tasks.",
    )
    claim_better(
        suite,
        "bovw.dense-beats-sparse",
        "Dense sampling clearly beats detected keypoints (§2.2).",
        gains(dense, detected),
        above(CLEAR_GAP),
        refuted_by="a gain of under a point",
    )
