"""What statistics and reports keep of a split."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from claimbench.suite.split import Origin, Split, length
from claimbench.support.arrays import as_array
from claimbench.support.fingerprint import digest, row_hashes, rows


@dataclass(frozen=True)
class SplitSummary:
    """What statistics and reports need of a split once its arrays are gone."""

    origin: Origin
    fingerprint: str
    train_size: int
    units: NDArray[np.uint64]
    """The independent unit that each test example belongs to: its group, or itself."""
    names: list[str] | None
    effective_size: int
    """The test set's size, or that of the rarer class if there are two."""

    @classmethod
    def of(cls, split: Split, default_name: str, portable: bool) -> "SplitSummary":
        names = None if split.test_ids is None else [str(name) for name in rows(split.test_ids)]
        size = length(split.x_test)
        if split.groups is not None:
            labels = list(rows(split.groups))[-size:]
            units = np.array([int(digest(label)[:14], 16) for label in labels], np.uint64)
        else:
            units = row_hashes(split.x_test if names is None else names)
        return cls(
            origin=split.origin or Origin(default_name),
            fingerprint=digest(split, portable=portable),
            train_size=length(split.x_train),
            units=units,
            names=names,
            effective_size=min(len(np.unique(units)), _rarer_of_two(split.y_test) or size),
        )


def _rarer_of_two(labels: Any) -> int | None:
    if labels is None or not isinstance(next(iter(rows(labels))), np.generic | str | int | float):
        return None
    _, counts = np.unique(as_array(labels).astype(str), return_counts=True)
    return int(counts.min()) if len(counts) == 2 else None


class SplitRecord(msgspec.Struct):
    origin: Origin
    fingerprint: str
    train_size: int
    units: bytes
    effective_size: int

    @classmethod
    def of(cls, summary: SplitSummary) -> "SplitRecord":
        units = summary.units.astype("<u8").tobytes()
        return cls(
            summary.origin, summary.fingerprint, summary.train_size, units, summary.effective_size
        )

    def summary(self) -> SplitSummary:
        units = np.frombuffer(self.units, "<u8")
        return SplitSummary(
            self.origin, self.fingerprint, self.train_size, units, None, self.effective_size
        )
