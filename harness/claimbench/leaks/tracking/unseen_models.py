"""Predictions that came from no model that was seen, such as one written in plain NumPy.

They show themselves by being compared with labels, and the witnesses need no more than that.
"""

import numpy as np

from claimbench.leaks.adapters.arrays import MATCHES
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import Rows, row_count
from claimbench.leaks.runtime.calls import Address
from claimbench.leaks.tracking.sources import LEAST_ROWS
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Input, Tag
from claimbench.leaks.tracking.trace import Evaluation, Trace, Training, row_set

MOST_RECENT = 8
MOST_INFERRED = 200
"""Executions of one site."""


def infer_prediction(state: RunState, operation: Operation) -> Input | None:
    """What this compares with labels, and a tag for it, if it was learnt from other rows."""
    is_metric = operation.role is Role.METRIC
    compares = is_metric or operation.is_users or operation.name in MATCHES
    if not compares or operation.count >= MOST_INFERRED:
        return None
    pair = [value for value in operation.operands if row_count(value)][:2]
    if len(pair) < 2 or row_count(pair[0]) != row_count(pair[1]):
        return None
    tagged = [(value, state.tags.get(value) or Tag(0)) for value in pair]
    (_, labels), (value, predicted) = sorted(
        tagged, key=lambda entry: _likeness_to_predictions(entry[1])
    )
    if labels.rows is None or labels.is_indirect or len(labels.rows) != row_count(value):
        if is_metric and len(value) >= LEAST_ROWS:
            state.note_untraced_score(operation)
        return None
    rows = labels.rows
    training = _training(state, operation, predicted, labels, rows)
    if training is None:
        return None
    address = state.snapshot((operation.execution, "predictions"), "predictions", value, rows)
    known = set(row_set(rows))
    prediction = Evaluation(training, operation.site.id, state.time, known, [address], (training,))
    prediction.is_inferred, prediction.is_tentative = True, not is_metric
    if not training.snapshots and operation.count == 0:
        prediction.snapshots[:0] = _tables_of(state.trace, rows)
    if predicted.site:  # so that a second metric on the same predictions is no rival
        predicted.predictions = (prediction,)
    return value, Tag(predicted.site, rows, predictions=(prediction,))


def _likeness_to_predictions(tag: Tag) -> tuple[bool, bool, int, int]:
    """Labels have rows, each once, and owe little to any model or statistic."""
    distinct = 0 if tag.rows is None else len(np.unique(tag.rows))
    return tag.rows is None, bool(tag.model), -distinct, len(tag.shaped_by)


def _tables_of(trace: Trace, rows: Rows) -> list[Address]:
    """The snapshots of just these rows. With no model's input to go by, they stand in for it."""
    wanted = row_set(rows)
    return [
        address
        for address, snapshot in trace.snapshots.items()
        if snapshot.rows is not None
        and len(snapshot.rows) == len(rows)
        and snapshot.is_table
        and row_set(snapshot.rows) == wanted
    ]


def _training(
    state: RunState, operation: Operation, predicted: Tag, labels: Tag, rows: Rows
) -> Training | None:
    """What the predictions were learnt from. None if these rows may be the training rows."""
    if predicted.model:
        return predicted.model
    learnt = sorted(predicted.shaped_by - labels.shaped_by, key=lambda statistic: statistic.time)
    apart = [statistic for statistic in learnt if not np.isin(statistic.rows, rows).any()]
    if apart:
        largest = max(reversed(apart), key=lambda statistic: len(statistic.rows))
        site, trained = largest.site, largest.rows
    elif any(np.isin(statistic.rows, rows).all() for statistic in learnt):
        return None
    elif (
        operation.role is Role.METRIC
        or operation.is_users
        or (learnt and _is_held_out(state.trace, rows))
    ):
        site, trained = operation.site.id, _other_rows(state.trace, rows)
    else:
        return None
    if len(trained) < min(len(rows), LEAST_ROWS):
        return None
    training = Training(site, "model")
    training.learn(trained, state.time)
    return training


def _is_held_out(trace: Trace, rows: Rows) -> bool:
    """Whether a split or another model has already shown these rows to be a test set."""
    known = [division.held_out for division in trace.divisions]
    known += [frozenset(prediction.rows) for prediction in trace.predictions[-MOST_RECENT:]]
    return row_set(rows) in known


def _other_rows(trace: Trace, rows: Rows) -> Rows:
    """The rest of the data set, provided that it is the larger part."""
    own = trace.sources_of(rows)
    widths = {source.width for source in own if not source.is_generated}
    alike = [
        source
        for source in trace.sources.values()
        if source in own or (source.width in widths and not source.is_generated)
    ]
    others = np.setdiff1d(np.concatenate([rows, *(source.rows for source in alike)]), rows)
    return others if len(others) > len(rows) else others[:0]
