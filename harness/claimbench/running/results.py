"""The runs of one suite, gathered for statistics."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from claimbench.errors import SuiteError
from claimbench.running.split_summary import SplitSummary
from claimbench.running.store import Run
from claimbench.stats.intervals import Estimate, Term, estimate, variance_over_seeds
from claimbench.stats.sampling import Hashes, Sampling, Units, always_overlap, number_units
from claimbench.stats.scores import METRICS
from claimbench.stats.series import UNBOUNDED, Floats, Limits, MetricKind, Series
from claimbench.suite.experiment import Cell, Dataset, Reading, readings_of
from claimbench.suite.metric_names import metric_range
from claimbench.suite.quantity import Quantity

ACCURACY_NAME = re.compile(r"(?<![a-z])acc", re.I)
TIMING_NAME = re.compile(
    r"(.*[\W_])?(hours|latency|minutes|ms|(milli)?seconds|secs|time)(\)|[\W_]per[\W_].*)?", re.I
)


class _Examples(NamedTuple):
    """What a metric was measured on, seed by seed."""

    splits: tuple[SplitSummary, ...]
    own_units: tuple[bytes, ...] = ()
    """The hashes of a `PerExample`, which take the place of the test sets'."""
    fresh: bool = False

    def hashes(self) -> list[Hashes]:
        own = [np.frombuffer(units, "<u8") for units in self.own_units]
        return own or [split.units for split in self.splits]


