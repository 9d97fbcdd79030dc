"""Margins from Student's t distribution."""

import math

from scipy.special import stdtrit


def welch_freedom(*parts: tuple[float, float]) -> float:
    """Degrees of freedom of a sum of (variance, freedom) parts. Freedom 0 shares the first's."""
    if any(freedom == 0 for _, freedom in parts):
        return parts[0][1]
    total = sum(variance for variance, _ in parts)
    spread = sum((variance / total) ** 2 / freedom for variance, freedom in parts)
    return 1 / spread if spread else math.inf


def t_margin(variance: float, freedom: float, tail: float) -> float:
    return -float(stdtrit(min(freedom, 1e9), tail)) * math.sqrt(variance)
