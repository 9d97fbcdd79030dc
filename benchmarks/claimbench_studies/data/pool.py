"""Labelled images, and drawing a split from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from claimbench import DataError, Origin, Split, digest
from claimbench.images import Wanted, decode, open_files
from claimbench_studies.data.layout import find_classes


@dataclass(frozen=True)
class Pool:
    images: Sequence[NDArray[np.uint8]] | NDArray[np.uint8]
    classes: NDArray[np.str_]
    names: NDArray[np.str_]
    is_test: NDArray[np.bool_] | None = None
    """A division that came with the data, and is kept."""

    def draw(self, seed: int, train: int, test: int, origin: Origin) -> Split:
        """Up to ``train`` and ``test`` images of each class. A smaller class is split 2 to 1."""
        rng = np.random.default_rng(seed)
        chosen: tuple[list[int], list[int]] = [], []
        for label in np.unique(self.classes):
            rows = rng.permutation(np.flatnonzero(self.classes == label))
            if self.is_test is None:
                cut = train if len(rows) >= train + test else min(train, len(rows) * 2 // 3)
                parts = rows[:cut], rows[cut:]
            else:
                parts = rows[~self.is_test[rows]], rows[self.is_test[rows]]
            for taken, part, count in zip(chosen, parts, (train, test), strict=True):
                taken += part[:count].tolist()
        train_rows, test_rows = map(sorted, chosen)
        return Split(
            self._take(train_rows),
            self._take(test_rows),
            self.classes[train_rows],
            self.classes[test_rows],
            test_ids=self.names[test_rows],
            origin=origin,
        )

    def _take(self, rows: list[int]) -> Sequence[NDArray[np.uint8]] | NDArray[np.uint8]:
        if not isinstance(self.images, np.ndarray):
            return [self.images[row] for row in rows]
        taken = self.images[rows]
        taken.flags.writeable = False
        return taken


def read_class_folders(
    path: Path, wanted: Wanted, mode: str, resize: Callable[[Image.Image], Image.Image], most: int
) -> Pool:
    """Read ``<class>/<image>``, or ``train/<class>/<image>`` and ``test/<class>/<image>``."""
    with open_files(path) as listing:
        places = find_classes(listing, wanted)
        if len(places) > most:
            raise DataError(f"{path} holds more than {most:,} images, which is the limit.")
        images = {name: decode(path / name, listing.read(name), mode, resize) for name in places}
    # A class folder that was unpacked into itself would put each image on both sides of a split.
    distinct = {
        (places[name].folder, name.name, digest(images[name])): name
        for name in sorted(places, key=lambda name: len(name.parts), reverse=True)
    }
    names = sorted(distinct.values(), key=str)
    is_test = np.array([places[name].part in ("test", "val") for name in names])
    return Pool(
        [images[name] for name in names],
        np.array([places[name].label for name in names]),
        np.array([places[name].name for name in names]),
        is_test if is_test.any() else None,
    )
