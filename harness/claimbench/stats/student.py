"""Margins from Student's t distribution."""

import math

from scipy.special import stdtrit


def welch_freedom(*parts: tuple[float, float]) -> float:
    """The degrees of freedom of a sum of variances, each given as (variance, freedom)."""
    total = sum(variance for variance, _ in parts)
    spread = sum((variance / total) ** 2 / freedom for variance, freedom in parts)
    return 1 / spread if spread else math.inf


def t_margin(variance: float, freedom: float, tail: float) -> float:
    """The distance that an estimate with this ``variance`` exceeds with probability ``tail``.

    >>> round(t_margin(1.0, math.inf, 0.025), 2)
    1.96
    """
    return -float(stdtrit(min(freedom, 1e9), tail)) * math.sqrt(variance)
