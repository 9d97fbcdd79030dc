"""Check by simulation how often `verify` refutes an honest table, and catches a wrong one.

The author's table is one more run of the experiment, printed to two decimals of a percent. Each
trial writes it to a file, and goes through `Suite.table` and `run_verify`.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from claimbench import Split, Suite, run_verify
from claimbench.support import markup

TEST_SIZE = 500
LAST_DIGIT = 1e-4
RIGHT = np.arange(TEST_SIZE) < 0.9 * TEST_SIZE


class Noise(NamedTuple):
    """What one run returns, and the standard deviation of its accuracy."""

    run: Callable[[np.random.Generator], Any]
    deviation: float


def flipping(examples: int, chance: float) -> Noise:
    """So many examples each go wrong by chance."""
    can_flip = np.arange(TEST_SIZE) < examples
    return Noise(
        lambda rng: RIGHT & ~(can_flip & (rng.random(TEST_SIZE) < chance)),
        (examples * chance * (1 - chance)) ** 0.5 / TEST_SIZE,
    )


NOISES = {
    "none": Noise(lambda rng: RIGHT, 0.0),
    "normal": Noise(lambda rng: rng.normal(0.9, 0.005), 0.005),
    "50 borderline examples": flipping(50, 0.5),
    "one error a run": flipping(50, 0.02),
}


def trial(noise: Noise, cells: int, seeds: int, number: int) -> tuple[int, str]:
    """The exit status for an honest table, and the verdict on a cell that is then moved.

    It is moved by six run-to-run deviations or, where there is no noise, by one in its last digit.
    """
    suite = Suite("simulated")

    @suite.dataset
    def examples() -> Split:
        return Split([], np.arange(TEST_SIZE), [], None)

    @suite.experiment(examples, grid={"row": range(cells)}, seeds=seeds)
    def model(data: Split, seed: int, row: int) -> dict[str, Any]:
        return {"accuracy": noise.run(np.random.default_rng([number, row, seed + 1]))}

    figures = [np.mean(noise.run(np.random.default_rng([number, row, 0]))) for row in range(cells)]
    shift = max(6 * noise.deviation, LAST_DIGIT) * (-1) ** number
    with TemporaryDirectory() as folder:
        readme = Path(folder, "README.md")
        rows = [f"| {row} | {figure:.2%} |" for row, figure in enumerate(figures)]
        moved = f"| 0 | {figures[0] + shift:.2%} |"
        header = ["| Row | Accuracy |", "|---|---|"]
        readme.write_text("\n".join([*header, *rows, "", *header, moved]))
        for nth in (1, 2):
            suite.table(readme, model, nth=nth, columns={"Accuracy": "accuracy"})
    *honest, wrong = run_verify(suite).claims
    statuses = {checked.status for checked in honest}
    return 1 if 1 in statuses else max(statuses), wrong.judgement.verdict


def simulate(noise: str, cells: int, seeds: int, trials: int) -> dict[str, float]:
    """The share of trials with each outcome."""
    outcomes = [trial(NOISES[noise], cells, seeds, number) for number in range(trials)]
    statuses, verdicts = zip(*outcomes, strict=True)
    return {
        "Honest table refuted": statuses.count(1) / trials,
        "Honest table undecided": statuses.count(2) / trials,
        "Wrong cell refuted": verdicts.count("refuted") / trials,
        "Wrong cell supported": verdicts.count("supported") / trials,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    settings = [(noise, 20, 10) for noise in NOISES]
    settings += [("normal", 1, 10), ("normal", 100, 10), ("normal", 20, 5)]
    rows = [
        {"Noise": noise, "Cells": str(cells), "Seeds": str(seeds)}
        | {name: f"{share:.1%}" for name, share in simulate(noise, cells, seeds, trials).items()}
        for noise, cells, seeds in settings
    ]
    print(markup.table(rows))


if __name__ == "__main__":
    main()
