"""The harness's own overhead."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from claimbench import run_bench, timed
from timings.clock import Result, once

GRID = """
import numpy as np
from claimbench import Split, Suite

suite = Suite("grid")

@suite.dataset
def numbers(seed):
    x = np.random.default_rng(seed).random((1000, 20))
    return Split(x[:800], x[800:], x[:800, 0] > 0.5, x[800:, 0] > 0.5)

@suite.experiment(numbers, grid={"cut": np.linspace(0, 1, 1000)}, seeds=10)
def threshold(data, cut):
    return {"accuracy": (data.x_test[:, 0] > cut) == data.y_test}
"""


def measure() -> Iterator[Result]:
    command = [sys.executable, "-m", "claimbench", "--help"]
    seconds = timed(lambda: subprocess.run(command, capture_output=True, check=True))
    yield Result("claimbench --help", f"{seconds:.2f} s", "under 0.3 s", seconds < 0.3)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "grid.py").write_text(GRID)
        bench = partial(run_bench, folder / "grid.py", out=folder / "out", store=folder / "store")
        for state in ("cold", "stored"):
            total, result = once(bench)
            each = 1000 * total / sum(row.seeds for row in result.reports[0].tables[0].rows)
            what = f"10,000 runs and their report, {state}"
            yield Result(what, f"{each:.2f} ms a run", "under 2 ms", each < 2)