@dataclass
class Results:
    """Finished runs by cell, and the estimates that follow from them."""

    runs: dict[Cell, list[Run]] = field(default_factory=dict)
    """In seed order. A cell that failed on any seed has none, as its survivors would mislead."""
    failures: dict[Cell, str] = field(default_factory=dict)
    unavailable: set[Cell] = field(default_factory=set)
    """The failures that are no error: see `Unavailable`."""
    splits: dict[Dataset, dict[tuple[int, str | None], SplitSummary]] = field(default_factory=dict)
    """By seed and fingerprint, since a merged report's tables may differ in profile."""

    def __post_init__(self) -> None:
        # Numbering a large test set costs more than all else, and serves every metric and cell.
        self._samplings: dict[tuple[_Examples, ...], dict[_Examples, Sampling]] = {}

    def splits_of(self, cell: Cell) -> list[SplitSummary]:
        """The split of each of a cell's runs; none if it has no data set."""
        dataset = cell.experiment.dataset
        return (
            [self.splits[dataset][run.seed, run.data] for run in self.runs[cell]] if dataset else []
        )

    def metric_names(self, cell: Cell) -> list[str]:
        """What a cell's runs returned."""
        return list(self.runs[cell][0].outputs.metrics)

    def estimate(self, quantity: Quantity) -> Estimate:
        """Estimate a quantity over the seeds that all of its noisy readings share."""
        series = self.series(quantity)
        mean, slopes = quantity.linearise({reading: series[reading].mean for reading in series})
        found = estimate(mean, [Term(slopes[reading], series[reading]) for reading in series])
        limits = quantity.limits({reading: series[reading].limits for reading in series})
        found = replace(found, limits=limits)
        origin = None if found.exact else _log_origin(quantity, series)
        if origin is None:
            return found
        return found.on_log_scale(origin, _by_run(quantity, series, found.seeds))

    def deviation(self, quantity: Quantity) -> float:
        """The standard deviation of a quantity over its seeds; 0 if they agree."""
        series = self.series(quantity)
        _, slopes = quantity.linearise({reading: series[reading].mean for reading in series})
        varying = [Term(slopes[r], series[r]) for r in series if not series[r].is_constant]
        return math.sqrt(variance_over_seeds(varying)) if varying else 0.0

    def series(self, quantity: Quantity) -> dict[Reading, Series]:
        """The values of each reading of a quantity, paired by seed and by example."""
        kinds = {reading: self._kind(reading) for reading in readings_of(quantity)}
        seeds = self._shared_seeds(reading for reading in kinds if kinds[reading] != "exact")
        runs = {
            reading: [
                run for run in self.runs[reading.cell] if kind == "exact" or run.seed in seeds
            ]
            for reading, kind in kinds.items()
        }
        tested = {
            reading: self._examples(reading, seeds)
            for reading, kind in kinds.items()
            if kind in ("hits", "examples") or (kind == "score" and reading.cell.experiment.dataset)
        }
        samplings = self._sample(tuple(dict.fromkeys(tested.values())))
        return {
            reading: _series(
                reading.metric,
                kind,
                runs[reading],
                samplings[tested[reading]] if reading in tested else None,
            )
            for reading, kind in kinds.items()
        }

    def is_percentage(self, quantity: Quantity) -> bool:
        """Whether a quantity is an accuracy, or a sum or difference of accuracies."""
        return quantity.keeps_unit() and all(map(self._is_accuracy, readings_of(quantity)))

    def _is_accuracy(self, reading: Reading) -> bool:
        """Whether it is a share of hits, or else is named as an accuracy and lies from 0 to 1."""
        name = reading.metric
        metrics = [run.outputs.metrics[name] for run in self.runs[reading.cell]]
        if metrics[0].kind == "hits":
            return True
        is_named_so = metric_range(name) == (0, 1) and bool(ACCURACY_NAME.search(name))
        return is_named_so and all(
            metric.kind in ("examples", "score", "measured") and 0 <= metric.value <= 1
            for metric in metrics
        )

    def _kind(self, reading: Reading) -> MetricKind:
        metrics = [run.outputs.metrics[reading.metric] for run in self.runs[reading.cell]]
        kinds = {metric.kind for metric in metrics}
        if kinds == {"exact"} and len({metric.value for metric in metrics}) == 1:
            return "exact"
        if kinds <= {"exact", "flag", "measured"}:
            return "flag" if kinds == {"flag"} else "measured"
        if kinds <= {"hits", "examples"}:
            return "hits" if kinds == {"hits"} else "examples"
        return "score"

    def _shared_seeds(self, readings: Iterable[Reading]) -> set[int]:
        seeds = {
            reading.cell: {run.seed for run in self.runs[reading.cell]} for reading in readings
        }
        shared = set.intersection(*seeds.values()) if seeds else set()
        if seeds and not shared:
            raise SuiteError(f"{' and '.join(map(str, seeds))} were run on no common seed.")
        return shared

    def _examples(self, reading: Reading, seeds: set[int]) -> _Examples:
        runs, dataset = self.runs[reading.cell], reading.cell.experiment.dataset
        splits = zip(runs, self.splits_of(reading.cell), strict=False)
        own = [run.outputs.metrics[reading.metric].units for run in runs if run.seed in seeds]
        return _Examples(
            tuple(split for run, split in splits if run.seed in seeds),
            tuple(own) if all(own) else (),
            fresh=dataset is not None and dataset.fresh,
        )

    def _sample(self, sources: tuple[_Examples, ...]) -> dict[_Examples, Sampling]:
        """Number the units of several sources together, so that shared examples are paired."""
        if sources and sources not in self._samplings:
            hashes = {source: source.hashes() for source in sources}
            numbered = iter(number_units([part for parts in hashes.values() for part in parts]))
            self._samplings[sources] = {
                source: self._sampling(source, [next(numbered) for _ in parts])
                for source, parts in hashes.items()
            }
        return self._samplings.get(sources, {})

    def _sampling(self, source: _Examples, units: list[Units]) -> Sampling:
        size = len(units[0])
        if not source.splits:
            return Sampling(units, size)
        first = source.splits[0]
        # Format 1 does not say whether there were ids, so rows that recur are taken at their word.
        trusted = source.fresh or (first.labelled is None and always_overlap(units))
        if not source.own_units:
            labelled = trusted or bool(first.labelled)
            return Sampling(units, first.effective_size, labelled, size / first.total_size)
        share = size / first.total_size
        if first.labelled:  # the test ids show how large the pool is that each split is drawn from
            test_sets = _Examples(source.splits)
            share = self._sample((test_sets,))[test_sets].overlap * size / len(first.units)
        return Sampling(units, size, trusted, min(share, 1))


