"""§2.1: the article says that ORB detects keypoints faster than SIFT, and gives no figure."""

from collections.abc import Callable

import cv2

from claimbench import Dataset, Split, Suite, below, timed
from claimbench_studies.bovw.data import evenly_spaced
from claimbench_studies.bovw.pipeline import TIMING_SEEDS

TIMED_IMAGES = 20
DETECTORS: dict[str, Callable[[], cv2.Feature2D]] = {"SIFT": cv2.SIFT.create, "ORB": cv2.ORB.create}


def detect_time(data: Split, detector: str) -> dict[str, object]:
    """Seconds for OpenCV to detect keypoints in 20 training images."""
    detect, images = DETECTORS[detector]().detect, evenly_spaced(data.x_train, TIMED_IMAGES)
    return {"seconds": timed(lambda: [detect(image, None) for image in images], repeats=3)}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"detector": DETECTORS},
        seeds=TIMING_SEEDS,
        id="detect-time",
        priority=1,
        title="Keypoint detection time",
        role="background",
    )(detect_time)
    table.plot()
    suite.claim(
        "bovw.orb-faster",
        "ORB detects keypoints faster than SIFT (§2.1).",
        table.at(detector="ORB")["seconds"] / table.at(detector="SIFT")["seconds"],
        below(1, margin=0.1),
        refuted_by="no saving, and one of a tenth ruled out",
    )
