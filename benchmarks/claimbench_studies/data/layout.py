"""Which folders of a data set are its classes, and which its training and test parts."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from claimbench import DataError
from claimbench.images import Listing, Wanted, is_image

LEAST_PER_CLASS = 6
PARTS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["test", "testing"], "test"),
    **dict.fromkeys(["val", "valid", "validation"], "val"),
}


class Place(NamedTuple):
    """Where an image lies in a data set."""

    folder: tuple[str, ...]
    """The path of the class folder."""
    part: str | None
    """One of the values of `PARTS`, if the data set comes divided."""
    name: str
    """The image's path without any wrapping folders."""

    @property
    def label(self) -> str:
        """The class."""
        return self.folder[-1]

    @property
    def subfolders(self) -> list[str]:
        """The folders between the class folder and the image."""
        return self.name.split("/")[2 if self.part else 1 : -1]


def find_classes(listing: Listing, wanted: Wanted) -> dict[PurePosixPath, Place]:
    """The place of each ``wanted`` image in a ``listing``, in stored order.

    It reads no file, so a faulty layout shows at once.
    """
    names = list(filter(wanted, listing.files))
    places = _places_in_parts(names) or _places_in_classes(names)
    _check_nesting(listing.path, places.values())
    _check_copies(listing.path, places.values())
    _check_empty_classes(listing, places.values())
    check_class_sizes(listing.path, places.values(), "images")
    return places


def _places_in_parts(names: list[PurePosixPath]) -> dict[PurePosixPath, Place]:
    """For ``train/<class>/<image>`` beside ``test`` or ``val``. Empty for any other layout."""
    places = {}
    for name in names:
        for depth, folder in enumerate(name.parts[:-2]):
            if part := PARTS.get(folder.lower()):
                places[name] = Place(name.parts[: depth + 2], part, "/".join(name.parts[depth:]))
    parts = {place.part for place in places.values()}
    for kept in ({"train", "test"}, {"train", "val"}):
        if parts >= kept:
            return {name: place for name, place in places.items() if place.part in kept}
    return {}


def _places_in_classes(names: list[PurePosixPath]) -> dict[PurePosixPath, Place]:
    """For ``<class>/<image>``. The classes are at the first depth that has several folders."""

    def folders_at(depth: int) -> set[str]:
        return {name.parts[depth] for name in names if len(name.parts) > depth + 1}

    depth = 0
    while len(folders_at(depth)) == 1:
        depth += 1
    if not folders_at(depth):  # the last wrapping folder was the only class
        depth = max(depth - 1, 0)
    return {
        name: Place(name.parts[: depth + 1], None, "/".join(name.parts[depth:]))
        for name in names
        if len(name.parts) > depth + 1
    }


def _check_nesting(path: Path, places: Collection[Place]) -> None:
    """Refuse to take the parts of a division for classes."""
    labels = sorted({place.label for place in places})
    innermost = {
        (place.label, place.subfolders[-1])
        for place in places
        if place.subfolders and place.part is None
    }
    classes_holding = Counter(folder for _, folder in innermost)
    shared_folders = [folder for folder, count in classes_holding.items() if count > 1]
    named_as_parts = {PARTS.get(label.lower()) for label in labels} - {None}
    if named_as_parts > {"train"} or len(shared_folders) > 1:  # "train" alone may be the vehicle
        raise DataError(
            f"In {path}, the folders {', '.join(map(repr, labels[:3]))} do not look like "
            "classes. Use <class>/<image>, or train/<class>/<image> and test/<class>/<image>."
        )


def _check_copies(path: Path, places: Collection[Place]) -> None:
    """Refuse a second copy of the data set, which archives often hold inside the first."""
    labels = {place.label for place in places}
    class_folders: dict[tuple[str | None, str], tuple[str, ...]] = {}
    for place in places:
        other_classes = sorted(labels.intersection(place.subfolders) - {place.label})
        first = class_folders.setdefault((place.part, place.label), place.folder)
        if other_classes:
            fault = f"{'/'.join(place.folder)!r} holds the class {other_classes[0]!r}"
        elif first != place.folder:
            fault = f"{'/'.join(first)!r} and {'/'.join(place.folder)!r} are the same class"
        else:
            continue
        raise DataError(
            f"In {path}, {fault}. That looks like a second copy of the data set. "
            "Remove one copy, or give the inner folder."
        )


def _check_empty_classes(listing: Listing, places: Collection[Place]) -> None:
    parents = {place.folder[:-1] for place in places}
    depths = {len(parent) + 1 for parent in parents}
    filled = {name.parts[:depth] for name in filter(is_image, listing.files) for depth in depths}
    unfilled = {folder.parts for folder in listing.folders} - filled
    if empty := sorted(folder for folder in unfilled if folder and folder[:-1] in parents):
        raise DataError(
            f"In {listing.path}, class folder {'/'.join(empty[0])!r} has no images. "
            "Fill or remove it."
        )


def check_class_sizes(path: Path, places: Collection[Place], what: str) -> None:
    """Refuse the data set at ``path`` if its ``places``, which are ``what``, are too few."""
    sizes = Counter(place.label for place in places if place.part in ("train", None))
    if len(sizes) < 2:
        raise DataError(f"{path} needs at least two class folders of images, and has {len(sizes)}.")
    if small := sorted({place.label for place in places if sizes[place.label] < LEAST_PER_CLASS}):
        raise DataError(
            f"In {path}, class {small[0]!r} has under {LEAST_PER_CLASS} {what} to learn."
        )
