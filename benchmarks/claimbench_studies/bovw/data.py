"""The study's data sets, and the images that tables make or pick from them."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from claimbench import DataSource, Split
from claimbench_studies.data.scenes import WHOLE_SIZES, load_all_scenes, load_scenes

Image = NDArray[np.uint8]
Item = TypeVar("Item")


def scenes(seed: int, profile: str, source: DataSource) -> Split:
    """Eight classes of scenes, as in the article, tested on every image not trained on."""
    return load_scenes(seed, profile, source, WHOLE_SIZES)


def all_scenes(seed: int, source: DataSource) -> Split:
    """All of Scene-15, as in Lazebnik, Schmid and Ponce (2006)."""
    return load_all_scenes(seed, source)


def cover(image: Image, shape: tuple[int, int]) -> Image:
    """Scale an image until it just covers ``shape``, and keep the middle."""
    scale = float(np.max(np.divide(shape, image.shape)))
    height, width = (max(round(side / scale), 1) for side in shape)
    top, left = (image.shape[0] - height) // 2, (image.shape[1] - width) // 2
    middle = image[top : top + height, left : left + width]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    covered = np.asarray(cv2.resize(middle, shape[::-1], interpolation=method), np.uint8)
    covered.flags.writeable = False
    return covered


def evenly_spaced(images: Sequence[Item], count: int) -> Sequence[Item]:
    """Up to ``count`` images from all along the list, so that they cover the classes."""
    stride = max(len(images) // count, 1)
    return images[::stride][:count]


def noise(*shape: int) -> Image:
    """Random bytes, the same at every call."""
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
