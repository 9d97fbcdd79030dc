"""The runs behind a report, kept beside it so that it can be rebuilt and audited."""

import lzma
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from claimbench.errors import FormatError
from claimbench.running.results import Results
from claimbench.running.split_summary import SplitRecord
from claimbench.running.store import Run
from claimbench.suite.experiment import params_key, params_label
from claimbench.suite.metrics import Outputs
from claimbench.suite.suite import Suite
from claimbench.support.environment import Environment, current_environment, is_library
from claimbench.support.files import FORMAT, Versioned, decode_document


class Provenance(msgspec.Struct):
    """How, when and where the runs were made."""

    profile: str
    command: str
    data: str | None
    date: str
    commit: str | None
    environment: Environment
    workers: list[str] = msgspec.field(default_factory=list)
    """Other hardware that made some of the runs."""

    @classmethod
    def now(cls, suite: Suite, profile: str, command: str, data: str | None) -> "Provenance":
        today = datetime.now(UTC).date().isoformat()
        return cls(profile, command, data, today, _commit(suite.file), current_environment())


class SeedRecord(msgspec.Struct):
    data: str | None
    seconds: float
    outputs: Outputs


class CellRecord(msgspec.Struct, omit_defaults=True):
    experiment: str
    params: dict[str, Any]
    code: str | None
    seeds: list[SeedRecord]
    failure: str | None = None
    unavailable: bool = False


class Records(Versioned):
    provenance: Provenance
    splits: dict[str, dict[int, SplitRecord]]
    cells: list[CellRecord]


def records_path(out: Path, suite: Suite) -> Path:
    return out / "records" / f"{suite.name}.json.xz"


def record_files(path: Path, results: Results, provenance: Provenance) -> dict[Path, bytes]:
    """The records, and beside them the library versions in a form that pip installs."""
    splits = {
        dataset.name: {seed: SplitRecord.of(one) for seed, one in by_seed.items()}
        for dataset, by_seed in results.splits.items()
    }
    cells = [
        CellRecord(
            cell.experiment.id,
            cell.params,
            cell.experiment.code,
            [SeedRecord(run.data, run.seconds, run.outputs) for run in results.runs.get(cell, [])],
            results.failures.get(cell),
            cell in results.unavailable,
        )
        for cell in [*results.runs, *results.failures]
    ]
    records = Records(provenance, splits, cells, format=FORMAT)
    pins = [
        f"{name}=={version.partition('+')[0]}\n"
        for name, version in provenance.environment.libraries.items()
        if name not in ("claimbench", "pip")
    ]
    return {
        path: lzma.compress(msgspec.json.encode(records), preset=1),
        path.with_name(path.name.replace(".json.xz", ".txt")): "".join(pins).encode(),
    }


def read_records(path: Path, suite: Suite) -> tuple[Results, Provenance]:
    try:
        records = decode_document(lzma.decompress(path.read_bytes()), path, Records)
    except FileNotFoundError:
        raise FormatError(f"There are no records at {path}. Run claimbench bench first.") from None
    except lzma.LZMAError as error:
        raise FormatError(f"{path} is damaged ({error}). Run claimbench bench again.") from error

    cells = {(one.id, cell.key): cell for one in suite.experiments.values() for cell in one.cells}
    results, environment = Results(), records.provenance.environment
    for record in records.cells:
        cell = cells.get((record.experiment, params_key(record.params)))
        dataset = cell.experiment.dataset if cell else None
        if cell is None or (dataset and record.seeds and dataset.name not in records.splits):
            raise FormatError(
                f"{path} has {record.experiment} {params_label(record.params)}, which "
                f"{suite.name} no longer has on that data. Run claimbench bench again."
            )
        if record.failure is not None:
            results.failures[cell] = record.failure
        if record.unavailable:
            results.unavailable.add(cell)
        for seed, one in enumerate(record.seeds):
            made_by = record.experiment, cell.params, seed, one.data, record.code, environment
            run = Run(*made_by, one.seconds, one.outputs, format=FORMAT)
            results.runs.setdefault(cell, []).append(run)
    results.splits = {
        suite.datasets[name]: {seed: one.summary() for seed, one in by_seed.items()}
        for name, by_seed in records.splits.items()
        if name in suite.datasets
    }
    return results, records.provenance


def _commit(file: Path) -> str | None:
    folder = Path.cwd() if is_library(file) or not file.parent.is_dir() else file.parent
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        described = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        return None
    return described.stdout.strip() or None
