"""Scenes for `bovw`: the 8 Oliva-Torralba classes, a folder of class folders, or a stand-in."""

import dataclasses
from functools import lru_cache
from pathlib import Path, PurePosixPath

from PIL import Image

from claimbench import DataError, DataSource, Need, Origin, Split, digest, stage
from claimbench.images import is_image, version
from claimbench_studies.data.drawn_scenes import drawn_scenes
from claimbench_studies.data.known import SCENE_NAMES, locate
from claimbench_studies.data.pool import Pool, read_class_folders
from claimbench_studies.needs import REAL_SCALE

CLASSES = [
    "coast",
    "forest",
    "highway",
    "insidecity",
    "mountain",
    "opencountry",
    "street",
    "tallbuilding",
]
LATER_CLASSES = ["bedroom", "industrial", "kitchen", "livingroom", "office", "store", "suburb"]
# Training and test images a class.
ARTICLE_SIZES, QUICK_SIZES = (150, 80), (45, 30)
ALL_THE_REST = 310  # enough for Scene-15's largest class, of 410, and a bound on memory otherwise
PAPER_SIZES, WHOLE_SIZES = (100, ALL_THE_REST), (150, ALL_THE_REST)
ARTICLE_TRAINING_SET = 1200
LONGEST_SIDE = 512
KEYPOINT_SIZE = 16
MOST_IMAGES = 10_000
FETCH = "claimbench data fetch scenes"

PUBLISHED = Origin(
    "scenes",
    "The 8 scene classes of Oliva and Torralba (2001), from Scene-15. They are a proxy for the "
    "article's unnamed set: these images are all 256 x 256, where its images vary in size.",
    fetch=FETCH,
)
SCENE_15 = Need("scene-15", "all 15 classes of Scene-15")
ALL_PUBLISHED = Origin(
    "scene-15",
    "Scene-15, by Oliva and Torralba (2001), Fei-Fei and Perona (2005), and Lazebnik, Schmid and "
    "Ponce (2006). Every image that is not trained on is tested, and accuracy is the mean over "
    "classes.",
    fetch=FETCH,
)
DRAWN = Origin("drawn-scenes", "Generated line drawings.", stand_in=True, fetch=FETCH)


def load_scenes(
    seed: int, profile: str, source: DataSource, sizes: tuple[int, int] = ARTICLE_SIZES
) -> Split:
    """The article's split of the 8 classes, or of the user's own.

    Parameters
    ----------
    seed
        Chooses the images.
    profile
        "quick" takes fewer.
    source
        Where to look before the cache. With no data in either, drawings stand in.
    sizes
        The most training and test images a class, in any other profile than "quick".
    """
    pool, origin = _find(source, PUBLISHED, CLASSES)
    split = pool.draw(seed, *(QUICK_SIZES if profile == "quick" else sizes), origin)
    if profile != "quick" and not origin.stand_in and len(split.x_train) >= ARTICLE_TRAINING_SET:
        origin = dataclasses.replace(origin, provides=frozenset([REAL_SCALE.name]))
    return dataclasses.replace(split, origin=origin)


def load_all_scenes(seed: int, source: DataSource) -> Split:
    """Scene-15 with 100 training images a class, with ``seed`` and ``source`` as for `load_scenes`.

    Other data is split in the same way, but does not count as Scene-15 for a claim.
    """
    pool, origin = _find(source, ALL_PUBLISHED, CLASSES + LATER_CLASSES)
    if origin is ALL_PUBLISHED and len(set(pool.classes)) == len(CLASSES + LATER_CLASSES):
        origin = dataclasses.replace(origin, provides=frozenset([SCENE_15.name]))
    return pool.draw(seed, *PAPER_SIZES, origin)


def _find(source: DataSource, published: Origin, classes: list[str]) -> tuple[Pool, Origin]:
    found = locate(source, SCENE_NAMES)
    if found is None:
        return drawn_scenes(), DRAWN
    own = Origin(found.path.resolve().name, "Your own images, in grey.")
    pool = _read(found.path, tuple(classes) if found.is_known else None, version(found.path))
    return pool, published if found.is_known else own


@lru_cache(maxsize=1)
@stage()
def _read(path: Path, known: tuple[str, ...] | None, version: str) -> Pool:
    """Read the ``known`` classes of Scene-15 or, with None, all of a user's own.

    ``version`` is only there to key the stored result.
    """

    def wanted(name: PurePosixPath) -> bool:
        return is_image(name) and (known is None or name.parent.name.lower() in known)

    pool = read_class_folders(path, wanted, "L", _shrink, MOST_IMAGES, keep_repeats=bool(known))
    for name, image in zip(pool.names, pool.images, strict=True):
        if min(image.shape) <= KEYPOINT_SIZE:
            raise DataError(f"{name} is too small for a keypoint of {KEYPOINT_SIZE} pixels.")
    if known is None:
        return pool
    if missing := set(CLASSES) - {label.lower() for label in pool.classes}:
        raise DataError(f"{path} lacks the classes {', '.join(sorted(missing))}.")
    # Copies of Scene-15 are divided and named differently. Ordered by content, all split alike.
    order = sorted(range(len(pool.names)), key=lambda row: digest(pool.images[row]))
    return Pool([pool.images[row] for row in order], pool.classes[order], pool.names[order])


def _shrink(image: Image.Image) -> Image.Image:
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    return image
