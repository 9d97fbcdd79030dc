"""Coverage and width of 95% intervals for randomised learners, in the designs of the studies.

The truth is the population's expected value, over training sets and the learner's randomness.
The intervals come straight from `estimate`, since the runner would cost more than the learners.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from claimbench.stats.intervals import Estimate, Term, estimate
from claimbench.stats.sampling import Sampling
from claimbench.stats.scores import METRICS, Answers
from claimbench.stats.series import Series
from claimbench.support import markup

Points = NDArray[np.float32]
Rows = NDArray[np.intp]
Hits = NDArray[np.bool_]
Random = np.random.Generator

POOL, TRAIN, CLASSES, DIMENSIONS, FOLDS = 2688, 1200, 8, 32, 4
CENTRES = np.random.default_rng(0).normal(scale=0.5, size=(CLASSES, DIMENSIONS)).astype("f")
COMPARISONS = {
    "one accuracy": ("test", "64 words", None),
    "one learner against itself": ("test", "64 words", "64 other words"),
    "64 words against 48": ("test", "64 words", "48 words"),
    "the same, balanced accuracy": ("balanced", "64 words", "48 words"),
    "the same, cross-validated": ("validation", "64 words", "48 words"),
    "two penalties, one codebook": ("test", "64 words", "64 words, penalised"),
    "two learners without randomness": ("test", "ridge", "centroids"),
    "those, cross-validated": ("validation", "ridge", "centroids"),
}


@dataclass(frozen=True)
class Run:
    """One learner on one split: for each metric, its examples and their values."""

    rows: dict[str, Rows]
    values: dict[str, NDArray[np.float64]]
    step: float


def draw_pool(rng: Random) -> tuple[Points, Rows]:
    labels = rng.integers(CLASSES, size=POOL)
    return CENTRES[labels] + rng.standard_normal((POOL, DIMENSIONS), "f"), labels


def encode(points: Points, words: int, rng: Random) -> Points:
    """Soft assignments to a codebook from a step of k-means on a sample of the training rows."""
    sample = points[rng.permutation(TRAIN)[: 4 * words]]
    start = sample[:words]
    nearest = (sample @ start.T - (start**2).sum(axis=1) / 2).argmax(axis=1)
    members = np.eye(words, dtype="f")[nearest]
    codebook = members.T @ sample / np.maximum(members.sum(axis=0), 1)[:, None]
    return np.asarray(np.maximum(points @ codebook.T, 0) / DIMENSIONS**0.5)


def fit_and_predict(features: Points, labels: Rows, penalty: float) -> Rows:
    """Ridge classification: cross-validated on the training rows, then fitted for the others."""
    folds = features[:TRAIN].reshape(FOLDS, TRAIN // FOLDS, -1)
    targets = np.eye(CLASSES, dtype="f")[labels[:TRAIN]].reshape(FOLDS, -1, CLASSES)
    grams, moments = folds.swapaxes(1, 2) @ folds, folds.swapaxes(1, 2) @ targets
    gram = grams.sum(axis=0) + penalty * np.eye(features.shape[1], dtype="f")
    moment = moments.sum(axis=0)
    validation = folds @ np.linalg.solve(gram - grams, moment - moments)
    test = features[TRAIN:] @ np.linalg.solve(gram, moment)
    return np.concatenate([validation.argmax(axis=2).ravel(), test.argmax(axis=1)])


def run_learners(pool: tuple[Points, Rows], rng: Random) -> dict[str, Run]:
    """Split the pool anew, and run every learner on that split."""
    order = rng.permutation(POOL)
    points, labels = pool[0][order], pool[1][order]
    codes = encode(points, 64, rng)
    learners = {
        "64 words": (codes, 100),
        "64 words, penalised": (codes, 1000),
        "64 other words": (encode(points, 64, rng), 100),
        "48 words": (encode(points, 48, rng), 100),
        "ridge": (points, 10),
        "centroids": (points, 1e6),
    }
    rows = {"validation": order[:TRAIN], "test": order[TRAIN:], "balanced": order[TRAIN:]}
    runs = {}
    for name, (features, penalty) in learners.items():
        predicted = fit_and_predict(features, labels, penalty)
        hits = (predicted == labels).astype(np.float64)
        answers = Answers(labels[TRAIN:], predicted[TRAIN:], None, CLASSES)
        score = METRICS["balanced-accuracy"](answers)
        balanced = score.value + len(answers) * score.influence
        values = {"validation": hits[:TRAIN], "test": hits[TRAIN:], "balanced": balanced}
        runs[name] = Run(rows, values, score.step)
    return runs


def series_of(examples: list[NDArray[np.float64]], sampling: Sampling) -> Series:
    means = np.array([values.mean() for values in examples])
    return Series("hits", means, examples, sampling, (0, 1))


def difference_of(sides: list[Series]) -> Estimate:
    """The first less the second, if there is one."""
    terms = [Term(weight, series) for weight, series in zip((1, -1), sides, strict=False)]
    return estimate(sum(weight * series.mean for weight, series in terms), terms)


def compare_learners(seeds: list[dict[str, Run]], comparison: str) -> Estimate:
    metric, *learners = COMPARISONS[comparison]
    rows = [runs["ridge"].rows[metric] for runs in seeds]
    sampling = Sampling(rows, len(rows[0]), labelled=True)
    sides = []
    for learner in filter(None, learners):
        series = series_of([runs[learner].values[metric] for runs in seeds], sampling)
        if metric == "balanced":
            series = replace(series, kind="examples", is_computed=True, step=seeds[0][learner].step)
        sides.append(series)
    return difference_of(sides)


@cache
def population_values(runs: int) -> dict[str, float]:
    """The true value of each comparison: its mean over so many runs, each on a new pool."""
    rng = np.random.default_rng(1)
    truths = dict.fromkeys(COMPARISONS, 0.0)
    for _ in range(runs):
        learned = run_learners(draw_pool(rng), rng)
        for name, (metric, first, second) in COMPARISONS.items():
            baseline = learned[second].values[metric].mean() if second else 0.0
            truths[name] += (learned[first].values[metric].mean() - baseline) / runs
    return truths


Outcome = tuple[str, int, Estimate, float]
"""A design, a number of seeds, the estimate from them and the truth."""


def resplit_trial(rng: Random, truth_runs: int) -> Iterator[Outcome]:
    """Each seed trains real learners on part of one pool, and tests them on all the rest."""
    pool = draw_pool(rng)
    runs = [run_learners(pool, rng) for _ in range(25)]
    for name, truth in population_values(truth_runs).items():
        for seeds in (5, 10, 25):
            yield f"resplit: {name}", seeds, compare_learners(runs[:seeds], name), truth


def noise_trial(rng: Random) -> Iterator[Outcome]:
    """Labels are coin tosses, and examples vote on one another. That is resplitting's worst case.

    All of the error then comes from pairs of examples, each of which is counted twice: either can
    be trained on while the other is tested.
    """
    size = 400
    points, labels = rng.normal(size=(size, 10)), rng.choice([-1, 1], size)
    similarity = points @ points.T
    nearness = similarity - np.diag(similarity) / 2
    for tested in (80, 220):
        orders = [rng.permutation(size) for _ in range(25)]
        rows = [order[:tested] for order in orders]
        hits = defaultdict(list)
        for order in orders:
            test, train = order[:tested], order[tested:]
            votes = {
                "centroids": points[test] @ (labels[train] @ points[train]),
                "nearest neighbour": labels[train][nearness[test][:, train].argmax(axis=1)],
            }
            for learner, vote in votes.items():
                hits[learner].append((vote * labels[test] > 0).astype(np.float64))
        for learner, examples in hits.items():
            for seeds in (5, 10, 25):
                series = series_of(examples[:seeds], Sampling(rows[:seeds], tested, labelled=True))
                design = f"random labels: {learner}, {tested / size:.0%} tested"
                yield design, seeds, difference_of([series]), 0.5


@dataclass(frozen=True)
class Model:
    """Two learners that get an example right if its difficulty, plus luck, is under their skill."""

    is_fresh: bool
    examples: int
    training_noise: float
    """The deviation of a learner's skill between runs, where a difficulty has deviation 1."""
    accuracies: tuple[float, float] = (0.85, 0.83)
    shuffled_share: float = 0.0


