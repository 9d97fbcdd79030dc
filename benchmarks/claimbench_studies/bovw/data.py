"""The study's data sets, and the images that tables make or pick from them."""

import dataclasses
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from claimbench import DataSource, Split
from claimbench_studies.data.scenes import load_all_scenes, load_scenes

Image = NDArray[np.uint8]
Item = TypeVar("Item")

MIXED_SHAPES = [(256, 256), (288, 384), (384, 288), (384, 512), (640, 480), (768, 1024)]


def scenes(seed: int, profile: str, source: DataSource) -> Split:
    """Eight classes of scenes, as in the article."""
    return load_scenes(seed, profile, source)


def all_scenes(seed: int, source: DataSource) -> Split:
    """All of Scene-15, as in Lazebnik, Schmid and Ponce (2006)."""
    return load_all_scenes(seed, source)


def mixed_scenes(seed: int, profile: str, source: DataSource) -> Split:
    """`scenes`, with each image brought to a random one of six shapes."""
    split, rng = load_scenes(seed, profile, source), np.random.default_rng(seed)
    train, test = (
        [cover(image, MIXED_SHAPES[rng.integers(len(MIXED_SHAPES))]) for image in part]
        for part in (split.x_train, split.x_test)
    )
    assert split.origin is not None
    origin = dataclasses.replace(
        split.origin,
        name=f"{split.origin.name}-mixed",
        about=f"The images of {split.origin.name}, each scaled and cropped to one of six shapes "
        "from 256 x 256 to 1024 x 768, at random. An enlarged image gains no detail, as a larger "
        "photograph would.",
    )
    return dataclasses.replace(split, x_train=train, x_test=test, origin=origin)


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
