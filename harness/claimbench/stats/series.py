"""What statistics are computed from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from claimbench.stats.sampling import Sampling

Floats = NDArray[np.float64]
Limits = tuple[float, float]
MetricKind = Literal["exact", "flag", "measured", "score", "examples", "hits"]

UNBOUNDED = (-math.inf, math.inf)
ARITHMETIC_NOISE = 1e-9
"""Relative differences this small come from adding the same numbers in another order."""


@dataclass(frozen=True)
class Series:
    """One metric of one cell, seed by seed."""

    kind: MetricKind
    values: Floats
    examples: Sequence[Floats] = ()
    """Each seed's value for each example, where the metric has them."""
    sampling: Sampling | None = None
    """The examples that it was measured on, if the harness saw any."""
    limits: Limits = UNBOUNDED
    """The least and the greatest value that the metric can take."""
    step: float = 0.0
    """How far one example can move it, where that is known and not just one in so many."""
    is_computed: bool = False
    """The harness computed it from predictions, so its influences are exact."""
    is_root: bool = False
    """It is the square root of a mean, as an RMSE is, which halves its relative error."""
    is_timing: bool = False
    """It is a duration, which noise stretches by factors and never makes negative."""

    @property
    def mean(self) -> float:
        """The mean over seeds. Equal values give that very value, free of rounding."""
        return float(self.values.mean() if np.ptp(self.values) else self.values[0])

    @property
    def is_constant(self) -> bool:
        """Whether all seeds give the same value."""
        return bool(np.ptp(self.values) <= ARITHMETIC_NOISE * abs(self.mean))