MODELS = {
    "fresh: no training noise": Model(True, 10_000, 0),
    "fresh: some training noise": Model(True, 10_000, 0.02),
    "fresh: training noise dominant": Model(True, 10_000, 0.15),
    "fresh: a few errors a run": Model(True, 1000, 0, (0.999, 0.997)),
    "fixed: no training noise": Model(False, 1000, 0),
    "fixed: some training noise": Model(False, 1000, 0.06),
    "fixed: training noise dominant": Model(False, 10_000, 0.15),
    "fixed: a few errors a run": Model(False, 1000, 0, (0.999, 0.997)),
    "fixed: half of the rows shuffled": Model(False, 1000, 0, shuffled_share=0.5),
}
COMMON, LASTING, LUCK = np.sqrt([0.8, 0.08, 0.12], dtype="f")
"""The deviations of a difficulty's parts: for both learners, for one, and for one run."""


def model_trial(rng: Random) -> Iterator[Outcome]:
    """Each seed tests on the same examples, or on new ones."""
    most = 10
    common = rng.standard_normal((most, 10_000), "f")
    lasting, luck = rng.standard_normal((2, 2, most, 10_000), "f")
    for name, model in MODELS.items():
        size, test_sets = model.examples, most if model.is_fresh else 1
        difficulty = COMMON * common[:test_sets, :size] + LASTING * lasting[:, :test_sets, :size]
        skill = ndtri(model.accuracies)[:, None] * np.hypot(1, model.training_noise)
        skill = skill + model.training_noise * rng.normal(size=(2, most))
        hits = (difficulty + LUCK * luck[..., :size] < skill[..., None]).astype(np.float64)
        shuffled = int(model.shuffled_share * size)
        for seed in range(most):
            hits[:, seed, :shuffled] = hits[:, seed, rng.permutation(shuffled)]
        rows = [np.arange(size) + size * (seed % test_sets) for seed in range(most)]
        for seeds in (3, 5, 10):
            sampling = Sampling(rows[:seeds], size, labelled=True)
            found = difference_of([series_of(list(side[:seeds]), sampling) for side in hits])
            yield name, seeds, found, model.accuracies[0] - model.accuracies[1]


