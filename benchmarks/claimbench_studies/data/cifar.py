"""Small colour images for `vit`: any copy of CIFAR-10, class folders, or a stand-in."""

import dataclasses
import io
import pickle
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from sklearn.datasets import load_digits

from claimbench import DataError, DataSource, Origin, Split, stage
from claimbench.images import MOST_FILES, is_image, read_files, version
from claimbench_studies.data.known import CIFAR_NAMES, locate
from claimbench_studies.data.pool import Pool, read_class_folders
from claimbench_studies.needs import REAL_SCALE

CLASSES = np.array(
    [
        "airplane",
        "automobile",
        "bird",
        "cat",
        "deer",
        "dog",
        "frog",
        "horse",
        "ship",
        "truck",
    ]
)
BATCHES = (*(f"data_batch_{number}" for number in range(1, 6)), "test_batch")
SIDE = 32
ARTICLE_SIZES, QUICK_SIZES = (5000, 1000), (600, 200)
FETCH = "claimbench data fetch cifar10"

OFFICIAL = Origin("cifar10", "The official CIFAR-10 (Krizhevsky, 2009).", fetch=FETCH)
JPEG = Origin(
    "cifar10-jpeg",
    "CIFAR-10 (Krizhevsky, 2009) re-encoded as JPEG. This copy is lossy, which may cost accuracy.",
)
DIGITS = Origin("digits", "scikit-learn's digits, enlarged to 32 x 32.", stand_in=True, fetch=FETCH)


def load_cifar(seed: int, profile: str, source: DataSource) -> Split:
    """Images of shape (3, 32, 32), from CIFAR-10 or the user's own.

    Parameters
    ----------
    seed
        Chooses the images.
    profile
        "quick" takes fewer.
    source
        Where to look before the cache. With no data in either, scikit-learn's digits stand in.
    """
    sizes = QUICK_SIZES if profile == "quick" else ARTICLE_SIZES
    found = locate(source, CIFAR_NAMES)
    if found is None:
        return _digits().draw(seed, *sizes, DIGITS)
    name = found.path.resolve().name
    origin = Origin(name, "Your own images, cropped to a square of 32 x 32.")
    if found.is_known:
        origin = JPEG if name.startswith(JPEG.name) else OFFICIAL
    pool = _read(found.path, origin is OFFICIAL, found.is_known, version(found.path))
    split = pool.draw(seed, *sizes, origin)
    if len(split.x_train) >= len(CLASSES) * ARTICLE_SIZES[0]:
        origin = dataclasses.replace(origin, provides=frozenset([REAL_SCALE.name]))
    return dataclasses.replace(split, origin=origin)


@lru_cache(maxsize=1)
@stage()
def _read(path: Path, is_official: bool, is_known: bool, version: str) -> Pool:
    """``version`` is only there to key the stored result."""
    if is_official:
        return _read_batches(path)
    pool = read_class_folders(path, is_image, "RGB", _square, MOST_FILES, keep_repeats=is_known)
    channels_first = np.stack(list(pool.images)).transpose(0, 3, 1, 2)
    return dataclasses.replace(pool, images=_frozen(channels_first))


def _square(image: Image.Image) -> Image.Image:
    return image if image.size == (SIDE, SIDE) else ImageOps.fit(image, (SIDE, SIDE))


def _frozen(images: NDArray[np.uint8]) -> NDArray[np.uint8]:
    images = np.ascontiguousarray(images)
    images.flags.writeable = False
    return images


def _read_batches(path: Path) -> Pool:
    files = read_files(path, lambda name: name.stem in BATCHES)
    batches = {name.stem: _parse_batch(name, content) for name, content in files}
    if missing := [name for name in BATCHES if name not in batches]:
        raise DataError(f"{path} lacks {', '.join(missing)}.")
    images, classes = zip(*(batches[name] for name in BATCHES), strict=True)
    sizes = dict(zip(BATCHES, map(len, classes), strict=True))
    names = np.array([f"{name}/{row}" for name in BATCHES for row in range(sizes[name])])
    is_test = np.char.startswith(names, "test")
    return Pool(_frozen(np.concatenate(images)), np.concatenate(classes), names, is_test)


def _parse_batch(name: PurePosixPath, content: bytes) -> tuple[NDArray[Any], NDArray[Any]]:
    try:
        if name.suffix == ".bin":
            records = np.frombuffer(content, np.uint8).reshape(-1, 1 + 3 * SIDE * SIDE)
            pixels, labels = records[:, 1:], records[:, 0]
        else:
            batch = _ArrayUnpickler(io.BytesIO(content), encoding="bytes").load()
            pixels, labels = batch[b"data"], batch[b"labels"]
        return pixels.reshape(len(labels), 3, SIDE, SIDE), CLASSES[labels]
    except (ValueError, LookupError, EOFError, pickle.UnpicklingError) as error:
        raise DataError(f"{name} is not a CIFAR-10 batch: {error}.") from error


class _ArrayUnpickler(pickle.Unpickler):
    """Builds arrays and nothing else, so that a tampered batch cannot run code."""

    ALLOWED = frozenset(
        [
            "numpy.core.multiarray._reconstruct",
            "numpy._core.multiarray._reconstruct",
            "numpy.dtype",
            "numpy.ndarray",
        ]
    )

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in self.ALLOWED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}")
        return super().find_class(module.replace(".core.", "._core."), name)


@cache
def _digits() -> Pool:
    digits = load_digits()
    enlarged = (15 * digits.images).astype(np.uint8).repeat(4, axis=1).repeat(4, axis=2)
    names = np.array([f"digit {row}" for row in range(len(enlarged))])
    return Pool(_frozen(enlarged[:, None].repeat(3, axis=1)), digits.target.astype(str), names)
