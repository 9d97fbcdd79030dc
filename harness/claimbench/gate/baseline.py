"""Baseline files: ``<golden>/<suite>/baselines/<profile>/<data set>.json``.

A file opens with its means, so that a diff shows what was accepted. Then come the records, and
last the arrays that they refer to by fingerprint, each stored once.
"""

import datetime
import re
import statistics
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from numpy.typing import NDArray

from claimbench.errors import FormatError
from claimbench.gate.snapshots import Identity, Snapshot
from claimbench.running.results import Results
from claimbench.stats.scores import Answers
from claimbench.suite.experiment import Cell, params_key, params_label
from claimbench.support.files import (
    FORMAT,
    Versioned,
    encode_document,
    read_document,
    write_together,
)
from claimbench.support.fingerprint import digest
from claimbench.support.packing import PackedArray, unpack_hits

Key = tuple[str, str, str]
"""An experiment's id, a cell's key and a metric."""


class Accepted(msgspec.Struct, omit_defaults=True):
    """A mean that was once the baseline. Format 1 kept no date."""

    mean: float
    seeds: int
    date: str = ""


class RunRecord(msgspec.Struct, omit_defaults=True):
    """The per-example part of a `Snapshot`."""

    arrays: dict[str, str] = {}
    """The fingerprint of each of its arrays, by role."""
    labels: str = ""
    classes: int = 0


class Record(msgspec.Struct, omit_defaults=True):
    """One metric of one cell. ``history`` apart, each list has an item for each seed, from 0."""

    experiment: str
    params: dict[str, Any]
    metric: str
    values: list[float]
    history: list[Accepted] = []
    data: list[str] = []
    """Fingerprints of the splits."""
    runs: list[RunRecord] = []
    hits: list[bytes] = []
    """Format 1: which examples were right."""
    hashes: list[str] = []
    """Format 1: fingerprints of other per-example values."""

    def __post_init__(self) -> None:
        lengths = {len(part) for part in (self.data, self.runs, self.hits, self.hashes) if part}
        if not self.values or lengths - {len(self.values)}:
            raise ValueError("its lists must have one item for each seed")

    @property
    def key(self) -> Key:
        return self.experiment, params_key(self.params), self.metric

    @property
    def mean(self) -> float:
        return statistics.mean(self.values)

    def accepted(self) -> list[Accepted]:
        """Every mean that has been the baseline, oldest first."""
        return self.history or [Accepted(self.mean, len(self.values))]

    def __str__(self) -> str:
        return " ".join(filter(None, [self.experiment, params_label(self.params), self.metric]))


class Baseline(Versioned, kw_only=True):
    means: dict[str, float] = msgspec.field(default_factory=dict)
    """For readers of a diff. Gates use the records."""
    records: list[Record]
    arrays: dict[str, PackedArray] = msgspec.field(default_factory=dict)


@dataclass(frozen=True)
class Recording:
    """Today's runs of one metric of one cell, and the file that they belong in."""

    path: Path
    cell: Cell
    metric: str
    snapshots: list[Snapshot]


def key_of(cell: Cell, metric: str) -> Key:
    return cell.experiment.id, cell.key, metric


