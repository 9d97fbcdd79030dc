"""A script that generates its data may well cut its classes at a median. That is no leak."""

import copy
from typing import Any

from claimbench.leaks.adapters.values import Rows, is_array, shape
from claimbench.leaks.runtime.calls import Address
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Tag


class MadeUpLabels:
    """The columns that are computed from generated data. One may turn out to be the labels."""

    def __init__(self, state: RunState) -> None:
        self.state = state
        self.candidates: dict[Address, tuple[Any, Rows]] = {}

    def hold(self, operation: Operation, value: Any, tag: Tag) -> Any:
        """The value, or in a replay what it was in the first run, if it is the labels."""
        address, source = (operation.execution, "labels"), self.state.source_of(tag)
        if self.state.plan:
            held = self.state.recorder.restore(address, value)
            self.state.tags.set(held, tag if held is not value else None)
            return held
        if source and source.is_generated and tag.rows is not None and operation.inputs:
            is_column = is_array(value) and shape(value) == tag.rows.shape
            if is_column and not getattr(value, "requires_grad", False):
                self.candidates[address] = copy.deepcopy(value), tag.rows
        return value
