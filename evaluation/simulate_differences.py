"""How often the 95% interval of a difference between two models covers the truth, by metric."""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from claimbench.gate.check import check
from claimbench.gate.samples import Examples, Sample, Sides
from claimbench.stats.regression import FALSE_ALARM_RATE
from claimbench.stats.scores import METRICS, REGRESSION, Answers
from claimbench.suite.gates import Guard, MinDrop
from claimbench.support import markup

POPULATION = 4_000_000
OWN_ERROR = 0.5, 0.7
"""The deviation of the error that the old and the new model do not share."""


@dataclass(frozen=True)
class Design:
    size: int
    positives: float = 0.5
    group_size: int = 1
    runs: int = 1
    trial_share: float = 1.0
    """Large test sets get fewer trials."""


DESIGNS = {
    "100": Design(100),
    "1,000": Design(1000),
    "100,000": Design(100_000, trial_share=0.25),
    "100, 10% positive": Design(100, positives=0.1),
    "2,000, 2% positive": Design(2000, positives=0.02),
    "1,000 in 50 groups": Design(1000, group_size=20),
    "1,000, 5 runs a side": Design(1000, runs=5, trial_share=0.5),
}


def draw(design: Design, size: int, rng: np.random.Generator) -> dict[bool, list[Answers]]:
    """The old side's runs and then the new side's, for regression (True) and classification."""

    def noise() -> np.ndarray:
        """Half of the variance is shared within a group."""
        shared = rng.normal(size=size // design.group_size).repeat(design.group_size)
        return np.asarray((shared + rng.normal(size=size)) / 2**0.5)

    truth = (rng.random(size) < design.positives).astype(np.int32)
    amount, common = 3 * noise(), noise()
    answers: dict[bool, list[Answers]] = {True: [], False: []}
    for deviation in OWN_ERROR:
        lasting = common + deviation * noise()
        for _ in range(design.runs):
            error = lasting + 0.3 * rng.normal(size=size) if design.runs > 1 else lasting
            logit = 2 * truth - 1 + error + np.log(design.positives / (1 - design.positives)) / 4
            answers[False].append(Answers(truth, (logit > 0).astype(np.int32), expit(logit), 2))
            answers[True].append(Answers(amount, amount + error, None, 0))
    return answers


def true_differences(design: Design, rng: np.random.Generator) -> dict[str, float]:
    population = draw(design, POPULATION // design.runs, rng)
    differences = {}
    for name, metric in METRICS.items():
        values = [metric(run).value for run in population[name in REGRESSION]]
        differences[name] = float(np.mean(values[design.runs :]) - np.mean(values[: design.runs]))
    return differences


def coverage(design: Design, trials: int) -> dict[str, float]:
    rng = np.random.default_rng([design.size, design.group_size, design.runs])
    truths, covered = true_differences(design, rng), dict.fromkeys(METRICS, 0)
    rows = np.arange(design.size)
    examples = Examples(rows, rows // design.group_size if design.group_size > 1 else None)
    for _ in range(trials):
        answers = draw(design, design.size, rng)
        for name, truth in truths.items():
            runs = [Sample(run, examples) for run in answers[name in REGRESSION]]
            sides = Sides(runs[: design.runs], runs[design.runs :])
            guard = Guard(name, False, MinDrop(1.0))
            interval = check(name, guard, sides, FALSE_ALARM_RATE)[0].interval
            covered[name] += interval is not None and interval[0] <= truth <= interval[1]
    return {name: count / trials for name, count in covered.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--only", nargs="+", choices=list(DESIGNS), default=list(DESIGNS))
    options = parser.parse_args()
    table = {name: {"Metric": name} for name in METRICS}
    for label in options.only:
        trials = round(options.trials * DESIGNS[label].trial_share)
        for name, share in coverage(DESIGNS[label], trials).items():
            table[name][label] = f"{100 * share:.1f}"
    print(markup.table(list(table.values())))
