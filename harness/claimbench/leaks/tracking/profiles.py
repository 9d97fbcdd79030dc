"""What the data turns out to hold, once a run is over: labels, ids, dates, gaps and repeats."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from claimbench.leaks.adapters import columns
from claimbench.leaks.adapters.tables import as_table
from claimbench.leaks.adapters.values import Rows, form, shape
from claimbench.leaks.replay.plan import ColumnUses
from claimbench.leaks.runtime.calls import Address
from claimbench.leaks.tracking.state import RunState
from claimbench.leaks.tracking.trace import POSITION_BITS, Copies, Source, Trace
from claimbench.support.arrays import as_array

MOST_CLASSES = 100
MOST_PROFILED_COLUMNS = 300
MOST_SAMPLED_ROWS = 1000

Labels = tuple[Rows, Any]


def profile_sources(
    state: RunState,
    tables: Mapping[int, pd.DataFrame],
    built_tables: Iterable[pd.DataFrame],
    generated: Mapping[Address, tuple[bytes, Source]],
    made_up_labels: Mapping[Address, tuple[Any, Rows]],
) -> None:
    """Add to the first run's trace what a replay and the analysis need to know of the data."""
    trace = state.trace
    used = _used_rows(trace)
    in_use = {source.first_row for source in trace.sources_of(trace.with_partners(used))}
    by_row = {
        first_row: table.set_axis(trace.sources[first_row].rows)
        for first_row, table in tables.items()
        if first_row in in_use
    }
    labels = _labels(trace)
    for first_row, table in by_row.items():
        trace.column_uses[first_row] = _column_uses(state, table, labels)
        lacking = table.isna()
        trace.gaps += [
            table.index[gaps].to_numpy() for _, gaps in lacking.loc[:, lacking.any()].items()
        ]
    trace.recording = state.recorder.recording | {
        address: value
        for address, (value, source) in generated.items()
        if source.first_row in in_use
    }
    for address, (value, rows) in made_up_labels.items():
        column = pd.Series(as_array(value).ravel(), index=rows)
        if any(_decides(column, known) for known in labels):
            (site, _), _ = address
            trace.recording[address], trace.feeds[site] = pickle.dumps(value), set()
            break
    scored = {first: table for first, table in by_row.items() if np.isin(table.index, used).any()}
    trace.copies = _copies(trace, scored)
    _note_ids_and_dates(trace, [*scored.values(), *built_tables])


def giveaway_column(x: Any, labels: Any) -> str | None:
    """The name of a column of a model's input from which the labels follow almost exactly."""
    if len(shape(x)) != 2 or form(x) == "sparse" or labels.size != len(labels) or len(labels) < 50:
        return None
    table = as_table(x) if 1 < shape(x)[1] <= MOST_PROFILED_COLUMNS else None
    if table is None:
        return None
    sample = np.random.default_rng(0).permutation(len(labels))[:MOST_SAMPLED_ROWS]
    target = pd.Series(labels.ravel()[sample])
    codes, classes = pd.factorize(target)
    if len(classes) < 2:
        return None
    for name, column in table.iloc[sample].reset_index(drop=True).infer_objects().items():
        if columns.level_count(column) == np.inf:
            continue
        if len(classes) > columns.MOST_LEVELS:
            is_numeric = column.dtype.kind in "iuf" and target.dtype.kind in "iuf"
            if is_numeric and abs(column.corr(target, method="spearman")) > 0.999:
                return str(name)
            continue
        # In the order of such a column, the class changes only when it has to.
        order = np.argsort(pd.factorize(column, sort=column.dtype.kind != "O")[0], kind="stable")
        changes, by_chance = (np.count_nonzero(np.diff(seq)) for seq in (codes[order], codes))
        if changes <= len(classes) + 0.02 * by_chance and by_chance > 5 * len(classes):
            return str(name)
    return None


def _used_rows(trace: Trace) -> Rows:
    groups: list[Iterable[int]] = [training.first_seen for training in trace.trainings]
    groups += [evaluation.rows for evaluation in trace.evaluations + trace.predictions]
    groups += [division.kept | division.held_out for division in trace.divisions]
    return np.array(list(set().union(*groups)), np.int64)


def _labels(trace: Trace) -> list[Labels]:
    """The labels of the last few models, each with their rows."""
    found = []
    for training in [training for training in trace.trainings if training.labels][-2:]:
        batches = [(rows, _classes(values)) for rows, values in training.labels]
        batches = [(rows, values) for rows, values in batches if len(values) == len(rows)]
        if batches:
            rows, values = map(np.concatenate, zip(*batches, strict=True))
            found.append((rows, values))
    return found


def _classes(labels: Any) -> Any:
    is_one_hot = labels.ndim == 2 and labels.shape[1] > 1 and labels.dtype.kind in "biuf"
    return labels.argmax(axis=1) if is_one_hot else labels.reshape(-1)


