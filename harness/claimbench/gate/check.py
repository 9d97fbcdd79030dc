"""Judge one gated cell against its baseline."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from claimbench.gate.baseline import Record
from claimbench.running.results import Results
from claimbench.stats.regression import Comparison, compare
from claimbench.suite.experiment import Cell
from claimbench.suite.gates import Gate
from claimbench.support.packing import unpack_hits

Outcome = Literal["pass", "regression", "undecided", "recorded"]

SUSPICIOUS_GAIN = 2.5
"""A gain of this many times ``min_drop`` looks like a leak."""


@dataclass
class Finding:
    name: str
    outcome: Outcome
    message: str = ""
    before: float | None = None
    after: float | None = None
    comparison: Comparison | None = None
    percent: bool = False
    suspicious: bool = False
    broken: Counter[str] = field(default_factory=Counter)
    """Test examples that went from right to wrong, with the number of seeds."""
    mended: Counter[str] = field(default_factory=Counter)


def check_cell(
    gate: Gate, cell: Cell, baseline: Record, results: Results, planned: int, family: int
) -> Finding | None:
    """The finding on the seeds run so far, or None if it takes another."""
    now = Record.of(cell, gate.metric, results, planned)
    seeds = len(now.values)
    before, after = np.array(baseline.values[:planned]), np.array(now.values)
    same_data = now.data == baseline.data[:seeds]
    broken, mended = _flips(baseline, now, cell, results) if same_data else (Counter(), Counter())
    identical = now.values == baseline.values[:seeds] and now.hashes == baseline.hashes[:seeds]
    step = _step(np.concatenate([before, after]), cell, gate.metric, results)
    sign = -1 if gate.lower_is_better else 1
    comparison = compare(
        sign * before,
        sign * after,
        min_drop=gate.min_drop,
        cells=family,
        step=step,
        identical=identical and not broken,
    )
    if comparison.decision == "continue":
        return None

    old, new = float(before[:seeds].mean()), float(after.mean())
    finding = Finding(str(now), "pass", "", old, new, comparison, bool(now.hits))
    finding.broken, finding.mended = broken, mended
    halves_errors = bool(now.hits) and not gate.lower_is_better and 1 - new < (1 - old) / 2
    leak_like = max(gate.min_drop * (1 if halves_errors else SUSPICIOUS_GAIN), 2 * step)
    finding.suspicious = comparison.high < 0 and -comparison.drop > leak_like
    if not same_data:
        finding.outcome = "undecided"
        finding.message = "The data changed since the baseline, so this is not like for like."
    elif comparison.decision == "dropped":
        finding.outcome = "regression"
    elif comparison.decision == "too-noisy":
        needed = int(np.ceil(seeds * (comparison.visible / gate.min_drop) ** 2))
        finding.outcome = "undecided"
        finding.message = (
            f"Noise would usually hide a drop of {gate.min_drop:g}. Record the baseline with "
            f"seeds={needed} or so, or raise min_drop."
        )
    return finding


def _step(values: np.ndarray, cell: Cell, metric: str, results: Results) -> float:
    """What one test example is worth, if the metric is a share of them."""
    splits = results.splits_of(cell)
    count = results.runs[cell][0].outputs.metrics[metric].count
    size = count or (len(splits[0].units) if splits else 0)
    is_share = values.min() >= 0 and values.max() <= 1
    is_counted = np.allclose(values * size, np.round(values * size), rtol=0, atol=1e-3)
    return 1 / size if size and is_share and is_counted else 0.0


def _flips(
    baseline: Record, now: Record, cell: Cell, results: Results
) -> tuple[Counter[str], Counter[str]]:
    broken: Counter[str] = Counter()
    mended: Counter[str] = Counter()
    splits = results.splits_of(cell)
    for seed, packed in enumerate(zip(baseline.hits, now.hits, strict=False)):
        metric = results.runs[cell][seed].outputs.metrics[now.metric]
        was, is_right = (unpack_hits(bits, metric.count) for bits in packed)
        names = splits[seed].names if splits and not metric.units else None
        one_test_set = splits and splits[seed].fingerprint == splits[0].fingerprint
        for row in np.flatnonzero(was != is_right):
            name = names[row] if names else f"row {row} of seed {0 if one_test_set else seed}"
            (broken if was[row] else mended)[name] += 1
    return broken, mended
