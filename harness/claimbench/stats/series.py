"""What statistics are computed from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Units = NDArray[np.uint64]
Kind = Literal["exact", "flag", "measured", "score", "examples", "hits"]


@dataclass(frozen=True)
class Series:
    """One metric of one cell, seed by seed."""

    kind: Kind
    values: Floats
    units: Sequence[Units] = ()
    examples: Sequence[Floats] = ()
    effective_size: int = 1
