"""Labelled images, and drawing a split from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from claimbench import DataError, Origin, Split, digest
from claimbench.images import Wanted, decode, open_files
from claimbench_studies.data.layout import check_class_sizes, find_classes


@dataclass(frozen=True)
class Pool:
    """All the images of a data set, with the class and name of each."""

    images: Sequence[NDArray[np.uint8]] | NDArray[np.uint8]
    classes: NDArray[np.str_]
    names: NDArray[np.str_]
    is_test: NDArray[np.bool_] | None = None
    """A division that came with the data, and is kept."""

    def draw(self, seed: int, train: int, test: int, origin: Origin) -> Split:
        """A random split with equally many images of each class, as far as they go.

        Parameters
        ----------
        seed
            Chooses the images.
        train, test
            The most to take of each class. A class with fewer in all keeps at least a third for
            testing.
        origin
            What the report says of the data.
        """
        rng = np.random.default_rng(seed)
        train_rows: list[int] = []
        test_rows: list[int] = []
        for label in np.unique(self.classes):
            rows = rng.permutation(np.flatnonzero(self.classes == label))
            if self.is_test is None:
                cut = train if len(rows) >= train + test else min(train, len(rows) * 2 // 3)
                for_training, for_testing = rows[:cut], rows[cut:]
            else:
                for_training, for_testing = rows[~self.is_test[rows]], rows[self.is_test[rows]]
            train_rows += for_training[:train].tolist()
            test_rows += for_testing[:test].tolist()
        train_rows.sort()
        test_rows.sort()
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
    path: Path,
    wanted: Wanted,
    mode: str,
    resize: Callable[[Image.Image], Image.Image],
    most: int,
    *,
    keep_repeats: bool = False,
) -> Pool:
    """Read ``<class>/<image>``, or ``train/<class>/<image>`` and ``test/<class>/<image>``.

    Parameters
    ----------
    path, wanted
        As for `claimbench.images.read_files`.
    mode, resize
        As for `claimbench.images.decode`.
    most
        The limit on the count of images.
    keep_repeats
        Read a published data set as it is. Otherwise an image that a class folder holds twice
        counts once, so that it cannot land on both sides of a split.
    """
    with open_files(path) as listing:
        places = find_classes(listing, wanted)
        if len(places) > most:
            raise DataError(f"{path} holds more than {most:,} images, which is the limit.")
        images = {name: decode(path / name, listing.read(name), mode, resize) for name in places}
    names = sorted(places, key=str)
    if not keep_repeats:
        first_names: dict[object, PurePosixPath] = {}
        for name in sorted(names, key=lambda name: len(name.parts)):
            first_names.setdefault((places[name].folder, digest(images[name])), name)
        names = sorted(first_names.values(), key=str)
        check_class_sizes(path, [places[name] for name in names], "distinct images")
    is_test = np.array([places[name].part in ("test", "val") for name in names])
    return Pool(
        [images[name] for name in names],
        np.array([places[name].label for name in names]),
        np.array([places[name].name for name in names]),
        is_test if is_test.any() else None,
    )
