"""What a golden file holds: named pieces of an output, as lines of text that diff well."""

import json
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from claimbench.errors import SuiteError
from claimbench.support.files import Versioned

MOST_VALUES = 1_000_000


class Piece(msgspec.Struct, omit_defaults=True):
    """A text, an array of numbers with a line for each row, or values with a line of JSON each.

    Values with the shape ``[]`` are a single value, and otherwise a list.
    """

    kind: Literal["text", "integers", "floats", "values"]
    lines: list[str]
    shape: list[int] = []

    def __post_init__(self) -> None:
        # Parsing here makes a bad line a damaged file, not an error in the middle of a comparison.
        if self.kind == "values":
            self.values()
        elif self.kind != "text":
            self.array()

    @classmethod
    def of_numbers(cls, array: NDArray[Any]) -> "Piece":
        """The piece for an ``array`` of floats, or of integers of any size. True is 1."""
        if array.dtype.kind == "b":
            array = array.astype(np.uint8)
        lines = [" ".join(map(str, row)) for row in as_rows(array)]
        return cls("floats" if array.dtype.kind == "f" else "integers", lines, list(array.shape))

    def array(self) -> NDArray[Any]:
        """The numbers. Integers are Python's, as no numpy type holds them all."""
        words = " ".join(self.lines).split()
        if self.kind == "floats":
            return np.array(words, np.float64).reshape(self.shape)
        return np.array(list(map(int, words)), object).reshape(self.shape)

    def values(self) -> Any:
        """The list of values, or the single one."""
        parsed = json.loads(f"[{','.join(self.lines)}]")
        if len(parsed) != (self.shape[0] if self.shape else 1):
            raise ValueError(f"{len(parsed)} values do not have the shape {self.shape}")
        return parsed if self.shape else parsed[0]


class GoldenFile(Versioned):
    """The stored form of one golden."""

    pieces: dict[str, Piece]


def as_rows(array: NDArray[Any]) -> NDArray[Any]:
    """A matrix with a row for each line of a piece. A vector has one value on each line."""
    return array.reshape(-1, array.shape[-1] if array.ndim > 1 and array.size else 1)


def require_small(name: str, size: int) -> None:
    """Refuse the piece ``name`` if its ``size``, in values, is over the limit."""
    if size > MOST_VALUES:
        raise SuiteError(f"{name} is too large: a golden holds at most {MOST_VALUES:,} values.")
