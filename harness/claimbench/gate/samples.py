"""Two sides' runs, lined up example by example. `gate` and `compare` both arrive at these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimbench.stats.scores import FROM_SCORES, METRICS, Answers, Rows, Score, mean_score
from claimbench.suite.predictions import Slicing

Evidence = Answers | NDArray[Any] | float
"""What a run gives for one metric: predictions, a value for each example, or a plain number."""

LEAST_SHARED = 0.5
"""The share of a test set that both sides must have."""

FLOAT_NOISE = 1e-6
"""The relative difference that another CPU or thread count can make to one calculation."""


@dataclass(eq=False)
class Examples:
    """The examples that both sides scored.

    ``units`` says which example or group each row is. It is None if rows are independent and the
    same in every run. ``name_format`` turns one of ``names`` into what a summary shows.
    """

    names: NDArray[Any]
    units: NDArray[Any] | None = None
    slicings: Mapping[str, Slicing] = field(default_factory=dict)
    name_format: str = "{}"
    _slices: dict[str, dict[str, tuple[Rows, "Examples"]]] = field(default_factory=dict)

    def slices(self, by: str) -> dict[str, tuple[Rows, "Examples"]]:
        """The rows of each slice that has any, and those examples."""
        if by not in self._slices:
            slicing = self.slicings[by]
            ends = np.cumsum(np.bincount(slicing.codes, minlength=len(slicing.names)))
            parts = np.split(np.argsort(slicing.codes, kind="stable"), ends[:-1])
            self._slices[by] = {
                name: (rows, self.only(rows))
                for name, rows in zip(slicing.names, parts, strict=True)
                if len(rows)
            }
        return self._slices[by]

    def only(self, rows: Rows) -> "Examples":
        units = None if self.units is None else self.units[rows]
        slicings = {by: slicing[rows] for by, slicing in self.slicings.items()}
        return Examples(self.names[rows], units, slicings, self.name_format)

    def named(self, chosen: NDArray[np.bool_]) -> list[str]:
        return list(map(self.name_format.format, self.names[chosen].tolist()))


@dataclass(frozen=True)
class Sample:
    """One run's evidence, in the order of its ``examples``. A plain number has none."""

    evidence: Evidence
    examples: Examples | None = None

    def score(self, metric: str) -> Score:
        if isinstance(self.evidence, float):
            return Score(self.evidence, np.empty(0))
        if isinstance(self.evidence, Answers):
            return METRICS[metric](self.evidence)
        return mean_score(self.evidence)

    def inputs(self, metric: str) -> NDArray[Any]:
        """What the metric is computed from, besides the labels."""
        if not isinstance(self.evidence, Answers):
            return np.asarray(self.evidence)
        if metric == "accuracy":
            return np.asarray(self.evidence.truth == self.evidence.predicted)
        return np.asarray(
            self.evidence.scores if metric in FROM_SCORES else self.evidence.predicted
        )

    def hits(self, metric: str) -> NDArray[np.bool_] | None:
        """Which examples are right, if the metric counts right answers."""
        if isinstance(self.evidence, Answers):
            counts = self.evidence.classes and metric not in FROM_SCORES
            return self.inputs("accuracy") if counts else None
        values = np.asarray(self.evidence)
        return values if values.dtype == np.bool_ else None

    def is_divided_by_class(self, by: str) -> bool:
        if self.examples is None or not isinstance(self.evidence, Answers):
            return False
        truth = self.evidence.truth
        classes = [truth[rows] for rows, _ in self.examples.slices(by).values()]
        are_pure = all(np.ptp(labels) == 0 for labels in classes)
        return are_pure and len({labels[0] for labels in classes}) == len(classes)

    def slice(self, by: str, name: str, against_rest: bool) -> "Sample | None":
        """The slice's rows; or, if the slice is a class, every row as that class or another."""
        if self.examples is None or isinstance(self.evidence, float):
            return None
        if name not in (slices := self.examples.slices(by)):
            return None
        rows, examples = slices[name]
        if against_rest and isinstance(self.evidence, Answers):
            return Sample(self.evidence.against_rest(self.evidence.truth[rows[0]]), self.examples)
        return Sample(self.evidence[rows], examples)


@dataclass(frozen=True)
class Sides:
    """The old and the new runs. Equally many are paired by seed; otherwise all share examples."""

    old: list[Sample]
    new: list[Sample]
    test_size: int = 0
    """How many examples a plain number was measured on, if that is known."""

    @property
    def runs(self) -> list[Sample]:
        return [*self.old, *self.new]

    def pairs(self) -> list[tuple[Sample, Sample]]:
        """Each run of the longer side, with its partner."""
        count = max(len(self.old), len(self.new))
        return [
            (self.old[run % len(self.old)], self.new[run % len(self.new)]) for run in range(count)
        ]

    def units(self) -> list[NDArray[Any]] | None:
        examples = [sample.examples for sample in self.runs]
        return [rows.units for rows in examples if rows and rows.units is not None] or None

    def are_identical(self, metric: str) -> bool:
        return all(_same(old.inputs(metric), new.inputs(metric)) for old, new in self.pairs())

    def slice_names(self, by: str) -> list[str]:
        names = (name for run in self.new if run.examples for name in run.examples.slices(by))
        return list(dict.fromkeys(names))

    def slice(self, by: str, name: str, against_rest: bool) -> "Sides":
        """The runs that have this slice."""
        old, new = (
            [part for sample in side if (part := sample.slice(by, name, against_rest))]
            for side in (self.old, self.new)
        )
        return Sides(old, new)


def as_values(values: NDArray[Any]) -> NDArray[Any]:
    """Per-example values, as booleans if they are all 0 or 1."""
    return values.astype(np.bool_) if ((values == 0) | (values == 1)).all() else values


def _same(old: NDArray[Any], new: NDArray[Any]) -> bool:
    if old.shape != new.shape:
        return False
    if "f" in (old.dtype.kind, new.dtype.kind):
        return bool(np.allclose(old, new, rtol=FLOAT_NOISE, atol=0))
    return bool((old == new).all())
