"""Join the records of one or more benches into the results of one report.

A table is taken from the largest profile that has runs of it, so a GPU's table replaces a CPU's
while the other tables stay. Within a profile, the seeds of all pieces are pooled, each once.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from claimbench.errors import FormatError
from claimbench.report.records import CellRecord, Piece, Provenance
from claimbench.running.results import Results
from claimbench.running.store import Run
from claimbench.suite.experiment import PROFILES, Cell, params_key, params_label
from claimbench.suite.suite import Suite
from claimbench.support.files import FORMAT


@dataclass
class TableOrigin:
    """How a table's runs were made."""

    profile: str
    code: str | None
    hardware: set[str] = field(default_factory=set)


@dataclass
class Joined:
    results: Results
    tables: dict[str, TableOrigin]
    benches: list[Provenance]


def merge(pieces: Sequence[Piece], others: Iterable[Piece], source: str) -> list[Piece]:
    """Add the pieces that bring something new. ``source`` names them in a refusal."""
    merged = list(pieces)
    for other in others:
        for piece in merged:
            if conflict := _data_conflict(piece, other) or _code_conflict(piece, other):
                raise FormatError(f"{source} cannot be merged: {conflict}. Nothing was changed.")
        if _contents([other]) - _contents(merged):
            merged.append(other)
    return merged


def join(pieces: Sequence[Piece], suite: Suite) -> Joined:
    """The runs that a report is built from."""
    joined = Joined(Results(), {}, [piece.provenance for piece in pieces])
    profiles = _profile_of_each_table(pieces)
    cells = declared_cells(suite)
    found: dict[Cell, list[tuple[Piece, CellRecord]]] = {}
    for piece in pieces:
        for record in piece.cells:
            if piece.provenance.profile != profiles[record.experiment]:
                continue
            cell = cells.get((record.experiment, params_key(record.params)))
            dataset = cell.experiment.dataset if cell else None
            if cell is None or (dataset and record.seeds and dataset.name not in piece.splits):
                raise FormatError(
                    f"The records have {record.experiment} {params_label(record.params)}, which "
                    f"{suite.name} no longer has on that data. Run claimbench bench again."
                )
            found.setdefault(cell, []).append((piece, record))
    for cell in cells.values():
        if cell in found:
            _join_cell(cell, found[cell], joined)
    return joined


def declared_cells(suite: Suite) -> dict[tuple[str, str], Cell]:
    """A suite's cells, by their table's id and their key."""
    tables = suite.experiments.values()
    return {(table.id, cell.key): cell for table in tables for cell in table.cells}


def _join_cell(cell: Cell, records: list[tuple[Piece, CellRecord]], joined: Joined) -> None:
    results, dataset = joined.results, cell.experiment.dataset
    first_piece, first = records[0]
    origin = TableOrigin(first_piece.provenance.profile, first.code)
    origin = joined.tables.setdefault(cell.experiment.id, origin)
    runs: dict[int, Run] = {}
    for piece, record in records:
        for seed, stored in record.by_seed().items():
            if seed in runs:
                continue
            environment = piece.provenance.environment
            runs[seed] = Run(
                format=FORMAT,
                experiment=record.experiment,
                params=cell.params,
                seed=seed,
                data=stored.data,
                environment=environment,
                seconds=stored.seconds,
                outputs=stored.outputs,
            )
            origin.hardware.add(stored.hardware or environment.hardware)
            if dataset:
                splits = results.splits.setdefault(dataset, {})
                if (seed, stored.data) not in splits:
                    splits[seed, stored.data] = piece.splits[dataset.name][seed].summary()
    # A failure stands until its seeds are run again, since the surviving seeds would mislead.
    failed = [
        record
        for _, record in records
        if record.failure is not None and not (runs and runs.keys() >= set(record.failed_seeds))
    ]
    if failed:
        results.failures[cell] = str(failed[0].failure)
        if failed[0].unavailable:
            results.unavailable.add(cell)
    elif len({frozenset(run.outputs.metrics) for run in runs.values()}) > 1:
        results.failures[cell] = "The merged runs return different metrics."
    else:
        results.runs[cell] = [runs[seed] for seed in sorted(runs)]


def _profile_of_each_table(pieces: Sequence[Piece]) -> dict[str, str]:
    ranked = sorted(
        (bool(record.seeds), PROFILES.index(piece.provenance.profile), record.experiment)
        for piece in pieces
        for record in piece.cells
    )
    return {table: PROFILES[size] for _, size, table in ranked}  # the last of each table stays


def _contents(pieces: Iterable[Piece]) -> set[tuple[str, str, str, str]]:
    """What pieces hold: for each cell, the seeds that ran or the way that it failed."""
    return {
        (piece.provenance.profile, record.experiment, params_key(record.params), outcome)
        for piece in pieces
        for record in piece.cells
        for outcome in map(str, record.by_seed() or [record.failure])
    }


def _data_conflict(ours: Piece, theirs: Piece) -> str | None:
    same_profile = ours.provenance.profile == theirs.provenance.profile
    if same_profile and ours.provenance.inputs != theirs.provenance.inputs:
        return "it was run on other inputs"
    for name in sorted(ours.splits.keys() & theirs.splits.keys()):
        for seed in ours.splits[name].keys() & theirs.splits[name].keys():
            our_split, their_split = ours.splits[name][seed], theirs.splits[name][seed]
            if our_split.origin.name != their_split.origin.name:
                return f"it was run on {their_split.origin.name}, not {our_split.origin.name}"
            if same_profile and our_split.fingerprint != their_split.fingerprint:
                return f"it was run on other data, as {name} differs for seed {seed}"
    return None


def _code_conflict(ours: Piece, theirs: Piece) -> str | None:
    if ours.provenance.profile != theirs.provenance.profile or ours == theirs:
        return None
    our_code = {record.experiment: record.code for record in ours.cells}
    for record in theirs.cells:
        if record.experiment not in our_code:
            continue
        if record.code is None or our_code[record.experiment] is None:
            return f"the code that ran {record.experiment} is unknown"
        if record.code != our_code[record.experiment]:
            return f"{record.experiment} was run with other code"
    return None
