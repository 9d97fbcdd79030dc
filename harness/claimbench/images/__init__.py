"""The one image reader: files in a folder or an archive, and the pixels that they show."""

from claimbench.images.decoding import MOST_PIXELS, decode, is_image, open_image, starts_like_image
from claimbench.images.files import (
    MOST_ARCHIVE_BYTES,
    MOST_FILE_BYTES,
    MOST_FILES,
    Listing,
    Wanted,
    open_files,
    read_files,
    version,
)

__all__ = [
    "MOST_ARCHIVE_BYTES",
    "MOST_FILES",
    "MOST_FILE_BYTES",
    "MOST_PIXELS",
    "Listing",
    "Wanted",
    "decode",
    "is_image",
    "open_files",
    "open_image",
    "read_files",
    "starts_like_image",
    "version",
]
