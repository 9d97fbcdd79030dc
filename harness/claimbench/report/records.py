"""The runs behind a report, kept beside it so that it can be rebuilt and audited."""

import lzma
import subprocess
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from claimbench.errors import FormatError
from claimbench.running.plan import Plan
from claimbench.running.results import Results
from claimbench.running.split_summary import SplitRecord
from claimbench.suite.metrics import Outputs
from claimbench.suite.suite import Suite
from claimbench.support.environment import Environment, current_environment, is_library
from claimbench.support.files import FORMAT, Versioned, decode_document
from claimbench.support.fingerprint import digest

MOST_COMPRESSED = 20_000_000
"""Larger records are mostly scores and hashes, which take long to compress and hardly shrink."""


class Provenance(msgspec.Struct):
    """How, when and where one bench was run."""

    profile: str
    command: str
    data: str | None
    date: str
    commit: str | None
    environment: Environment
    workers: list[str] = msgspec.field(default_factory=list)
    """Other hardware that made some of the runs."""
    inputs: str = digest([])
    """The fingerprint of the suite's declared inputs, of which format 1 has none."""
    reused: int = 0
    """How many of the runs were taken from the store."""

    @classmethod
    def now(cls, suite: Suite, profile: str, command: str, data: str | None) -> "Provenance":
        today = datetime.now(UTC).date().isoformat()
        return cls(profile, command, data, today, _commit(suite.file), current_environment())


class SeedRecord(msgspec.Struct):
    data: str | None
    seconds: float
    outputs: Outputs
    seed: int | None = None
    """Missing in format 1, whose seeds count up from 0."""
    hardware: str | None = None
    """Missing if it is that of the bench."""


class CellRecord(msgspec.Struct, omit_defaults=True):
    experiment: str
    params: dict[str, Any]
    code: str | None
    seeds: list[SeedRecord]
    failure: str | None = None
    unavailable: bool = False
    failed_seeds: list[int] = []
    """The seeds that a failed cell was to have."""

    def by_seed(self) -> dict[int, SeedRecord]:
        return {
            position if run.seed is None else run.seed: run
            for position, run in enumerate(self.seeds)
        }


class Piece(msgspec.Struct):
    """The runs of one bench."""

    provenance: Provenance
    splits: dict[str, dict[int, SplitRecord]]
    cells: list[CellRecord]

    @classmethod
    def of(
        cls, results: Results, provenance: Provenance, code: Mapping[str, str | None], plan: Plan
    ) -> "Piece":
        splits = {
            dataset.name: {seed: SplitRecord.of(split) for (seed, _), split in loaded.items()}
            for dataset, loaded in results.splits.items()
        }
        cells, here = [], provenance.environment.hardware
        for cell in plan:
            record = CellRecord(cell.experiment.id, cell.params, code[cell.experiment.id], [])
            for run in results.runs.get(cell, []):
                hardware = None if run.environment.hardware == here else run.environment.hardware
                record.seeds.append(
                    SeedRecord(run.data, run.seconds, run.outputs, run.seed, hardware)
                )
            if cell in results.failures:
                record.failure, record.failed_seeds = results.failures[cell], list(plan[cell])
                record.unavailable = cell in results.unavailable
            if record.seeds or record.failure is not None:
                cells.append(record)
        workers = {run.hardware for cell in cells for run in cell.seeds if run.hardware}
        return cls(msgspec.structs.replace(provenance, workers=sorted(workers)), splits, cells)


class RecordsFile(Versioned):
    """The first piece, and those that were merged into it."""

    provenance: Provenance
    splits: dict[str, dict[int, SplitRecord]]
    cells: list[CellRecord]
    merged: list[Piece] = msgspec.field(default_factory=list)


def records_path(out: Path, suite: Suite) -> Path:
    plain = out / "records" / f"{suite.name}.json"
    return plain if plain.exists() else plain.with_suffix(".json.xz")


def record_files(out: Path, suite: Suite, pieces: Sequence[Piece]) -> dict[Path, bytes | None]:
    """The records, and beside them the first piece's library versions, as pip installs them."""
    first, *merged = pieces
    records = RecordsFile(first.provenance, first.splits, first.cells, merged, format=FORMAT)
    pins = [
        f"{name}=={version.partition('+')[0]}\n"
        for name, version in first.provenance.environment.libraries.items()
        if name not in ("claimbench", "pip")
    ]
    content, plain = msgspec.json.encode(records), out / "records" / f"{suite.name}.json"
    is_small = len(content) <= MOST_COMPRESSED
    return {
        plain: None if is_small else content,
        plain.with_suffix(".json.xz"): lzma.compress(content, preset=1) if is_small else None,
        plain.with_suffix(".txt"): "".join(pins).encode(),
    }


def read_records(path: Path) -> list[Piece]:
    try:
        with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as file:
            records = decode_document(file.read(), path, RecordsFile)
    except FileNotFoundError:
        raise FormatError(f"There are no records at {path}. Run claimbench bench first.") from None
    except (lzma.LZMAError, EOFError) as error:
        raise FormatError(f"{path} is damaged ({error}). Run claimbench bench again.") from error
    return [Piece(records.provenance, records.splits, records.cells), *records.merged]


def _commit(file: Path) -> str | None:
    folder = Path.cwd() if is_library(file) or not file.parent.is_dir() else file.parent
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        described = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        return None
    return described.stdout.strip() or None
