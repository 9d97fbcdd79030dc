"""The records of a bench that is still running."""

import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from claimbench.bench.measuring import Measurement
from claimbench.errors import FormatError
from claimbench.report.merging import join
from claimbench.report.records import Piece, Provenance, read_records, record_files, records_path
from claimbench.running.time_limit import Runs
from claimbench.suite.experiment import Cell
from claimbench.suite.suite import Suite
from claimbench.support.files import write_together


class Recorder:
    """Turns a measurement into records.

    A bench with a time limit may be killed when its time is up, so it writes them as it goes.
    """

    def __init__(
        self,
        suite: Suite,
        out: Path,
        provenance: Provenance,
        show_progress: Callable[[Cell, float | None], None],
        has_time_limit: bool,
    ) -> None:
        self._suite, self._out, self._provenance = suite, out, provenance
        self._show_progress, self._has_time_limit = show_progress, has_time_limit
        self._unwritten_seconds = self._writing_seconds = 0.0

    def piece(self, measurement: Measurement) -> Piece:
        provenance = msgspec.structs.replace(
            self._provenance, inputs=measurement.inputs, reused=measurement.reused
        )
        return Piece.of(measurement.results, provenance, measurement.code, measurement.plan)

    def note_run(self, measurement: Measurement, cell: Cell, seconds: float | None) -> None:
        self._show_progress(cell, seconds)
        self._unwritten_seconds += seconds or 0
        if self._has_time_limit and self._unwritten_seconds > self._writing_seconds:
            started = time.perf_counter()
            write_together(record_files(self._out, self._suite, [self.piece(measurement)]))
            self._unwritten_seconds, self._writing_seconds = 0, time.perf_counter() - started

    def earlier_runs(self) -> Runs:
        """The runs that these records will replace, as far as they help to keep the time limit."""
        if not self._has_time_limit:
            return {}
        try:
            pieces = read_records(records_path(self._out, self._suite))
            alike = [p for p in pieces if p.provenance.profile == self._provenance.profile]
            return join(alike, self._suite).results.runs
        except FormatError:
            return {}
