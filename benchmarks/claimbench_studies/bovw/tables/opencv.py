"""§2 and §6.2: statements about OpenCV that one computation settles."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from claimbench import Exact, Suite, above, below, between, exactly
from claimbench_reference.bovw import opencv_sift
from claimbench_studies.bovw.data import noise

ARTICLE = {"width of a SIFT descriptor": 128, "columns that a keypoint of size 16 sees": 16}


def reach(size: float) -> int:
    """How many columns of an image can each, alone, change the descriptor at its centre."""
    image, sift = noise(160, 160), cv2.SIFT.create()

    def describe(inverted: int | None) -> NDArray[np.generic]:
        changed = np.where(np.arange(160) == inverted, ~image, image)
        return np.asarray(sift.compute(changed, [cv2.KeyPoint(80, 80, size)])[1])

    unchanged = describe(None)
    return sum(not np.array_equal(describe(column), unchanged) for column in range(160))


def lengths() -> NDArray[np.float32]:
    """The L2 norms of descriptors, as OpenCV gives them."""
    return np.asarray(np.linalg.norm(opencv_sift(noise(64, 64)), axis=1))


def raises_on_colour(detect: bool) -> bool:
    """Whether SIFT refuses a colour image, at detected keypoints or at a given one."""
    sift, image = cv2.SIFT.create(), noise(64, 64, 3)
    try:
        if detect:
            sift.detectAndCompute(image, None)
        else:
            sift.compute(image, [cv2.KeyPoint(32, 32, 16)])
    except cv2.error:
        return True
    return False


FACTS: dict[str, Callable[[], float]] = {
    "width of a SIFT descriptor": lambda: opencv_sift(noise(32, 32)).shape[1],
    "width of an ORB descriptor, in bytes": lambda: cv2.ORB.create().descriptorSize(),
    "columns that a keypoint of size 16 sees": lambda: reach(16),
    "columns that a keypoint of size 16/6 sees": lambda: reach(16 / 6),
    "mean length of a descriptor": lambda: lengths().mean(),
    "longest descriptor over shortest": lambda: lengths().max() / lengths().min(),
    "compute raises on colour": lambda: raises_on_colour(detect=False),
    "detectAndCompute raises on colour": lambda: raises_on_colour(detect=True),
}


def opencv(of: str) -> dict[str, object]:
    """Properties of OpenCV's descriptors, on images of noise. For a yes or no, 1 is yes."""
    return {"value": Exact(FACTS[of]())}


def add_to(suite: Suite) -> None:
    table = suite.experiment(
        grid={"of": FACTS}, seeds={"standard": 1}, title="Facts about OpenCV", role="background"
    )(opencv)
    table.plot()

    fact = {name: table.at(of=name)["value"] for name in FACTS}
    sift_width = fact["width of a SIFT descriptor"]
    patch = ARTICLE["columns that a keypoint of size 16 sees"]
    suite.claim(
        "bovw.sift-dim",
        "A SIFT descriptor has 128 dimensions, more than ORB's (§2.1).",
        [sift_width, sift_width - fact["width of an ORB descriptor, in bytes"]],
        [exactly(ARTICLE["width of a SIFT descriptor"]), above(0)],
        refuted_by="another width, or an ORB descriptor as wide",
        note="ORB's 32 bytes pack 256 binary tests. SIFT is larger in columns and in bits.",
    )
    suite.claim(
        "bovw.size16-window",
        "A SIFT keypoint of size 16 describes a 16x16 patch (§2.2).",
        fact["columns that a keypoint of size 16 sees"],
        between(patch, 2 * patch),
        refuted_by="a descriptor that sees under 16 or over 32 columns of pixels",
        note="Twice the width is allowed, for SIFT's blur and the overlap of its bins.",
        if_refuted="OpenCV makes each of the 4 x 4 bins 1.5 times the keypoint's size, so they "
        "span 96 pixels, and interpolation reaches further. A 16-pixel window takes a size of "
        "16/6.",
    )
    suite.claim(
        "bovw.opencv-normalised",
        "OpenCV's descriptors are already L2-normalised (§2.3).",
        fact["longest descriptor over shortest"],
        below(1.02),
        refuted_by="lengths that differ by over 2%",
        note="Their common length is 512, not 1. Rounding to whole numbers is allowed 2%.",
    )
    suite.claim(
        "bovw.colour-raises",
        "OpenCV's SIFT raises on a colour image (§2.3, §6.2).",
        [fact["compute raises on colour"], fact["detectAndCompute raises on colour"]],
        exactly(1),
        anywhere=True,
        refuted_by="both compute and detectAndCompute accepting one",
        if_refuted="OpenCV converts a colour image to grey by itself. It does raise on one that is "
        "empty or not 8-bit, which may be what the author met.",
    )
    suite.finding(
        "OpenCV's keypoint of size 16 sees {width} pixels across, not a 16 x 16 patch.",
        when={"bovw.size16-window": "refuted"},
        width=fact["columns that a keypoint of size 16 sees"],
    )
