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
    folder: tuple[str, ...]
    """The path of the class folder."""
    part: str | None
    name: str
    """The image's path without any wrapping folders."""

    @property
    def label(self) -> str:
        return self.folder[-1]


def find_classes(listing: Listing, wanted: Wanted) -> dict[PurePosixPath, Place]:
    """The place of each wanted image, in stored order. It reads no file, so faults show at once."""
    places = _place(list(filter(wanted, listing.files)))
    _check_nesting(listing.path, places.values())
    _check_copies(listing.path, places.values())
    _check_sizes(listing, places.values())
    return places


def _place(names: list[PurePosixPath]) -> dict[PurePosixPath, Place]:
    """The class of each image that has one. Folders inside a class folder belong to it."""
    divided = {
        name: Place(name.parts[: depth + 2], part, "/".join(name.parts[depth:]))
        for name in names
        for depth, folder in enumerate(name.parts[:-2])
        if (part := PARTS.get(folder.lower()))
    }
    parts = {place.part for place in divided.values()}
    for held_out in ("test", "val"):
        if parts >= {"train", held_out}:
            return {name: at for name, at in divided.items() if at.part in ("train", held_out)}
    depth = 0  # of the class folders: the first at which there are several
    while len({name.parts[depth] for name in names if len(name.parts) > depth + 1}) == 1:
        depth += 1
    if all(len(name.parts) <= depth + 1 for name in names):  # there is only one
        depth = max(depth - 1, 0)
    return {
        name: Place(name.parts[: depth + 1], None, "/".join(name.parts[depth:]))
        for name in names
        if len(name.parts) > depth + 1
    }


def _check_nesting(path: Path, places: Collection[Place]) -> None:
    """Refuse to take the parts of a division for classes."""
    inner: dict[str, set[str]] = {place.label: set() for place in places}
    for place in places:
        if place.part is None:
            inner[place.label].update(place.name.split("/")[1:-1][-1:])
    shared = Counter(folder for folders in inner.values() for folder in folders)
    named_as_parts = {PARTS.get(label.lower()) for label in inner} - {None}
    if named_as_parts > {"train"} or sum(count > 1 for count in shared.values()) > 1:
        raise DataError(
            f"In {path}, the folders {', '.join(map(repr, sorted(inner)[:3]))} do not look like "
            "classes. Use <class>/<image>, or train/<class>/<image> and test/<class>/<image>."
        )


def _check_copies(path: Path, places: Collection[Place]) -> None:
    """Refuse a second copy of the data set, which archives often hold inside the first."""
    labels = {place.label for place in places}
    class_folders: dict[tuple[str | None, str], tuple[str, ...]] = {}
    for place in places:
        below_class = place.name.split("/")[2 if place.part else 1 : -1]
        other_classes = [folder for folder in below_class if folder in labels - {place.label}]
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


def _check_sizes(listing: Listing, places: Collection[Place]) -> None:
    path, labels = listing.path, {place.label for place in places}
    homes = {place.folder[:-1] for place in places}
    depths = {len(home) + 1 for home in homes}
    folders = {folder.parts for folder in listing.folders}
    filled = {name.parts[:depth] for name in filter(is_image, listing.files) for depth in depths}
    if empty := sorted(folder for folder in folders - filled if folder and folder[:-1] in homes):
        raise DataError(
            f"In {path}, class folder {'/'.join(empty[0])!r} has no images. Fill or remove it."
        )
    learnt = Counter(place.label for place in places if place.part in ("train", None))
    if len(learnt) < 2:
        raise DataError(
            f"{path} needs at least two class folders of images, and has {len(learnt)}."
        )
    if small := sorted(label for label in labels if learnt[label] < LEAST_PER_CLASS):
        raise DataError(
            f"In {path}, class {small[0]!r} has under {LEAST_PER_CLASS} images to learn."
        )
