"""What the sources turn out to hold, once a run is over: labels, and repeated rows."""

import pickle
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.replay.alter import is_identifier, is_text
from claimbench.leaks.tracking.pins import Pins
from claimbench.leaks.tracking.trace import POSITION_BITS, Trace
from claimbench.support.arrays import as_array

MOST_CLASSES = 100


def study_sources(trace: Trace, tables: dict[int, pd.DataFrame], pins: Pins) -> None:
    trained = np.array(list(set().union(*(one.first_seen for one in trace.trainings))), np.int64)
    scored = [row for one in trace.evaluations + trace.predictions for row in one.rows]
    used = trace.with_partners(np.union1d(trained, np.array(scored, np.int64)))
    firsts = set((used >> POSITION_BITS << POSITION_BITS).tolist())
    tables = {first: table for first, table in tables.items() if first in firsts}
    labels = _labels(trace)
    for first, table in tables.items():
        columns = enumerate(column for _, column in table.items())
        trace.label_columns[first] = {
            at for at, column in columns if _decides(column, trace.sources[first].rows, *labels)
        }
    trace.pins |= {
        slot: value for slot, (value, one) in pins.offers.items() if one.first_row in firsts
    }
    # A script that makes up its data may well cut its classes at a median. That is no leak.
    for slot, (value, rows) in pins.possible_labels.items():
        if _decides(pd.Series(as_array(value).ravel()), rows, *labels):
            trace.pins[slot], trace.feeds[slot[0][0]] = pickle.dumps(value), set()
            break
    trace.copies = _copies(trace, tables, set(np.union1d(trained, scored).tolist()))


def _labels(trace: Trace) -> tuple[Rows, Any]:
    pairs = [
        (rows, values.reshape(-1))
        for training in trace.trainings[-1:]
        for rows, values in training.labels
        if values.size == len(rows)
    ]
    if not pairs:
        return np.empty(0, np.int64), np.empty(0)
    return np.concatenate([rows for rows, _ in pairs]), np.concatenate([one for _, one in pairs])


def _decides(column: pd.Series, rows: Rows, label_rows: Rows, labels: Any) -> bool:
    """Whether the classes follow from this column alone."""
    if column.dtype == object and not column.map(np.isscalar).all():
        return False
    if not 1 < column.nunique() <= min(MOST_CLASSES, len(column) / 4):
        return False
    places = pd.Index(rows).get_indexer(label_rows) if pd.Index(rows).is_unique else np.array([-1])
    if (places < 0).all():  # the labels go by the rows of a source that this one runs beside
        places = np.where(
            label_rows % 2**POSITION_BITS < len(rows), label_rows % 2**POSITION_BITS, -1
        )
    pairs = pd.DataFrame(
        {"value": column.to_numpy()[places[places >= 0]], "label": labels[places >= 0]}
    )
    classes = pairs.groupby("value")["label"].nunique()
    return bool(
        pairs["label"].nunique() > 1 and len(pairs) >= 4 * len(classes) and classes.max() == 1
    )


def _copies(
    trace: Trace, tables: dict[int, pd.DataFrame], used: set[int]
) -> list[tuple[Rows, float]]:
    """Rows with equal inputs, across all sources with the same columns."""
    alike = defaultdict(list)
    for first, table in tables.items():
        rows = trace.sources[first].rows
        if not used.isdisjoint(rows.tolist()):
            inputs = _inputs(table, trace.label_columns[first])
            alike[tuple(inputs.columns)].append(inputs.set_axis(rows))
    found = []
    for parts in alike.values():
        table = pd.concat(parts)
        if table.shape[1] and (repeated := table.duplicated(keep=False)).any():
            chance = _chance_of_equal_rows(table.drop_duplicates())
            hashes = pd.util.hash_pandas_object(table[repeated], index=False)
            found += [(rows.to_numpy(), chance) for rows in hashes.groupby(hashes).groups.values()]
    return found


def _inputs(table: pd.DataFrame, labels: set[int]) -> pd.DataFrame:
    columns = enumerate(table.items())
    keep = [at for at, (name, one) in columns if at not in labels and not is_identifier(name, one)]
    return table.iloc[:, keep]


def _chance_of_equal_rows(table: pd.DataFrame) -> float:
    """If the columns, and the words of a text, were independent."""
    chance = 1.0
    for _, column in table.items():
        words = column.str.split(expand=True).iloc[:, :40] if is_text(column) else column.to_frame()
        for _, values in words.items():
            counts = values.value_counts(dropna=False).to_numpy(float)
            chance *= (counts @ (counts - 1) + 1) / (len(values) * (len(values) - 1) + 1)
    return chance
