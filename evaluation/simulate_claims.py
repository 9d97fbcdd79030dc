"""Check by simulation that 95% intervals cover the truth, and that verdicts are right.

Two Gaussian classes and a nearest-centroid learner give a population accuracy and AUC in closed
form. Each trial draws one finite data set, and goes through the real runner and verdicts.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from claimbench import DataSource, Split, Suite, about, above
from claimbench.report.verdicts import judge_claims
from claimbench.running.runner import Runner, Setting
from claimbench.support import markup

TRAIN, TEST = 200, 100
SHIFT = np.array([0.5, 0.4, 0.3, 0.3, 0.2, 0.2, 0.1, 0.1, 0.0, 0.0])
ALL, FEW = len(SHIFT), 2
REPEATS = 5
LEARNER_NOISE = 0.15
QUANTITIES = ("Accuracy", "Paired difference", "Plain AUC")
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Design:
    """How a suite draws its splits, and what it does to their rows."""

    test_sets: Literal["resplit", "fixed", "fresh"]
    scaled: bool = False
    """Rows are divided by the training part's deviation, so they differ with every seed."""
    shuffled: bool = False
    """The test set is scored in a new order each time."""
    repeated: bool = False
    """Each test row is there five times."""
    randomised: bool = False
    """The learner adds noise of its own to its weights."""

    def __str__(self) -> str:
        return ", ".join([self.test_sets, *(name for name, on in vars(self).items() if on is True)])


DESIGNS = [
    Design("resplit"),
    Design("resplit", scaled=True),
    Design("resplit", shuffled=True),
    Design("resplit", repeated=True),
    Design("resplit", randomised=True),
    Design("fixed"),
    Design("fixed", scaled=True),
    Design("fixed", shuffled=True),
    Design("fixed", repeated=True),
    Design("fixed", randomised=True),
    Design("fixed", shuffled=True, repeated=True, randomised=True),
    Design("fresh"),
]


def sample(rng: np.random.Generator, size: int) -> tuple[Floats, NDArray[np.int64]]:
    signs = rng.choice([-1, 1], size)
    return rng.normal(size=(size, ALL)) + signs[:, None] * SHIFT, signs


def learn(
    x: Floats, signs: NDArray[np.int64], features: int, noise: float, rng: np.random.Generator
) -> Floats:
    weights = signs @ x / len(x) + noise * rng.normal(size=ALL)
    return np.asarray(weights * (np.arange(ALL) < features))


@cache
def population_values(noise: float) -> tuple[float, float, float]:
    """The true value of each of `QUANTITIES`, averaged over training sets."""
    rng = np.random.default_rng(0)
    margins: dict[int, list[float]] = {ALL: [], FEW: []}
    for _ in range(5000):
        x, signs = sample(rng, TRAIN)
        for features, found in margins.items():
            weights = learn(x, signs, features, noise, rng)
            found.append(float(weights @ SHIFT / np.linalg.norm(weights)))
    full, few = map(np.array, margins.values())
    return ndtr(full).mean(), ndtr(full).mean() - ndtr(few).mean(), ndtr(2**0.5 * full).mean()


def trial(design: Design, seeds: int, number: int) -> Counter[tuple[str, str]]:
    """What happened to each quantity on one data set."""
    pool_x, pool_signs = sample(np.random.default_rng([number, 0]), TRAIN + TEST)
    noise = LEARNER_NOISE if design.randomised else 0.0
    suite = Suite("simulated")

    @suite.dataset(fresh=design.test_sets == "fresh")
    def gaussians(seed: int) -> Split:
        rng = np.random.default_rng([number, 1, seed])
        x, signs = sample(rng, TRAIN + TEST)
        if design.test_sets == "resplit":
            order = rng.permutation(TRAIN + TEST)
            x, signs = pool_x[order], pool_signs[order]
        elif design.test_sets == "fixed":
            x[TRAIN:], signs[TRAIN:] = pool_x[TRAIN:], pool_signs[TRAIN:]
        if design.scaled:
            x = x / x[:TRAIN].std()
        test = np.repeat(np.arange(TRAIN, TRAIN + TEST), REPEATS if design.repeated else 1)
        return Split(x[:TRAIN], x[test], signs[:TRAIN], signs[test])

    @suite.experiment(gaussians, grid={"features": [ALL, FEW]}, seeds=seeds)
    def centroid(data: Split, seed: int, features: int) -> dict[str, Any]:
        rng = np.random.default_rng([number, 2, seed, features])
        scores = data.x_test @ learn(data.x_train, data.y_train, features, noise, rng)
        positive = data.y_test > 0
        hits = (scores > 0) == positive
        auc = np.mean(scores[positive, None] > scores[~positive])
        return {"accuracy": rng.permutation(hits) if design.shuffled else hits, "AUC": auc}

    full, few = centroid.cells
    quantities = full["accuracy"], full["accuracy"] - few["accuracy"], full["AUC"]
    truths = dict(zip(QUANTITIES, population_values(noise), strict=True))
    for (name, truth), quantity in zip(truths.items(), quantities, strict=True):
        prefix = name.replace(" ", "-")
        suite.claim(f"{prefix}.true", name, quantity, above(truth - 0.2))
        suite.claim(f"{prefix}.false", name, quantity, about(truth - 0.22, within=0.02))

    runner = Runner(Setting("quick", DataSource(), ()))
    for seed in range(seeds):
        runner.run_seed(centroid.cells, seed)
    outcomes: Counter[tuple[str, str]] = Counter()
    for claim in judge_claims(suite, runner.results, str):
        is_true, interval = claim.id.endswith("true"), claim.parts[0].measured
        right, wrong = ("supported", "refuted") if is_true else ("refuted", "supported")
        assert interval.low is not None
        assert interval.high is not None
        outcomes[claim.text, "covered"] += interval.low <= truths[claim.text] <= interval.high
        outcomes[claim.text, "decided"] += claim.verdict == right
        outcomes[claim.text, "wrong"] += claim.verdict == wrong
    return outcomes


def simulate(design: Design, seeds: int, trials: int) -> dict[str, dict[str, float]]:
    """For each outcome and quantity, the share of claims that had it."""
    totals: Counter[tuple[str, str]] = Counter()
    for number in range(trials):
        totals.update(trial(design, seeds, number))
    return {
        outcome: {name: totals[name, outcome] / (2 * trials) for name in QUANTITIES}
        for outcome in ("covered", "decided", "wrong")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=800)
    parser.add_argument("--seeds", type=int, nargs="+", default=[5, 20])
    arguments = parser.parse_args()
    rows = []
    for design in DESIGNS:
        for seeds in arguments.seeds:
            shares = simulate(design, seeds, arguments.trials)
            rows.append(
                {"Design": str(design), "Seeds": str(seeds)}
                | {name: f"{share:.1%}" for name, share in shares["covered"].items()}
                | {"Decided": f"{np.mean([*shares['decided'].values()]):.1%}"}
                | {"Wrong": f"{max(shares['wrong'].values()):.1%}"}
            )
    print(markup.table(rows))


if __name__ == "__main__":
    main()
