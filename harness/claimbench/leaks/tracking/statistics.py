"""Where many rows are pooled into a statistic, and which values that statistic goes on to shape.

None of this proves a leak. It names the line once the witnesses have moved, and calls for a harder
replay when they have not.
"""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters import arrays
from claimbench.leaks.adapters.roles import MODEL_ROLES
from claimbench.leaks.adapters.values import Rows, form, row_count, shape
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Tag
from claimbench.leaks.tracking.trace import Statistic

MOST_ROW_SETS = 40
"""The statistics of one site that are told apart, and the results of each that are compared."""

Shaping = frozenset[tuple[Statistic, Hashable]]


class Statistics:
    """The statistics of a run, by site and by the rows that went into them."""

    def __init__(self, state: RunState) -> None:
        self.state = state
        self._by_site: dict[int, dict[int, Statistic]] = {}

    def of(self, operation: Operation, rows: Rows) -> Statistic | None:
        known = self._by_site.setdefault(operation.site.id, {})
        key = hash((len(rows), int(rows.sum()), int(np.bitwise_xor.reduce(rows))))  # in any order
        if key not in known and len(known) < MOST_ROW_SETS:
            known[key] = Statistic(operation.site.id, np.unique(rows), self.state.time)
        if statistic := known.get(key):
            statistic.executions += 1
        return statistic

    def keep_result(self, operation: Operation, statistic: Statistic, result: Any) -> None:
        if statistic.executions <= MOST_ROW_SETS:
            tag, address = self.state.tags.get(result), operation.next_address("statistic")
            rows = tag.rows if tag else None
            statistic.results.append(self.state.snapshot(address, "result", result, rows))

    def observe(self, operation: Operation, result: Any, tag: Tag) -> None:
        """Bring up to date the statistics in the tag that an operation gave its result."""
        if operation.is_users or operation.role in MODEL_ROLES:
            return
        _narrow(operation, result, tag)
        tables = [(data, known) for data, known in operation.inputs if known.rows is not None]
        if not tables or operation.name in arrays.LISTINGS or operation.name in arrays.SIZES:
            return
        data, source_tag = tables[0]
        is_grouped = arrays.is_grouped(data)
        is_spread = operation.name in arrays.POOLS_AND_SPREADS or (
            is_grouped and operation.name == "transform"
        )
        is_opaque = form(result) == "other" and not isinstance(
            result, dict | pd.Timestamp | pd.Timedelta
        )
        if (tag.has_rows and not is_spread) or is_opaque or tag.predictions or tag.scores:
            return
        assert source_tag.rows is not None
        source = self.state.source_of(source_tag)
        if not source or source.is_lookup or not (statistic := self.of(operation, source_tag.rows)):
            return
        statistic.is_grouped = is_grouped
        tag.statistics |= {(statistic, None)}
        if not getattr(result, "requires_grad", False):
            self.keep_result(operation, statistic, result)
        if statistic.executions == 1 and shape(data) == source_tag.rows.shape:
            address = operation.execution, "column"
            statistic.column = self.state.snapshot(address, "result", data, source_tag.rows)

    def outvoting(self, operation: Operation) -> Callable[..., Any] | None:
        """In a harder replay: a mode or a median in which the altered rows are the majority."""
        plan, data = self.state.plan, operation.receiver
        if not (plan and plan.alteration.is_harder and operation.name in arrays.ROBUST_REDUCTIONS):
            return None
        tag = self.state.tags.get(data)
        if form(data) != "pandas" or tag is None or row_count(tag.rows) != len(data):
            return None
        altered = np.flatnonzero(np.isin(tag.rows, plan.altered))  # type: ignore[arg-type]
        if not len(altered):
            return None
        positions = np.concatenate([np.arange(len(data)), np.resize(altered, 3 * len(data))])
        return getattr(data.take(positions), operation.name)  # type: ignore[no-any-return]


def after_store(table: Any, key: Any, old: Tag | None, combined: Tag, new: Tag | None) -> Shaping:
    """The statistics of a table once a value with the tag ``new`` is stored at ``key``."""
    key = key[-1] if isinstance(key, tuple) and key else key
    names = key if isinstance(key, list | pd.Index) else [key]
    if not isinstance(table, pd.DataFrame) or not all(isinstance(name, str) for name in names):
        return combined.statistics
    added = {(statistic, name) for statistic in (new.shaped_by if new else ()) for name in names}
    return (old.statistics if old else frozenset()) | added


def _narrow(operation: Operation, result: Any, tag: Tag) -> None:
    """Forget the statistics of the columns that an index or a ``drop`` left behind."""
    table = operation.receiver.obj if arrays.is_indexer(operation.receiver) else operation.receiver
    picks_columns = operation.site.kind in ("index", "attribute") or operation.name == "drop"
    if not (tag.statistics and picks_columns and isinstance(table, pd.DataFrame)):
        return
    if isinstance(result, pd.DataFrame):
        gone = set(table.columns).difference(result.columns)
        tag.statistics = frozenset(pair for pair in tag.statistics if pair[1] not in gone)
    elif isinstance(result, pd.Series) and result.name in set(table.columns):
        gone = set(table.columns) - {result.name}
        tag.statistics = frozenset(
            (statistic, None) for statistic, column in tag.statistics if column not in gone
        )
