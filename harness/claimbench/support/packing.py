"""Arrays as compact bytes, for JSON."""

import zlib
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray


class PackedArray(msgspec.Struct, frozen=True, array_like=True):
    """A numeric array, without loss. Booleans take a bit each, and all but floats are deflated."""

    dtype: str
    shape: tuple[int, ...]
    content: bytes

    @classmethod
    def of(cls, array: NDArray[Any]) -> "PackedArray":
        if array.dtype.kind == "b":
            content = pack_hits(array)
        elif array.dtype.kind == "i":
            content = zlib.compress(array.tobytes(), level=1)
        else:  # measurements and hashes hardly shrink
            content = array.tobytes()
        return cls(array.dtype.str, array.shape, content)

    def unpack(self) -> NDArray[Any]:
        dtype = np.dtype(self.dtype)
        if dtype.kind == "b":
            return unpack_hits(self.content, self.shape[0])
        content = zlib.decompress(self.content) if dtype.kind == "i" else self.content
        return np.frombuffer(content, dtype).reshape(self.shape)


def pack_hits(hits: NDArray[np.bool_]) -> bytes:
    return zlib.compress(np.packbits(hits).tobytes(), wbits=-9, level=1)


def unpack_hits(packed: bytes, count: int | None) -> NDArray[np.bool_]:
    bits = np.frombuffer(zlib.decompress(packed, wbits=-9), np.uint8)
    return np.unpackbits(bits, count=count).astype(np.bool_)