def _log_origin(quantity: Quantity, series: dict[Reading, Series]) -> float | None:
    """The origin of the log scale for timings and for ratios of positive readings, else None."""
    divisors = {reading.metric for reading in series if reading in quantity.divisors()}
    noisy = [values for values in series.values() if values.kind != "exact"]
    if not divisors and not all(values.is_timing for values in noisy):
        return None
    # A few runs of a signed metric, such as a gain, can all be positive by luck.
    positive = {
        reading
        for reading, values in series.items()
        if values.values.min() > 0 and (reading.metric in divisors or _cannot_be_negative(values))
    }
    return quantity.origin(positive)


def _cannot_be_negative(series: Series) -> bool:
    """Whether its type or name says so, or else its mean is clearly above zero."""
    if series.is_timing or series.limits[0] >= 0 or series.is_constant:
        return True
    spread = float(series.values.var(ddof=1))
    return Estimate(series.mean, len(series.values), spread).interval()[0] > 0


def _by_run(quantity: Quantity, series: dict[Reading, Series], seeds: int) -> Floats:
    """The value that each seed gives a quantity."""
    columns = {reading: np.resize(series[reading].values, seeds) for reading in series}
    runs = ({reading: columns[reading][seed] for reading in series} for seed in range(seeds))
    return np.array([quantity.linearise(run)[0] for run in runs])


def _series(name: str, kind: MetricKind, runs: Sequence[Run], sampling: Sampling | None) -> Series:
    metrics = [run.outputs.metrics[name] for run in runs]
    values = np.array([metric.value for metric in metrics])
    examples = [run.outputs.examples(name) for run in runs] if kind in ("hits", "examples") else []
    is_named_as_timing = kind in ("measured", "score") and bool(TIMING_NAME.fullmatch(name))
    return Series(
        kind,
        values,
        examples,
        sampling,
        _limits(name, kind, values, _counts_examples(values, examples, sampling)),
        step=max(metric.step for metric in metrics),
        is_computed=all(run.outputs.predictions for run in runs) and name in METRICS,
        is_root="rmse" in name.lower(),
        is_timing=all(metric.is_duration for metric in metrics) or is_named_as_timing,
    )


def _limits(name: str, kind: MetricKind, values: Floats, is_counted: bool) -> Limits:
    """The range of a metric: by its type, or else by its name if its values bear that out."""
    if kind in ("hits", "flag"):
        return 0.0, 1.0
    low, high = metric_range(name) or UNBOUNDED
    if kind in ("exact", "measured"):  # a count is no share, whatever it is called
        high = math.inf
    if values.min() < low:
        return UNBOUNDED
    if values.max() > high:
        return (0.0, 100.0) if low == 0 and 2 < values.max() <= 100 else (low, math.inf)
    return (0.0, 1.0) if is_counted and (low, high) == UNBOUNDED else (low, high)


def _counts_examples(values: Floats, examples: Sequence[Floats], sampling: Sampling | None) -> bool:
    """Whether a metric is seen to be a share of the examples, though it is not made of booleans."""
    if examples:
        return all(((part == 0) | (part == 1)).all() for part in examples)
    if sampling is None or not 0 <= values.min() <= values.max() <= 1:
        return False
    counts = values * [len(units) for units in sampling.units]
    # One round value, such as 0.5, can be a whole count by chance.
    is_telling = np.ptp(values) > 0 or values[0] == 1
    return bool(is_telling and np.allclose(counts, counts.round(), rtol=0, atol=1e-4))
