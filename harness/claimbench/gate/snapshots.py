"""What a gate keeps of a run, and how it recognises a test example later."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from claimbench.gate.samples import as_values
from claimbench.running.runner import Runner, Setting
from claimbench.running.split_summary import SplitSummary
from claimbench.stats.scores import Answers, Rows
from claimbench.suite.experiment import Cell, Dataset
from claimbench.suite.split import Split, length
from claimbench.support.arrays import as_array, is_sparse, table_columns
from claimbench.support.fingerprint import Hashes, content_hashes, digest, row_hashes

PROBED_ROWS, PROBED_COLUMNS = 64, 256
LEAST_LABEL_CHANGES = 20
KEPT_BITS = 12


@dataclass(frozen=True)
class Identity:
    """Enough of a test set to tell which of its examples another one has."""

    keys: Hashes
    """Of each example's id, or else its inputs, together with its label."""
    labels: str
    """A fingerprint of the labels in their order."""
    columns: Hashes
    """Of a few rows of each input column."""


@dataclass(frozen=True)
class Snapshot:
    """One metric of one run."""

    value: float
    data: str = ""
    """The fingerprint of the whole split."""
    test: Identity | None = None
    evidence: Answers | NDArray[Any] | None = None
    rows: Rows | None = None
    """The test rows of a `PerExample`."""
    others: Hashes | None = None
    """The examples of a `PerExample` that is not about the test set."""
    format_1_hash: str = ""
    """Format 1 kept only a fingerprint of per-example values that are not right or wrong."""


class TestSet:
    """Today's test examples."""

    __test__ = False  # pytest would collect it

    def __init__(self, split: Split) -> None:
        self.size = length(split.x_test)
        self.ids = None if split.test_ids is None else _ids(split.test_ids)
        self.content = row_hashes(split.x_test)
        self.groups = None if split.groups is None else content_hashes(split.groups)[-self.size :]
        self._labels = np.zeros(self.size, np.uint64)
        if split.y_test is not None:
            self._labels = content_hashes(_rounded(split.y_test))
        self._inputs = content_hashes(split.x_test)
        keys = self.content_keys if self.ids is None else row_hashes(self.ids, self._labels)
        self.identity = Identity(keys, digest(self._labels), _probe_columns(split.x_test))

    @cached_property
    def content_keys(self) -> Hashes:
        return row_hashes(self._inputs, self._labels)

    def rows_of(self, hashes: Hashes) -> Rows | None:
        """The rows that a `PerExample` means by these inputs or ids, if all are test examples."""
        rows = locate(hashes, self.content)
        if rows.min() < 0 and self.ids is not None:
            rows = locate(hashes, row_hashes(self.ids))
        return rows if rows.min() >= 0 else None

    def find(self, old: Identity) -> Rows:
        """The row that each of an older test set's examples now has, or -1."""
        rows = locate(old.keys, self.identity.keys)
        if rows.min() >= 0:
            return rows
        if self.ids is not None and rows.max() < 0:  # the ids may be new
            rows = locate(old.keys, self.content_keys)
        shares_some_ids = self.ids is not None and rows.max() >= 0
        if not shares_some_ids and self._has_the_rows_of(old):
            return np.arange(self.size)
        return rows

    def has_the_examples_of(self, other: "TestSet") -> bool:
        """Whether the two hold the same examples, whatever their order and features."""
        return self.size == other.size and bool(self.find(other.identity).min() >= 0)

    def _has_the_rows_of(self, old: Identity) -> bool:
        """Whether these are the same examples in the same order, though their inputs differ."""
        if old.labels != self.identity.labels:
            return False
        kept = np.isin(old.columns, self.identity.columns)
        # Sorted or alternating labels would match by chance, but an irregular sequence would not.
        changes = np.flatnonzero(self._labels[1:] != self._labels[:-1])
        distinct = len(np.unique(self._labels))
        is_irregular = (
            len(changes) >= distinct + LEAST_LABEL_CHANGES and np.ptp(np.diff(changes)) > 0
        )
        is_continuous = distinct > max(self.size / 2, LEAST_LABEL_CHANGES)
        return bool(is_irregular or is_continuous or (len(kept) and kept.mean() >= 0.5))


