"""§2.1: the article says that SIFT withstands rotation, scale and lighting, and gives no figure."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin, pairwise_distances_argmin_min

from claimbench import Dataset, Measured, Split, Suite, above
from claimbench_reference.bovw import Located, detected_sift, opencv_sift
from claimbench_reference.bovw.sift import grid_places
from claimbench_studies.bovw.data import Image, evenly_spaced
from claimbench_studies.bovw.pipeline import ARTICLE_STEP, COSTLY_SEEDS
from claimbench_studies.data.scenes import KEYPOINT_SIZE

IMAGES = 8
TOLERANCE = 5  # pixels: no point is further than this from the dense grid
CHANGES = {  # degrees, scale, brightness
    "turned 45 degrees": (45, 1, 1),
    "scaled to 60%": (0, 0.6, 1),
    "half as bright": (0, 1, 0.5),
}


def _dense(image: Image) -> Located:
    return Located(opencv_sift(image), grid_places(*image.shape, ARTICLE_STEP, KEYPOINT_SIZE))


KEYPOINTS: dict[str, Callable[[Image], Located]] = {"detected": detected_sift, "dense": _dense}


def matches(image: Image, keypoints: str, change: str) -> NDArray[np.bool_]:
    """For each keypoint of the changed image that has a counterpart, whether it matches it."""
    (angle, scale, brightness), size = CHANGES[change], image.shape[::-1]
    warp = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, scale)
    changed = cv2.warpAffine(image, warp, size, borderMode=cv2.BORDER_REFLECT) * brightness
    before, after = KEYPOINTS[keypoints](image), KEYPOINTS[keypoints](changed.astype(np.uint8))
    if not (len(before.values) and len(after.values)):
        return np.empty(0, np.bool_)
    known, moved = (described.places[:, ::-1] * size for described in (before, after))
    expected = (moved - warp[:, 2]) @ np.linalg.inv(warp[:, :2]).T
    found = known[pairwise_distances_argmin(after.values, before.values)]
    has_counterpart = pairwise_distances_argmin_min(expected, known)[1] <= TOLERANCE
    return np.asarray(np.linalg.norm(found - expected, axis=1)[has_counterpart] <= TOLERANCE)


def matching(data: Split, keypoints: str, change: str) -> dict[str, object]:
    """OpenCV's SIFT on 8 test images and changed copies. Of the copy's keypoints that have a
    counterpart within 5 pixels, the share whose nearest descriptor is at that place."""
    images = evenly_spaced(data.x_test, IMAGES)
    matched = np.concatenate([matches(image, keypoints, change) for image in images])
    return {"share matched": Measured(matched.sum() / max(len(matched), 1))}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"keypoints": KEYPOINTS, "change": CHANGES},
        seeds=COSTLY_SEEDS,
        title="SIFT under rotation, scale and lighting",
    )(matching)
    table.plot("share matched")

    detected, dense = (
        [table.at(keypoints=keypoints, change=change)["share matched"] for change in CHANGES]
        for keypoints in ("detected", "dense")
    )
    refuted_by = "under half of the keypoints matching after one of the three changes"
    suite.claim(
        "bovw.sift-robust",
        "SIFT withstands rotation, scale and lighting (§2.1).",
        detected,
        above(0.5),
        refuted_by=refuted_by,
        note="This is SIFT as a whole, with its detector.",
    )
    suite.claim(
        "bovw.sift-robust-dense",
        "SIFT still withstands rotation, scale and lighting on a dense grid.",
        dense,
        above(0.5),
        own=True,
        refuted_by=refuted_by,
        note="The article does not say so. We ask because it picks SIFT for that tolerance, and "
        "then uses a grid.",
        if_refuted="The detector gives each keypoint an angle and a size. A grid fixes both.",
    )
