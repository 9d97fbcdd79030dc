"""Timing two things side by side, and the rows that result."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from typing import TypeVar

import numpy as np

from claimbench import DataSource, timed

Value = TypeVar("Value")
Action = Callable[[], object]

TURNS = 5


@dataclass(frozen=True)
class Result:
    what: str
    measured: str
    target: str = ""
    met: bool = True


@dataclass(frozen=True)
class Race:
    """The seconds of each turn, for us and for the fastest peer."""

    peer: str
    theirs: list[float]
    ours: list[float]

    def against(self, what: str, target: float, note: str = "") -> Result:
        ratios = np.divide(self.theirs, self.ours).tolist()
        spread = f" ({min(ratios):.2f} to {max(ratios):.2f})"
        seconds = f"{median(self.ours):.3g} s against {median(self.theirs):.3g} s for {self.peer}"
        measured = f"{median(ratios):.2f} times{spread}: {seconds}{note and '; '}{note}"
        return Result(what, measured, f"{target} times", median(ratios) >= target)


def race(
    ours: Action, peers: Mapping[str, Action], turns: int = TURNS, warm_up: bool = True
) -> Race:
    """Take turns, so that a slow spell of the machine hits every side."""
    actions = [ours, *peers.values()]
    rounds = [
        [float(timed(action, repeats=1, warmup=warm_up and turn == 0)) for action in actions]
        for turn in range(turns)
    ]
    our_seconds, *others = map(list, zip(*rounds, strict=True))
    name, seconds = min(zip(peers, others, strict=True), key=lambda pair: median(pair[1]))
    return Race(name, seconds, our_seconds)


def once(action: Callable[[], Value]) -> tuple[float, Value]:
    started = time.perf_counter()
    value = action()
    return time.perf_counter() - started, value


def data_source() -> DataSource:
    path = os.environ.get("CLAIMBENCH_DATA")
    return DataSource(Path(path) if path else None)


@cache
def peak(precision: str = "float32") -> float:
    """Operations a second in the fastest large product that numpy or torch manages here."""
    import torch

    side = 2048
    square = torch.rand(side, side).to(getattr(torch, precision))
    image = square.view(1, side, 1, side).permute(0, 3, 1, 2)
    products: list[Action] = [
        lambda: square @ square,
        lambda: torch.conv2d(image, square[:, :, None, None]),
    ]
    if precision == "float32":
        products.append(lambda: square.numpy() @ square.numpy())
    return 2 * side**3 / min(map(timed, products))


def share_of_peak(operations: float, seconds: list[float], precision: str = "float32") -> str:
    most = peak(precision)
    return f"{operations / median(seconds) / most:.0%} of {most / 1e9:.0f} GFLOP/s"
