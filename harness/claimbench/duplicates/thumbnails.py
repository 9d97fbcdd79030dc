"""What is kept of each image: its name, a hash of its pixels, and two small grey squares."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePath, PurePosixPath

import numpy as np
from PIL import Image

from claimbench.duplicates.resampling import Floats, Pixels, Rows
from claimbench.errors import DataError
from claimbench.images import Listing, is_image, open_image, starts_like_image

COARSE, FINE = 32, 64
DECODED_SIDE = 256
UNSEARCHABLE_SUFFIXES = {
    *(".dcm", ".dicom", ".nii", ".svs", ".fits"),  # scans
    *(".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2"),  # straight from a camera
    *(".exr", ".hdr", ".j2k", ".jp2", ".jxl", ".pcx", ".psd", ".svg", ".tga"),
    *(".7z", ".rar", ".tar", ".tgz", ".zip"),
}


@dataclass(frozen=True)
class Thumbnails:
    """What the search knows of some images, with a row for each."""

    names: list[str]
    hashes: list[bytes]
    sides: Floats
    """The side of a square with as many pixels as the image."""
    aspects: Floats
    """Width over height."""
    coarse: Pixels
    fine: Pixels
    """Left blank for an image with fewer pixels than this."""

    def __getitem__(self, rows: Rows) -> "Thumbnails":
        names, hashes = [self.names[row] for row in rows], [self.hashes[row] for row in rows]
        shapes = self.sides[rows], self.aspects[rows]
        return Thumbnails(names, hashes, *shapes, self.coarse[rows], self.fine[rows])


def read_thumbnails(listing: Listing) -> tuple[Thumbnails, list[PurePosixPath]]:
    """The images in a ``listing``, whatever they are named, and the files that were skipped.

    Images are in order of name, so that a folder and its archive give the same result.
    """
    read, skipped = {}, list(listing.hidden)
    for file in listing.files:
        if is_image(file):
            content = listing.read(file)
        elif is_unsearchable(file) or not (content := listing.read(file, starts_like_image)):
            skipped.append(file)
            continue
        read[str(file)] = _summary(open_image(listing.path / file, content, enough=DECODED_SIDE))
    if not read:
        raise DataError(f"{listing.path} holds no images.")

    names, count = sorted(read), len(read)
    sides, aspects = np.zeros((2, count), np.float32)
    coarse, fine = (np.zeros((count, side, side), np.uint8) for side in (COARSE, FINE))
    hashes = []
    for row, name in enumerate(names):
        pixel_hash, (width, height), coarse[row], fine_square = read.pop(name)
        hashes.append(pixel_hash)
        sides[row], aspects[row] = (width * height) ** 0.5, width / height
        if fine_square is not None:
            fine[row] = fine_square
    return Thumbnails(names, hashes, sides, aspects, coarse, fine), sorted(skipped)


def is_unsearchable(name: PurePath) -> bool:
    """Whether a file's ``name`` says that it holds pictures that cannot be read."""
    return name.suffix.lower() in UNSEARCHABLE_SUFFIXES and not name.name.startswith(".")


def _summary(image: Image.Image) -> tuple[bytes, tuple[int, int], Pixels, Pixels | None]:
    grey = image.convert("L")
    fine = square(grey, FINE) if image.width * image.height >= FINE**2 else None
    return _hash(image), image.size, square(grey, COARSE), fine


def _hash(image: Image.Image) -> bytes:
    return hashlib.sha256(str(image.size).encode() + image.convert("RGB").tobytes()).digest()


def square(image: Image.Image, side: int) -> Pixels:
    """An ``image`` squeezed to ``side`` x ``side``."""
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=4))