class SnapshotRunner(Runner):
    """A runner that notes each test set, and so can take snapshots of its runs."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._test_sets: dict[tuple[Dataset, int], TestSet] = {}
        self._by_content: dict[tuple[str, str], TestSet] = {}

    def load(self, dataset: Dataset, seed: int) -> tuple[Split, SplitSummary]:
        split, summary = super().load(dataset, seed)
        content = summary.fingerprint, digest(split.test_ids)
        if content not in self._by_content:
            self._by_content[content] = TestSet(split)
        self._test_sets[dataset, seed] = self._by_content[content]
        return split, summary

    def missing(self, seeds: Mapping[Cell, int]) -> dict[Cell, int]:
        """How many runs each cell lacks of these numbers of seeds."""
        results = self.results
        return {
            cell: count - len(results.runs.get(cell, ()))
            for cell, count in seeds.items()
            if cell not in results.failures and count > len(results.runs.get(cell, ()))
        }

    def run_up_to(self, seeds: Mapping[Cell, int]) -> None:
        """Make the runs that are missing, a seed at a time."""
        for seed in range(max(seeds.values(), default=0)):
            missing = self.missing(seeds)
            self.run_seed([cell for cell in missing if seeds[cell] - missing[cell] == seed], seed)

    def test_set(self, cell: Cell, seed: int) -> TestSet | None:
        dataset = cell.experiment.dataset
        return self._test_sets[dataset, seed] if dataset else None

    def snapshots(self, cell: Cell, name: str, seeds: int) -> list[Snapshot]:
        """A metric of a cell's first runs."""
        splits = self.results.splits_of(cell)
        snapshots = []
        for seed, run in enumerate(self.results.runs[cell][:seeds]):
            metric, predictions = run.outputs.metrics[name], run.outputs.predictions
            test, rows, others = self.test_set(cell, seed), None, None
            evidence: Answers | NDArray[Any] | None = None
            if metric.packed:
                evidence = as_values(metric.examples())
            elif metric.count and predictions:
                evidence = predictions.answers()
            if metric.units:
                hashes = np.frombuffer(metric.units, "<u8")
                rows = test.rows_of(hashes) if test else None
                others = hashes if rows is None else None
            data = splits[seed].fingerprint if splits else ""
            identity = test.identity if test else None
            snapshots.append(Snapshot(metric.value, data, identity, evidence, rows, others))
        return snapshots


def locate(wanted: NDArray[Any], distinct: NDArray[Any]) -> Rows:
    """The position of each wanted value among distinct ones, or -1."""
    if np.array_equal(wanted, distinct):
        return np.arange(len(wanted))
    return np.asarray(pd.Index(distinct).get_indexer(wanted))


def _ids(ids: Any) -> NDArray[Any]:
    """One id a row. An id of several parts becomes text."""
    array = as_array(ids) if hasattr(ids, "__array__") else np.fromiter(ids, object)
    return array if array.ndim == 1 else np.array([str(parts) for parts in array], object)


def _rounded(values: Any) -> Any:
    """Round away the last bits of fractions, which differ between CPUs."""
    if not hasattr(values, "__array__") or (array := as_array(values)).dtype.kind not in "biuf":
        return values
    array = array.astype(np.float64)
    fraction, exponent = np.frexp(array)
    rounded = np.ldexp(np.round(fraction * 2**KEPT_BITS), exponent - KEPT_BITS)
    return array if (array == np.round(array)).all() else rounded


def _probe_columns(inputs: Any) -> Hashes:
    """A hash of a few rows of each column that varies, whatever its type, name or position."""
    if named := table_columns(inputs):
        columns = [as_array(column) for _, column in named[:PROBED_COLUMNS]]
    elif hasattr(inputs, "__array__") and not is_sparse(inputs):
        array = as_array(inputs)
        columns = list(array.reshape(len(array), -1).T[:PROBED_COLUMNS])
    else:
        columns = []
    rows = np.linspace(0, length(inputs) - 1, PROBED_ROWS).astype(int)
    if not columns:
        return np.empty(0, np.uint64)
    probes = [_rounded(column[rows]) for column in columns]
    numeric = [probe for probe in probes if probe.dtype.kind == "f" and (probe != probe[0]).any()]
    return content_hashes(np.array(numeric)) if numeric else np.empty(0, np.uint64)
