"""Simulate gates through the public API, with every default: false alarms and missed drops."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtr

from claimbench import Predictions, Split, Suite, run_gates
from claimbench.support import markup

DEVIATION, ACCURACY, MIN_DROP = 0.007, 0.9, 0.02
SLICES, SLICE_SIZE, CHURN = 20, 500, 0.02


@dataclass
class Change:
    """What the pull request does."""

    drop: float = 0.0
    diverging: float = 0.0
    version: int = 0
    """Each version has its own luck, so a harmless change scrambles every seed."""


def luck(change: Change, *stream: int) -> np.random.Generator:
    return np.random.default_rng([change.version, *stream])


def plain_number(suite: Suite, change: Change, cells: int = 1) -> None:
    """Accuracy as one number, with a run-to-run deviation of 0.7 points."""

    @suite.experiment(grid={"cell": range(cells)})
    def model(seed: int, cell: int) -> dict[str, float]:
        rng = luck(change, seed, cell)
        accuracy = rng.normal(ACCURACY, DEVIATION) - (change.drop if cell == 0 else 0)
        return {"accuracy": 0.1 if rng.random() < change.diverging else accuracy}

    suite.gate(model, "accuracy")


def questions(suite: Suite, change: Change, size: int, unsure: int) -> None:
    """A fixed test set, where some answers are coin tosses and a drop loses sure ones."""

    @suite.dataset
    def fixed() -> Split:
        return Split([], np.arange(size), [], None)

    @suite.experiment(fixed)
    def model(data: Split, seed: int) -> dict[str, object]:
        rng = luck(change, seed)
        chance = np.ones(size)
        chance[-unsure:], chance[: round(change.drop * size)] = 0.5, 0
        return {"accuracy": rng.random(size) < (0.1 if rng.random() < change.diverging else chance)}

    suite.gate(model, "accuracy")


def one_run(suite: Suite, change: Change, slices: int = 1, size: int = 4000) -> None:
    """A trained model. Each version errs on its own 2% of examples; a drop is in one slice."""
    size = size if slices == 1 else slices * SLICE_SIZE
    labels, part = np.arange(size) % 2, np.arange(size) * slices // size

    @suite.dataset
    def fixed() -> Split:
        return Split([], np.arange(size), [], labels)

    @suite.experiment(fixed, seeds=1)
    def model(data: Split) -> Predictions:
        wrong = luck(change).random(size) < CHURN + change.drop * (part == 0)
        return Predictions(labels ^ wrong, slices={"part": part})

    suite.gate(model, "accuracy", by="part" if slices > 1 else None)


@dataclass(frozen=True)
class Design:
    declare: Callable[[Suite, Change], None]
    drop: float = MIN_DROP
    has_seeds: bool = True


DESIGNS = {
    "a plain number": Design(plain_number),
    "a plain number, 20 cells": Design(partial(plain_number, cells=20)),
    "200 examples": Design(partial(questions, size=200, unsure=8)),
    "2,000 examples": Design(partial(questions, size=2000, unsure=784)),
    "one run, 4,000 examples": Design(one_run, has_seeds=False),
    "one run, 20 slices of 500": Design(
        partial(one_run, slices=SLICES), drop=0.08, has_seeds=False
    ),
}


def simulate(design: Design, changes: list[Change], trials: int) -> list[Counter[int]]:
    """For each change, how often the gate gives each exit status. Each trial has a new baseline."""
    suite, change = Suite("simulated"), Change()
    design.declare(suite, change)
    statuses: list[Counter[int]] = [Counter() for _ in changes]
    for trial in range(trials):
        with tempfile.TemporaryDirectory() as golden:
            change.drop, change.diverging, change.version = 0, 0, trial * (len(changes) + 1)
            run_gates(suite, golden=golden, update=True)
            for counts, made in zip(statuses, changes, strict=True):
                change.drop, change.diverging = made.drop, made.diverging
                change.version += 1
                counts[run_gates(suite, golden=golden).status] += 1
    return statuses


def measure(name: str, trials: int) -> dict[str, str]:
    design = DESIGNS[name]
    changes = [Change(), Change(design.drop), Change(diverging=0.2)]
    harmless, dropped, *diverged = simulate(design, changes[: 3 if design.has_seeds else 2], trials)
    return {
        "Design": name,
        "False alarms": f"{harmless[1] / trials:.1%}",
        "Harmless, red": f"{1 - harmless[0] / trials:.1%}",
        "Drop, green": f"{dropped[0] / trials:.1%}",
        "Drop, exit 1": f"{dropped[1] / trials:.1%}",
        "A fifth diverge, green": f"{diverged[0][0] / trials:.1%}" if diverged else "",
    }


def plot_power(path: Path, trials: int) -> None:
    drops = np.linspace(0, 0.03, 13)
    statuses = simulate(DESIGNS["a plain number"], [Change(drop) for drop in drops], trials)
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    red = [100 - 100 * counts[0] / trials for counts in statuses]
    axes.plot(100 * drops, red, "o-", markersize=3, label="gate, with its defaults")
    rivals = {  # one run each, whose chance of failing has a closed form
        "fixed threshold, 1 point under the true mean": (drops - 0.01) / DEVIATION,
        "fixed threshold, loosened to 3 points": (drops - 0.03) / DEVIATION,
        "one run against one, 1 point allowed": (drops - 0.01) / (2**0.5 * DEVIATION),
    }
    for label, distance in rivals.items():
        axes.plot(100 * drops, 100 * ndtr(distance), "--", label=label)
    axes.set(xlabel="true drop (points)", ylabel="runs that do not pass (%)")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=9)
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=list(DESIGNS), default=list(DESIGNS))
    parser.add_argument("--plot", type=Path, help="where to draw the power curve")
    options = parser.parse_args()
    print(markup.table([measure(name, options.trials) for name in options.only]))
    if options.plot:
        plot_power(options.plot, options.trials // 4)
