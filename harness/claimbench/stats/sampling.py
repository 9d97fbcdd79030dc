"""How the test sets of several seeds overlap.

A *unit* is what counts as one independent example: a group, or a row together with its repeats.
Seeds that test on the same units repeat one another's luck, so they tell less than their number
suggests.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Units = NDArray[np.intp]

FIXED_OVERLAP = 0.9
"""Test sets that share this much are treated as one."""
CHANCE_ERRORS = 4
"""How many standard errors an overlap may stray from what random splits give."""


@dataclass(frozen=True, eq=False)
class Sampling:
    """The examples behind a metric, seed by seed."""

    units: Sequence[Units]
    """The number of the unit that each example belongs to."""
    effective_size: int
    """How many units decide one seed's score: all, or those of the rarer of two classes."""
    labelled: bool = False
    """The user named the examples, or said that they are new each seed."""
    pool_share: float | None = None
    """The share of all the data that one seed is measured on."""

    @cached_property
    def sizes(self) -> list[int]:
        """The number of distinct units in each seed."""
        return [len(present) for present in self._present]

    @cached_property
    def distinct(self) -> int:
        """The number of distinct units in all seeds together."""
        return int(np.count_nonzero(self._appearances))

    @cached_property
    def overlap(self) -> float:
        """The share of one seed's units that are seen to recur in another's."""
        others, counts = len(self.units) - 1, self._appearances
        return float(counts @ (counts - 1) / (counts.sum() * others)) if others else 0.0

    @cached_property
    def is_identified(self) -> bool:
        """Whether `overlap` can be believed.

        Scaling or imputing changes a row with the split, so rows that look different may be the
        same example. Content is therefore trusted only when it shows one test set, or just the
        overlap that random splits of one data set give.
        """
        if self.labelled or self.overlap == 1 or len(self.units) == 1:
            return True
        return self.overlap > 0 and (self._fits_known_pool() or self._exhausts_a_pool())

    def _fits_known_pool(self) -> bool:
        if self.pool_share is None:
            return False
        share, pairs = self.pool_share, math.comb(len(self.units), 2)
        error = math.sqrt(share * (1 - share) / (self.sizes[0] * pairs))
        # A few duplicates in the data raise the overlap a little, however large the test set is.
        return abs(self.overlap - share) <= CHANCE_ERRORS * error + share / 20

    def _exhausts_a_pool(self) -> bool:
        """Whether new units dry up as they would in draws from one pool. Altered rows never do."""
        seeds = len(self.units)
        expected = self.sizes[0] / self.overlap * (1 - (1 - self.overlap) ** seeds)
        # Until the pool has been drawn a few times over, the two cannot be told apart.
        return self.overlap * seeds >= 3 and self.distinct <= 1.05 * expected

    @property
    def is_one_test_set(self) -> bool:
        """Whether every seed is seen to be measured on the same units."""
        return self.overlap == 1

    @cached_property
    def _present(self) -> list[Units]:
        return [np.flatnonzero(np.bincount(units)) for units in self.units]

    @cached_property
    def _appearances(self) -> NDArray[np.intp]:
        return np.bincount(np.concatenate(self._present))


def number_units(hashes: Sequence[Hashes]) -> list[Units]:
    """Replace the hashes in all these arrays by small numbers, equal where the hashes are.

    >>> number_units([np.array([70, 30], np.uint64), np.array([30, 30, 90], np.uint64)])
    [array([1, 0]), array([0, 0, 2])]
    """
    if all(np.array_equal(other, hashes[0]) for other in hashes[1:]):
        return [_number(hashes[0])] * len(hashes)
    ends = np.cumsum([len(part) for part in hashes])
    return np.split(_number(np.concatenate(hashes)), ends[:-1])


def always_overlap(units: Sequence[Units]) -> bool:
    """Whether each seed shares a unit with the next."""
    return all(np.isin(first, second).any() for first, second in itertools.pairwise(units))


def _number(hashes: Hashes) -> Units:
    distinct, position = np.unique(hashes, return_inverse=True)
    # Format 1 gave the repeats of a row consecutive hashes, so a run of those is one unit.
    starts_unit = np.concatenate([[False], np.diff(distinct) > 1])
    return np.cumsum(starts_unit)[position]
