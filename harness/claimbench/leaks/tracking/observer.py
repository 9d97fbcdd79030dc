"""What is done with each finished operation."""

from typing import Any

import pandas as pd

from claimbench.leaks.adapters import arrays
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import Rows, form
from claimbench.leaks.tracking.choices import Choices
from claimbench.leaks.tracking.containers import members_of
from claimbench.leaks.tracking.flow import Flow
from claimbench.leaks.tracking.made_up_labels import MadeUpLabels
from claimbench.leaks.tracking.models import Models
from claimbench.leaks.tracking.scores import Scores
from claimbench.leaks.tracking.sources import Sources
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.statistics import Statistics
from claimbench.leaks.tracking.tags import Tag

MOST_SNAPSHOTS = 8
"""Executions of one site whose results are kept, to find the line where a leak starts."""


class Observer:
    """Tags an operation's result, and shows it to each part that takes notes."""

    def __init__(self, state: RunState, sources: Sources) -> None:
        self.state, self.tags = state, state.tags
        self.flow, self.statistics = Flow(state, sources), Statistics(state)
        self.models, self.scores = Models(state, self.statistics), Scores(state)
        self.choices, self.made_up_labels = Choices(state), MadeUpLabels(state)
        self.built_tables: list[pd.DataFrame] = []
        """Tables that the script put together from generated columns, indexed by row id."""

    def observe(self, operation: Operation, result: Any, parent: Operation | None) -> Any:
        """The result, which a replay may have changed. ``parent`` is the operation round this."""
        self.flow.gather_inputs(operation)
        result, tag = self.flow.follow(operation, result)
        self.models.observe(operation, result, tag)
        if not (tag or operation.inputs or operation.ranked_by or operation.role):
            return result
        if operation.is_users:
            self.scores.match_by_user(operation, result)
        else:
            self.scores.match(operation, result, tag)
            if not (parent and parent.role is Role.PLOT):
                self.choices.observe(operation, result, tag)
            result = self.scores.settle(operation, result, tag)
            self._note_columns(operation, result, tag.rows if tag else None)
        if tag:
            self.statistics.observe(operation, result, tag)
        elif isinstance(result, tuple):
            for member in result[:MOST_SNAPSHOTS]:
                if (own := self.tags.get(member)) and own.site == operation.site.id:
                    self.statistics.observe(operation, member, own)
        if parent and _takes_in_steps(parent):
            self.state.trace.feeds.setdefault(parent.site.id, set()).add(operation.site.id)
        if operation.count < MOST_SNAPSHOTS:
            result = self.made_up_labels.hold(operation, result, tag) if tag else result
            self._keep(operation, result)
        return result

    def _note_columns(self, operation: Operation, result: Any, rows: Rows | None) -> None:
        if self.state.plan or not operation.site.is_call or operation.count > 100:
            return
        if levels := arrays.encoded_levels(operation, result):
            self.state.encoded_levels.update(levels)
            self.state.trace.encoders.add(operation.site.id)
        elif (operation.package, operation.name) == ("pandas", "unique"):
            self.state.trace.encoders.add(operation.site.id)
        self.state.key_levels.update(arrays.key_levels(operation))
        if operation.callee is pd.DataFrame and rows is not None and operation.count == 0:
            source = self.state.source_of(Tag(0, rows))
            if source and source.is_generated:
                self.built_tables.append(result.set_axis(rows))

    def _keep(self, operation: Operation, result: Any) -> None:
        """Take snapshots of the tables and statistics that this operation made or changed."""
        if result is None and isinstance(operation.receiver, pd.DataFrame):
            result = operation.receiver
        is_several = type(result) is tuple or len(operation.parts) > 1
        for at, value in enumerate(result[:MOST_SNAPSHOTS] if is_several else [result]):
            tag = self.tags.get(value)
            if not tag or tag.site != operation.site.id or tag.row is not None or tag.is_indirect:
                continue
            first = self.tags.get(next(iter(members_of(value)), None))
            holds_data = tag.rows is None and first is not None and first.has_rows
            if not holds_data and (form(value) != "other" or isinstance(value, dict | set)):
                self.state.snapshot((operation.execution, at), "result", value, tag.rows)


def _takes_in_steps(operation: Operation) -> bool:
    """Whether the steps made during it, in a callback or a constructor, flow into its result."""
    is_function = operation.is_users and not isinstance(operation.callee, type)
    return operation.site.kind == "gather" or (operation.site.is_call and not is_function)
