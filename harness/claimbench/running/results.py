"""The runs of one suite, gathered for statistics."""

from dataclasses import dataclass, field

import numpy as np

from claimbench.running.split_summary import SplitSummary
from claimbench.running.store import Run
from claimbench.stats.intervals import Estimate, estimate
from claimbench.stats.series import Series
from claimbench.suite.experiment import Cell, Dataset
from claimbench.suite.quantity import Quantity, Reading


@dataclass
class Results:
    runs: dict[Cell, list[Run]] = field(default_factory=dict)
    """In seed order. A cell that failed on any seed has none, as its survivors would mislead."""
    failures: dict[Cell, str] = field(default_factory=dict)
    unavailable: set[Cell] = field(default_factory=set)
    """The failures that are no error: see `Unavailable`."""
    splits: dict[Dataset, dict[tuple[int, str | None], SplitSummary]] = field(default_factory=dict)
    """By seed and fingerprint, since a merged report's tables may differ in profile."""

    def splits_of(self, cell: Cell) -> list[SplitSummary]:
        dataset = cell.experiment.dataset
        return (
            [self.splits[dataset][run.seed, run.data] for run in self.runs[cell]] if dataset else []
        )

    def metric_names(self, cell: Cell) -> list[str]:
        return list(self.runs[cell][0].outputs.metrics)

    def series(self, reading: Reading, seeds: int | None = None) -> Series:
        metrics = [run.outputs.metrics[reading.metric] for run in self.runs[reading.cell][:seeds]]
        kinds, values = {m.kind for m in metrics}, np.array([m.value for m in metrics])
        if kinds == {"exact"} and np.ptp(values) == 0:
            return Series("exact", values)
        if kinds <= {"exact", "flag", "measured"}:
            return Series("measured", values)
        splits = self.splits_of(reading.cell)
        units = [
            np.frombuffer(metric.units, "<u8") if metric.units else splits[seed].units
            for seed, metric in enumerate(metrics)
        ]
        size = splits[0].effective_size if splits else len(units[0])
        if kinds <= {"hits", "examples"}:
            examples = [metric.examples() for metric in metrics]
            return Series(
                "hits" if kinds == {"hits"} else "examples", values, units, examples, size
            )
        return Series("score", values, units, effective_size=size)

    def estimate(self, quantity: Quantity) -> Estimate:
        """Estimate a quantity over the seeds that all of its noisy readings share."""
        series = {reading: self.series(reading) for reading in quantity.readings()}
        counts = {len(one.values) for one in series.values() if one.kind != "exact"}
        if len(counts) > 1:
            series = {reading: self.series(reading, min(counts)) for reading in series}
        means = {
            reading: float(one.values.mean() if np.ptp(one.values) else one.values[0])
            for reading, one in series.items()
        }
        mean, slopes = quantity.linearise(means)
        return estimate(mean, [(slopes[reading], one) for reading, one in series.items()])

    def is_percentage(self, quantity: Quantity) -> bool:
        metrics = (self.runs[r.cell][0].outputs.metrics[r.metric] for r in quantity.readings())
        return quantity.keeps_unit() and all(metric.kind == "hits" for metric in metrics)
