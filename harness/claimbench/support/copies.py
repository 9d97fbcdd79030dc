"""Copies that keep one run from changing what the next one sees."""

import copy
import dataclasses
from typing import Any

import numpy as np


def private_copy(value: Any) -> Any:
    """A copy that one run may change without affecting the next. Read-only arrays are shared."""
    if isinstance(value, np.ndarray):
        return value.copy(order="K") if value.flags.writeable else value
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value) in (list, tuple):
        return type(value)(map(private_copy, value))
    if dataclasses.is_dataclass(value) and hasattr(value, "__dict__"):
        clone = copy.copy(value)
        if clone is not value:
            vars(clone).update({name: private_copy(item) for name, item in vars(value).items()})
        return clone
    return copy.deepcopy(value)
