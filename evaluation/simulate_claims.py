"""Check by simulation that 95% intervals cover the truth, and that verdicts are right.

Two Gaussian classes and a nearest-centroid learner give a population accuracy and AUC in closed
form. Each trial draws one finite data set, and goes through the real runner and verdicts.
"""

import argparse
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr
from scipy.stats import rankdata

from claimbench import DataSource, Split, Suite, about, above
from claimbench.report.verdicts import judge
from claimbench.running.runner import Runner, Setting
from claimbench.support import markup

TRAIN, TEST = 200, 100
SHIFT = np.array([0.5, 0.4, 0.3, 0.3, 0.2, 0.2, 0.1, 0.1, 0.0, 0.0])
FEW = 2
DESIGNS = ("resplit one data set", "one fixed test set", "fresh data each seed")
Floats = NDArray[np.float64]


def sample(rng: np.random.Generator, size: int) -> tuple[Floats, NDArray[np.int64]]:
    signs = rng.choice([-1, 1], size)
    return rng.normal(size=(size, len(SHIFT))) + signs[:, None] * SHIFT, signs


def learn(x: Floats, signs: NDArray[np.int64], features: int) -> Floats:
    return np.asarray(signs @ x * (np.arange(len(SHIFT)) < features))


def population_values() -> dict[str, float]:
    rng = np.random.default_rng(0)
    margins: dict[int, list[float]] = {len(SHIFT): [], FEW: []}
    for _ in range(5000):
        x, signs = sample(rng, TRAIN)
        for features, found in margins.items():
            weights = learn(x, signs, features)
            found.append(float(weights @ SHIFT / np.linalg.norm(weights)))
    full, few = map(np.array, margins.values())
    return {
        "accuracy": ndtr(full).mean(),
        "paired difference": ndtr(full).mean() - ndtr(few).mean(),
        "AUC (a plain number)": ndtr(2**0.5 * full).mean(),
    }


def trial(
    design: str, seeds: int, number: int, truths: dict[str, float]
) -> dict[str, Counter[str]]:
    pool_x, pool_signs = sample(np.random.default_rng([number, 0]), TRAIN + TEST)
    suite = Suite("simulated")

    @suite.dataset
    def gaussians(seed: int) -> Split:
        rng = np.random.default_rng([number, seed + 1])
        x, signs = sample(rng, TRAIN + TEST)
        if design == "resplit one data set":
            order = rng.permutation(TRAIN + TEST)
            x, signs = pool_x[order], pool_signs[order]
        elif design == "one fixed test set":
            x[TRAIN:], signs[TRAIN:] = pool_x[TRAIN:], pool_signs[TRAIN:]
        return Split(x[:TRAIN], x[TRAIN:], signs[:TRAIN], signs[TRAIN:])

    @suite.experiment(gaussians, grid={"features": [len(SHIFT), FEW]})
    def centroid(data: Split, features: int) -> dict[str, Any]:
        scores = data.x_test @ learn(data.x_train, data.y_train, features)
        positive = data.y_test > 0
        auc = (rankdata(scores)[positive].mean() - (positive.sum() + 1) / 2) / (~positive).sum()
        return {"accuracy": (scores > 0) == positive, "AUC": auc}

    runner = Runner(Setting("quick", DataSource(), ()))
    for seed in range(seeds):
        runner.run_seed(centroid.cells, seed)
    full, few = centroid.cells
    quantities = full["accuracy"], full["accuracy"] - few["accuracy"], full["AUC"]
    outcomes = {}
    for index, ((name, truth), quantity) in enumerate(zip(truths.items(), quantities, strict=True)):
        planted = {
            "true": above(truth - 0.2),
            "false": about(truth - 0.22, within=0.02),
            "barely true": above(truth - 1e-9),
        }
        low, high = runner.results.estimate(quantity).interval()
        outcomes[name] = Counter({"covered": int(low <= truth <= high)})
        for label, rule in planted.items():
            key = f"{index}-{label.replace(' ', '-')}"
            suite.claim(key, label, quantity, rule)
            outcomes[name][f"{label} {judge(suite.claims[key], runner.results, str).verdict}"] += 1
    return outcomes


def simulate(design: str, seeds: int, trials: int) -> dict[str, dict[str, float]]:
    """For each kind of quantity, the share of trials with each outcome."""
    truths = population_values()
    totals: dict[str, Counter[str]] = {name: Counter() for name in truths}
    for number in range(trials):
        for name, outcome in trial(design, seeds, number, truths).items():
            totals[name].update(outcome)
    columns = ["covered", "true supported", "false refuted", "barely true refuted"]
    return {
        name: {column: counts[column] / trials for column in columns}
        | {"plain claim wrong": (counts["true refuted"] + counts["false supported"]) / trials}
        for name, counts in totals.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    rows = [
        {"Design": design, "Seeds": str(seeds), "Quantity": name}
        | {column.capitalize(): f"{share:.1%}" for column, share in shares.items()}
        for design in DESIGNS
        for seeds in (5, 20)
        for name, shares in simulate(design, seeds, trials).items()
    ]
    print(markup.table(rows))
