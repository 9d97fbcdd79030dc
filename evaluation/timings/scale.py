"""The K-sweep on the article's number of images, and on ten times as many."""

import resource
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np

from claimbench import Split
from claimbench_reference import bovw
from claimbench_studies.bovw.pipeline import bags, describe
from claimbench_studies.bovw.scoring import classify
from claimbench_studies.bovw.tables.k_sweep import ARTICLE
from claimbench_studies.data.scenes import load_scenes
from timings.clock import Result, data_source, once


def measure() -> Iterator[Result]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        (small, _), (large, memory) = pool.map(_cost, [1, 10])
    measured = f"{large / small:.1f} times ({large:.0f} s against {small:.0f} s)"
    yield Result("K-sweep on ten times the images", measured, "12 at most", large <= 12 * small)
    yield Result("Its peak memory", f"{memory / 1e9:.1f} GB", "under 6 GB", memory < 6e9)


def _cost(copies: int) -> tuple[float, int]:
    """The seconds of the sweep, and the peak bytes of this process."""
    scenes = load_scenes(0, "standard", data_source())
    train, test = (
        [_variant(image, copy) for copy in range(copies) for image in part]
        for part in (scenes.x_train, scenes.x_test)
    )
    data = Split(train, test, np.tile(scenes.y_train, copies), np.tile(scenes.y_test, copies))
    seconds, _ = once(lambda: _sweep(data))
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _variant(image: Any, copy: int) -> Any:
    return np.roll(image[:, ::-1] if copy % 2 else image, 25 * copy, axis=1)


def _sweep(data: Split) -> None:
    described = describe(data, bovw.DenseSift())
    for k in ARTICLE:
        classify(bags(described, bovw.Codebook(k)), data)
