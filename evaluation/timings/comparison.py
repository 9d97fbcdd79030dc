"""Comparing two models on a million examples."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

import numpy as np
import pandas as pd
from scipy.special import expit

from claimbench.stats.pairing import Difference, difference
from claimbench.stats.scores import binary_auc
from timings.clock import Result, once, race

ROWS, SLICES = 1_000_000, 20
FEW_RESAMPLES = 100
"""A tenth of rapidstats' default, and too few for a good interval, so it is timed at its best."""

SUITE = f"""
import numpy as np
from claimbench import Predictions, Split, Suite, about

suite = Suite("million")

@suite.dataset
def rows(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=({ROWS}, 4))
    y = x[:, 0] + rng.normal(size={ROWS}) > 0.5
    return Split(x[:0], x, y[:0], y)

@suite.experiment(rows, grid={{"weight": [0.1, 0.2]}}, seeds=5)
def model(data, weight):
    score = 1 / (1 + np.exp(0.5 - data.x_test[:, 0] - weight * data.x_test[:, 1]))
    return Predictions(score > 0.5, scores=score)

gap = model.at(weight=0.1)["auc"] - model.at(weight=0.2)["auc"]
suite.claim("close", "The AUCs are close.", gap, about(0, within=0.01))
"""


def two_models() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    labels = rng.random(ROWS) < 0.3
    signal = 1.5 * labels + rng.normal(size=ROWS) - 1
    return (
        labels,
        expit(signal + 0.2 * rng.normal(size=ROWS)),
        expit(signal + 0.2 * rng.normal(size=ROWS)),
    )


def paired_auc() -> Iterator[Result]:
    """Only MLstatkit pairs the two models. The others give each its own interval."""
    import confidenceinterval
    import rapidstats
    from MLstatkit import Delong_test

    labels, old, new = two_models()
    classes = labels.astype(int)
    bootstrap = rapidstats.Bootstrap(iterations=FEW_RESAMPLES, sampling_method="poisson", seed=0)

    def ours() -> Difference:
        return difference([binary_auc(labels, old)], [binary_auc(labels, new)])

    change, their_z = ours(), Delong_test(classes, old, new)[0]
    gap = abs(change.value / change.examples.variance**0.5 / their_z - 1)
    yield Result("Its z against MLstatkit's", f"differs by {gap:.0e}", "under 1e-6", gap < 1e-6)
    peers = {
        "MLstatkit": lambda: Delong_test(classes, old, new),
        "confidenceinterval": lambda: [
            confidenceinterval.roc_auc_score(classes, s) for s in (old, new)
        ],
        "rapidstats": lambda: [bootstrap.roc_auc(labels, scores) for scores in (old, new)],
    }
    yield race(ours, peers, turns=3).against("Paired AUC of a million rows, with its interval", 3)


def million_rows() -> Iterator[Result]:
    labels, *models = two_models()
    rng = np.random.default_rng(1)
    regions = np.char.add("region-", rng.integers(SLICES, size=ROWS).astype(str))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for side, scores in zip(("old", "new"), models, strict=True):
            columns = {"label": 1 * labels, "prediction": 1 * (scores > 0.5), "score": scores}
            table = pd.DataFrame(columns | {"region": regions}).sample(frac=1, random_state=rng)
            table.to_csv(folder / f"{side}.csv", index_label="id")
        (folder / "million.py").write_text(SUITE)
        compare = "compare old.csv new.csv --metric accuracy --metric f1 --metric auc --by region"
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            (seconds, memory), (bench, _) = pool.map(
                _cost, [compare, "bench million.py"], [folder] * 2
            )
    what = f"compare: a million rows of CSV, 3 metrics, {SLICES} slices"
    yield Result(what, f"{seconds:.1f} s", "under 6 s", seconds < 6)
    yield Result("Its peak memory", f"{memory / 1e9:.2f} GB", "under 1 GB", memory < 1e9)
    what = "bench: Predictions on a million rows, 2 cells, 5 seeds"
    yield Result(what, f"{bench:.1f} s", "under 20 s", bench < 20)


def _cost(arguments: str, folder: Path) -> tuple[float, int]:
    """The seconds and the peak bytes of a whole command."""
    command = [sys.executable, "-m", "claimbench", *arguments.split()]
    seconds, _ = once(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True))
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, unit * getrusage(RUSAGE_CHILDREN).ru_maxrss
