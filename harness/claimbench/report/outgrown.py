"""Recorded tables that a suite has outgrown. They are shown as they were run, and judge nothing."""

from collections.abc import Mapping, Sequence
from typing import Never

import msgspec

from claimbench.errors import SuiteError
from claimbench.report.merging import declared_cells, join
from claimbench.report.model import Report, build_report
from claimbench.report.records import CellRecord, Piece
from claimbench.suite.experiment import Cell, Dataset, Experiment, Plot, params_key
from claimbench.suite.suite import Suite

CAPTION = (
    "The suite no longer has this table with these rows, metrics and data. It is shown as it was "
    "recorded, and no claim is judged on it."
)


def outgrown_tables(
    pieces: Sequence[Piece], suite: Suite, code: Mapping[str, str | None]
) -> set[str]:
    """The recorded tables that do not fit the suite. ``code`` has today's fingerprints."""
    records = [(piece, record) for piece in pieces for record in piece.cells]
    if not any(record.experiment in suite.experiments for _, record in records):
        return set()  # these are some other suite's, which `join` refuses
    cells = declared_cells(suite)
    needed = _needed_metrics(suite)

    def fits(piece: Piece, record: CellRecord) -> bool:
        cell = cells.get((record.experiment, params_key(record.params)))
        if cell is None:
            return False
        if not record.seeds:
            return True
        dataset = cell.experiment.dataset
        if dataset and dataset.name not in piece.splits:
            return False
        # With the same code, a missing metric is a mistake in a claim, and is reported as one.
        is_same_code = record.code == code[record.experiment]
        return is_same_code or needed.get(cell, set()) <= record.seeds[0].outputs.metrics.keys()

    return {record.experiment for piece, record in records if not fits(piece, record)}


def without_tables(pieces: Sequence[Piece], ids: set[str]) -> list[Piece]:
    return [
        msgspec.structs.replace(piece, cells=[c for c in piece.cells if c.experiment not in ids])
        for piece in pieces
    ]


def add_outgrown(report: Report, pieces: Sequence[Piece], ids: set[str]) -> None:
    """Add these recorded tables to a report, after its others."""
    recorded = {record.experiment for piece in pieces for record in piece.cells}
    pieces = without_tables(pieces, recorded - ids)
    suite = _suite_of(pieces)
    found = build_report(suite, join(pieces, suite), dict.fromkeys(suite.experiments))
    for table in found.tables:
        table.caption, table.other_code, table.outgrown = CAPTION, True, True
    report.tables += found.tables
    report.datasets += [data for data in found.datasets if data not in report.datasets]
    report.errors += found.errors


def _needed_metrics(suite: Suite) -> dict[Cell, set[str]]:
    needed: dict[Cell, set[str]] = {}
    for claim in suite.claims.values():
        for reading in claim.readings():
            needed.setdefault(reading.cell, set()).add(reading.metric)
    return needed


def _suite_of(pieces: Sequence[Piece]) -> Suite:
    """A suite with just the recorded rows, which cannot be run."""
    suite, declared = Suite("recorded"), set()
    for piece in pieces:
        for record in piece.cells:
            table = suite.experiments.setdefault(
                record.experiment,
                Experiment(record.experiment, _gone, None, {}, (), 0, suite.file, ""),
            )
            table.chosen_plot = Plot([])
            if name := _dataset_name(piece, record):
                table.dataset = suite.datasets.setdefault(name, Dataset(name, _gone, (), ""))
            cell = Cell(table, record.params)
            if (table.id, cell.key) not in declared:
                declared.add((table.id, cell.key))
                table.cells.append(cell)
    return suite


def _dataset_name(piece: Piece, record: CellRecord) -> str | None:
    for seed, run in record.by_seed().items():
        for name, splits in piece.splits.items():
            if seed in splits and splits[seed].fingerprint == run.data:
                return name
    return None


def _gone() -> Never:
    raise SuiteError("The code of a recorded table is not kept.")