def _column_uses(state: RunState, table: pd.DataFrame, labels: list[Labels]) -> ColumnUses:
    label_columns, categories, keys = set(), set(), set()
    for at, (_, column) in enumerate(table.items()):
        is_inner = MOST_PROFILED_COLUMNS < at < table.shape[1] - 1
        if is_inner or columns.level_count(column) == np.inf:
            continue
        if any(_decides(column, known) for known in labels):
            label_columns.add(at)
        if _is_among(column, state.encoded_levels):
            categories.add(at)
        if _is_among(column, state.key_levels):
            keys.add(at)
    return ColumnUses(frozenset(label_columns), frozenset(categories), frozenset(keys))


def _is_among(column: pd.Series, known: set[frozenset[object]]) -> bool:
    """Whether a column has much the same values as one of these."""
    count = column.nunique() if known else 0
    similar = [levels for levels in known if count / 2 <= len(levels) <= 2 * count]
    own = columns.levels_of(column) if similar else frozenset()
    return any(len(own & levels) >= 0.8 * min(len(own), len(levels)) for levels in similar)


def _decides(column: pd.Series, labels: Labels) -> bool:
    """Whether the classes follow from this column alone. It is indexed by row id."""
    if not 1 < columns.level_count(column) <= min(MOST_CLASSES, len(column) / 4):
        return False
    label_rows, values = labels
    places = column.index.get_indexer(label_rows) if column.index.is_unique else np.array([-1])
    if (places < 0).all():  # the labels go by the rows of a source that this one runs beside
        positions = label_rows % 2**POSITION_BITS
        places = np.where(positions < len(column), positions, -1)
    known = places >= 0
    pairs = pd.DataFrame({"value": column.to_numpy()[places[known]], "label": values[known]})
    classes = pairs.groupby("value")["label"].nunique()
    return bool(
        pairs["label"].nunique() > 1 and len(pairs) >= 4 * len(classes) and classes.max() == 1
    )


def _copies(trace: Trace, tables: Mapping[int, pd.DataFrame]) -> list[Copies]:
    """Rows with equal inputs, across all sources that hold the same kind of table."""
    alike: list[list[pd.DataFrame]] = []
    for first_row, table in tables.items():
        labels = trace.column_uses[first_row].labels
        hashable = [columns.level_count(column) < np.inf for _, column in table.items()]
        inputs = table.iloc[
            :, [at for at, is_kept in enumerate(hashable) if is_kept and at not in labels]
        ]
        inputs = _with_distinct_names(inputs)
        group = next((parts for parts in alike if _have_one_layout(parts[0], inputs)), None)
        if group is None:
            alike.append([inputs])
        else:
            group.append(inputs)
    found = []
    for parts in alike:
        table = pd.concat(parts, join="inner")
        first = table.iloc[: len(parts[0])]
        is_id = [
            columns.is_identifier(column) or columns.is_date(column) for _, column in first.items()
        ]
        inputs = table.loc[:, ~np.array(is_id, bool)]
        if not inputs.shape[1]:
            continue
        content = pd.util.hash_pandas_object(inputs, index=False)
        if (repeated := content.duplicated(keep=False)).any():
            identity = pd.util.hash_pandas_object(table[repeated], index=False)
            chance = _chance_of_equal_rows(inputs[~content.duplicated()])
            found.append(Copies(content[repeated], identity, chance))
    return found


def _with_distinct_names(table: pd.DataFrame) -> pd.DataFrame:
    """Number the later columns of a repeated name, so that two tables can be aligned."""
    seen: Counter[object] = Counter()
    names = []
    for name in table.columns:
        names.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return table.set_axis(names, axis="columns")


def _have_one_layout(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    """Whether two tables have the same columns, but for a few that only one of them has.

    One file often has a column that the other lacks, such as an index or an empty one.
    """
    if first.columns.equals(second.columns):
        return True
    # Columns that are known only by their places cannot be matched.
    are_named = all(isinstance(name, str) for name in (*first.columns, *second.columns))
    shared = first.columns.intersection(second.columns)
    return are_named and len(shared) > max(first.shape[1], second.shape[1]) / 2


def _chance_of_equal_rows(table: pd.DataFrame) -> float:
    """If the columns, and the words of a text, were independent."""
    chance = 1.0
    for _, column in table.items():
        is_text = columns.is_text(column)
        words = column.str.split(n=40, expand=True) if is_text else column.to_frame()
        for _, values in words.items():
            counts = values.value_counts(dropna=False).to_numpy(float)
            chance *= (counts @ (counts - 1) + 1) / (len(values) * (len(values) - 1) + 1)
    return chance


def _note_ids_and_dates(trace: Trace, tables: list[pd.DataFrame]) -> None:
    ids: dict[str, list[pd.Series]] = defaultdict(list)
    dates: dict[str, list[pd.Series]] = defaultdict(list)
    for table in tables:
        for name, column in table.iloc[:, :MOST_PROFILED_COLUMNS].items():
            if columns.is_date(column):
                parsed = pd.to_datetime(column, errors="coerce", utc=True)
                dates[str(name)] += (
                    [parsed.dropna()] if parsed.count() > 0.9 * column.count() else []
                )
            elif columns.names_an_entity(column):
                ids[str(name)].append(column.dropna().astype(str))
    trace.identifiers = {name: pd.concat(parts) for name, parts in ids.items()}
    trace.dates = {name: pd.concat(parts) for name, parts in dates.items() if parts}