def summarise(outcomes: list[tuple[Estimate, float]]) -> str:
    """The coverage, and the mean half-width in points."""
    low, high = np.array([found.interval() for found, _ in outcomes]).T
    truth = outcomes[0][1]
    return f"{np.mean((low <= truth) & (truth <= high)):.1%}, ±{50 * np.mean(high - low):.2f}"


def simulate(trial: Callable[[Random], Iterator[Outcome]], trials: int, rng: Random) -> str:
    """A table with a row for each design, and a column for each number of seeds."""
    designs: dict[str, dict[int, list[tuple[Estimate, float]]]] = defaultdict(dict)
    for _ in range(trials):
        for design, seeds, found, truth in trial(rng):
            designs[design].setdefault(seeds, []).append((found, truth))
    return markup.table(
        [
            {"Design": design} | {f"{seeds} seeds": summarise(runs[seeds]) for seeds in runs}
            for design, runs in designs.items()
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=800)
    trials = parser.parse_args().trials
    rng = np.random.default_rng(2)
    print(simulate(partial(resplit_trial, truth_runs=5 * trials), trials, rng), end="\n\n")
    print(simulate(noise_trial, trials, rng), end="\n\n")
    print(simulate(model_trial, trials, np.random.default_rng(3)))


if __name__ == "__main__":
    main()
