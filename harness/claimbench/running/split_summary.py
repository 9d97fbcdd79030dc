"""What statistics and reports keep of a split."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from claimbench.stats.sampling import Hashes
from claimbench.suite.split import Origin, Split, length
from claimbench.support.fingerprint import content_hashes, digest, rows


@dataclass(frozen=True, eq=False)
class SplitSummary:
    """What statistics and reports need of a split once its arrays are gone."""

    origin: Origin
    fingerprint: str
    train_size: int
    units: Hashes
    """The independent unit that each test example belongs to: its group, its id or its content."""
    names: list[str] | None
    effective_size: int
    """The number of units or, if there are two classes, of those in the rarer."""
    labelled: bool | None = None
    """The units come from ``groups`` or ``test_ids``. Format 1 does not say."""
    validation_size: int = 0

    @classmethod
    def of(cls, split: Split, default_name: str) -> "SplitSummary":
        """Summarise a ``split``, whose origin is called ``default_name`` if it has none."""
        size = length(split.x_test)
        labels = split.test_ids if split.groups is None else split.groups
        units = content_hashes(split.x_test if labels is None else labels)[-size:]
        return cls(
            origin=split.origin or Origin(default_name),
            fingerprint=digest(split, portable=True),
            train_size=length(split.x_train),
            units=units,
            names=None if split.test_ids is None else list(map(str, rows(split.test_ids))),
            effective_size=_effective_size(units, split.y_test),
            labelled=labels is not None,
            validation_size=length(split.x_val),
        )

    @property
    def total_size(self) -> int:
        """The number of examples in all parts of the split."""
        return self.train_size + self.validation_size + len(self.units)


def _effective_size(units: Hashes, labels: Any) -> int:
    if labels is not None and isinstance(next(iter(rows(labels))), np.generic | str | int | float):
        classes = content_hashes(labels)
        if _count_distinct(classes) == 2:
            is_first = classes == classes[0]
            return min(_count_distinct(units[is_first]), _count_distinct(units[~is_first]))
    return _count_distinct(units)


def _count_distinct(hashes: Hashes) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(hashes))))


class SplitRecord(msgspec.Struct):
    """A `SplitSummary` as it is stored, without the names of its examples."""

    origin: Origin
    fingerprint: str
    train_size: int
    units: bytes
    effective_size: int
    labelled: bool | None = None
    validation_size: int = 0

    @classmethod
    def of(cls, summary: SplitSummary) -> "SplitRecord":
        """The record of a ``summary``."""
        return cls(
            summary.origin,
            summary.fingerprint,
            summary.train_size,
            summary.units.astype("<u8").tobytes(),
            summary.effective_size,
            summary.labelled,
            summary.validation_size,
        )

    def summary(self) -> SplitSummary:
        """The summary that was recorded."""
        return SplitSummary(
            self.origin,
            self.fingerprint,
            self.train_size,
            np.frombuffer(self.units, "<u8"),
            None,
            self.effective_size,
            self.labelled,
            self.validation_size,
        )
