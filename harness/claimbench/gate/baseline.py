"""Baseline files: ``<golden>/<suite>/baselines/<profile>/<data set>.json``."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from claimbench.running.results import Results
from claimbench.suite.experiment import Cell, params_key, params_label
from claimbench.support.files import FORMAT, Versioned, read_document, write_document
from claimbench.support.fingerprint import digest

Key = tuple[str, str, str]


class Record(msgspec.Struct, omit_defaults=True):
    """One metric of one cell. Each list has an item for each seed, from 0."""

    experiment: str
    params: dict[str, Any]
    metric: str
    values: list[float]
    data: list[str] = []
    """Fingerprints of the splits."""
    hits: list[bytes] = []
    """Which examples were right: packed bits, deflated."""
    hashes: list[str] = []
    """Fingerprints of per-example values that are not just right or wrong."""

    def __post_init__(self) -> None:
        lengths = {len(part) for part in (self.data, self.hits, self.hashes) if part}
        if not self.values or lengths - {len(self.values)}:
            raise ValueError("its lists must have one item for each seed")

    @classmethod
    def of(cls, cell: Cell, metric: str, results: Results, seeds: int) -> "Record":
        metrics = [run.outputs.metrics[metric] for run in results.runs[cell][:seeds]]
        kinds = {one.kind for one in metrics}
        return cls(
            cell.experiment.id,
            cell.params,
            metric,
            [one.value for one in metrics],
            [split.fingerprint for split in results.splits_of(cell)[:seeds]],
            [one.packed for one in metrics if kinds == {"hits"}],
            [digest(one.examples(), portable=True) for one in metrics if kinds == {"examples"}],
        )

    @property
    def key(self) -> Key:
        return self.experiment, params_key(self.params), self.metric

    def __str__(self) -> str:
        return " ".join(filter(None, [self.experiment, params_label(self.params), self.metric]))


class Baseline(Versioned):
    records: list[Record]


def key_of(cell: Cell, metric: str) -> Key:
    return cell.experiment.id, cell.key, metric


class Baselines:
    """The baselines of one suite at one profile, for every data set it has been recorded on."""

    def __init__(self, golden: Path, suite: str, profile: str) -> None:
        self._folder = golden / suite / "baselines" / profile
        self._files = {
            path: {record.key: record for record in read_document(path, Baseline).records}
            for path in sorted(self._folder.glob("*.json"))
        }

    def path_for(self, cell: Cell, results: Results) -> Path:
        splits = results.splits_of(cell)
        name = re.sub(r"[^\w.-]+", "-", splits[0].origin.name) if splits else "no-data"
        return self._folder / f"{name}.json"

    def find(self, path: Path, key: Key) -> Record | None:
        return self._files.get(path, {}).get(key)

    def vanished(self, gated: Collection[Key]) -> list[Record]:
        records = {key: one for file in self._files.values() for key, one in file.items()}
        return [record for key, record in records.items() if key not in gated]

    def rewrite(self, new: list[tuple[Path, Record]], gated: Collection[Key]) -> None:
        """Store new records, and drop those whose gate is gone."""
        for path, record in new:
            self._files.setdefault(path, {})[record.key] = record
        for path, records in self._files.items():
            kept = [record for key, record in records.items() if key in gated]
            if kept:
                write_document(path, Baseline(kept, format=FORMAT))
            else:
                path.unlink()
