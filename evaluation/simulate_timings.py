"""How often the 95% interval of a skewed timing, or of a ratio of two, covers the truth."""

import argparse
from collections import Counter
from collections.abc import Callable

import numpy as np

from claimbench import DataSource, Measured, Suite
from claimbench.running.runner import Runner, Setting
from claimbench.support import markup

SEEDS = (3, 5, 10)
SPEEDUP = 10
# Each gives a factor whose mean is 1.
NOISES: dict[str, Callable[[np.random.Generator], float]] = {
    "log-normal, 0.2": lambda rng: rng.lognormal(-(0.2**2) / 2, 0.2),
    "log-normal, 0.6": lambda rng: rng.lognormal(-(0.6**2) / 2, 0.6),
    "half fixed, half exponential": lambda rng: (1 + rng.exponential()) / 2,
}


def trial(seeds: int, rng: np.random.Generator) -> Counter[tuple[str, str]]:
    """Which intervals cover the truth, by noise and quantity."""
    suite = Suite("simulated")

    @suite.experiment(grid={"noise": list(NOISES)}, seeds=seeds)
    def solvers(noise: str) -> dict[str, Measured]:
        slow, fast = SPEEDUP * NOISES[noise](rng), NOISES[noise](rng)
        return {"slow seconds": Measured(slow), "fast seconds": Measured(fast)}

    runner = Runner(Setting("quick", DataSource(), ()))
    for seed in range(seeds):
        runner.run_seed(solvers.cells, seed)
    covered: Counter[tuple[str, str]] = Counter()
    for noise, cell in zip(NOISES, solvers.cells, strict=True):
        slow, fast = cell["slow seconds"], cell["fast seconds"]
        for name, quantity in {"ratio": slow / fast, "one timing": slow}.items():
            low, high = runner.results.estimate(quantity).interval()
            covered[noise, name] += low <= SPEEDUP <= high
    return covered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    rng = np.random.default_rng(1)
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for seeds in SEEDS:
        covered: Counter[tuple[str, str]] = Counter()
        for _ in range(trials):
            covered.update(trial(seeds, rng))
        for (noise, name), count in covered.items():
            row = rows.setdefault((noise, name), {"Noise": noise, "Quantity": name})
            row[f"{seeds} seeds"] = f"{count / trials:.1%}"
    print(markup.table(list(rows.values())))


if __name__ == "__main__":
    main()
