"""Check by simulation how often the gate raises a false alarm, and how often it catches a drop."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtr

from claimbench.stats.regression import Comparison, compare
from claimbench.stats.series import Floats
from claimbench.support import markup

SEEDS, DEVIATION, ACCURACY, MIN_DROP = 10, 0.007, 0.9, 0.02


def run_gate(before: Floats, after: Floats, cells: int) -> Comparison:
    looks = (
        compare(before, after[:n], min_drop=MIN_DROP, cells=cells) for n in range(1, SEEDS + 1)
    )
    return next(look for look in looks if look.decision != "continue")


def simulate(drop: float, cells: int, trials: int, correlation: float = 0.0) -> dict[str, float]:
    """The share of runs of the whole gate that fail or cannot decide, and the seeds they take.

    With a ``drop``, only the one cell that has it is run, so that no false alarm counts as a catch.
    """
    rng = np.random.default_rng([cells, round(1e4 * drop), round(100 * correlation)])
    counts: Counter[str] = Counter()
    seeds = []
    for _ in range(trials):
        shared, *own = DEVIATION * rng.normal(size=(3, 1 if drop else cells, SEEDS))
        before, after = (
            ACCURACY + correlation**0.5 * shared + (1 - correlation) ** 0.5 * one for one in own
        )
        looks = [run_gate(old, new - drop, cells) for old, new in zip(before, after, strict=True)]
        decisions = {look.decision for look in looks}
        counts["fails"] += "dropped" in decisions
        counts["undecided"] += "too-noisy" in decisions and "dropped" not in decisions
        seeds += [look.seeds for look in looks]
    return {name: count / trials for name, count in counts.items()} | {
        "seeds": float(np.mean(seeds))
    }


def plot_power(path: Path, trials: int) -> None:
    drops = np.linspace(1e-4, 0.04, 17)
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for cells, label in [(1, "gate, 1 cell"), (20, "gate, 1 of 20 cells")]:
        power = [100 * simulate(drop, cells, trials)["fails"] for drop in drops]
        axes.plot(100 * drops, power, "o-", markersize=3, label=label)
    rivals = {  # one run each, whose chance of failing has a closed form
        "fixed threshold, 1 point under the true mean": (drops - 0.01) / DEVIATION,
        "fixed threshold, loosened to 3 points": (drops - 0.03) / DEVIATION,
        "one run against one, 1 point allowed": (drops - 0.01) / (2**0.5 * DEVIATION),
    }
    for label, distance in rivals.items():
        axes.plot(100 * drops, 100 * ndtr(distance), "--", label=label)
    axes.set(xlabel="true drop (points)", ylabel="runs that fail (%)")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=9)
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5000)
    parser.add_argument("--plot", type=Path, help="where to draw the power curve")
    options = parser.parse_args()
    rows = []
    for correlation in (0.0, 0.9):
        for cells in (1, 20):
            harmless, harmful = (
                simulate(d, cells, options.trials, correlation) for d in (0, MIN_DROP)
            )
            rows.append(
                {
                    "Correlation by seed": str(correlation),
                    "Cells": str(cells),
                    "False alarms": f"{harmless['fails']:.2%}",
                    "Harmless, undecided": f"{harmless['undecided']:.2%}",
                    "2-point drops caught": f"{harmful['fails']:.1%}",
                    "Mean seeds, harmless": f"{harmless['seeds']:.1f}",
                }
            )
    print(markup.table(rows))
    if options.plot:
        plot_power(options.plot, trials=1000)