class Baselines:
    """The baselines of one suite at one profile, for every data set it has been recorded on."""

    def __init__(self, golden: Path, suite: str, profile: str) -> None:
        self._folder = golden / suite / "baselines" / profile
        self._records: dict[Path, dict[Key, Record]] = {}
        self._arrays: dict[str, PackedArray] = {}
        for path in sorted(self._folder.glob("*.json")):
            baseline = read_document(path, Baseline)
            self._records[path] = {record.key: record for record in baseline.records}
            self._arrays |= baseline.arrays

    def path_for(self, cell: Cell, results: Results) -> Path:
        splits = results.splits_of(cell)
        name = re.sub(r"[^\w.-]+", "-", splits[0].origin.name) if splits else "no-data"
        return self._folder / f"{name}.json"

    def records(self) -> list[tuple[Path, Record]]:
        return [(path, record) for path, file in self._records.items() for record in file.values()]

    def find(self, path: Path, key: Key) -> Record | None:
        return self._records.get(path, {}).get(key)

    def snapshots(self, path: Path, record: Record) -> list[Snapshot]:
        try:
            return [self._restore(record, seed) for seed in range(len(record.values))]
        except (KeyError, TypeError, ValueError, zlib.error) as error:
            raise FormatError(
                f"{path} is damaged ({error!r}). Restore it, or delete it and record it again."
            ) from error

    def vanished(self, gated: Collection[Key]) -> list[Record]:
        return list({r.key: r for _, r in self.records() if r.key not in gated}.values())

    def rewrite(self, new: list[Recording], drop: Collection[Key]) -> None:
        """Store new records and drop others. A file that this leaves as it was is not touched."""
        changed = {path for path, record in self.records() if record.key in drop}
        for recording in new:
            record = self._record(recording)
            self._records.setdefault(recording.path, {})[record.key] = record
            changed.add(recording.path)
        kept = {
            path: [record for key, record in self._records[path].items() if key not in drop]
            for path in changed
        }
        write_together({path: self._encode(records) for path, records in kept.items() if records})
        for path, records in kept.items():
            if not records:
                path.unlink()

    def _encode(self, records: list[Record]) -> bytes:
        used = {name for record in records for run in record.runs for name in run.arrays.values()}
        means = {str(record): float(f"{record.mean:.6g}") for record in records}
        arrays = {name: self._arrays[name] for name in sorted(used)}
        return encode_document(Baseline(means=means, records=records, arrays=arrays, format=FORMAT))

    def _record(self, recording: Recording) -> Record:
        cell, snapshots = recording.cell, recording.snapshots
        record = Record(
            cell.experiment.id,
            cell.params,
            recording.metric,
            [snapshot.value for snapshot in snapshots],
            data=[snapshot.data for snapshot in snapshots if snapshot.data],
            runs=[self._store(snapshot) for snapshot in snapshots],
        )
        old = self.find(recording.path, record.key)
        record.history = old.accepted() if old else []
        if old is None or old.values != record.values:
            today = datetime.date.today().isoformat()
            record.history = [*record.history, Accepted(record.mean, len(snapshots), today)]
        return record

    def _store(self, snapshot: Snapshot) -> RunRecord:
        run, evidence = RunRecord(), snapshot.evidence
        arrays: dict[str, NDArray[Any] | None] = {"rows": snapshot.rows, "others": snapshot.others}
        if snapshot.test:
            run.labels = snapshot.test.labels
            arrays |= {"keys": snapshot.test.keys, "columns": snapshot.test.columns}
        if isinstance(evidence, Answers):
            run.classes = evidence.classes
            arrays |= {role: getattr(evidence, role) for role in ("truth", "predicted", "scores")}
        else:
            arrays["values"] = evidence
        for role, array in arrays.items():
            if array is not None:
                run.arrays[role] = name = digest(array)[:16]
                if name not in self._arrays:
                    self._arrays[name] = PackedArray.of(array)
        return run

    def _restore(self, record: Record, seed: int) -> Snapshot:
        value, data = record.values[seed], record.data[seed] if record.data else ""
        if not record.runs:
            hits = unpack_hits(record.hits[seed], None) if record.hits else None
            fingerprint = record.hashes[seed] if record.hashes else ""
            return Snapshot(value, data, evidence=hits, format_1_hash=fingerprint)
        run = record.runs[seed]
        arrays = {role: self._arrays[name].unpack() for role, name in run.arrays.items()}
        test = Identity(arrays["keys"], run.labels, arrays["columns"]) if run.labels else None
        evidence: Answers | NDArray[Any] | None = arrays.get("values")
        if "truth" in arrays:
            evidence = Answers(
                arrays["truth"], arrays.get("predicted"), arrays.get("scores"), run.classes
            )
        return Snapshot(value, data, test, evidence, arrays.get("rows"), arrays.get("others"))
