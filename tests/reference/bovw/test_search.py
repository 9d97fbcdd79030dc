import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from claimbench import checks
from claimbench_reference.bovw.search import Levels, Search

rngs = st.integers(0, 2**32).map(np.random.default_rng)


@given(rngs, st.integers(1, 1200), st.integers(2, 40))
def test_nearest_matches_brute_force(rng, count, k):
    points, centres = rng.random((count, 9), np.float32), rng.random((k, 9), np.float32)
    levels = Levels.spanning(np.vstack([points, centres]))
    labels = Search(centres, levels).nearest(points)
    rounded = cdist(levels.round(points), levels.round(centres), "sqeuclidean")
    checks.check_close(rounded[np.arange(count), labels], rounded.min(axis=1), rtol=0, atol=1.5)
    distances = cdist(points, centres)
    checks.check_close(distances[np.arange(count), labels], distances.min(axis=1), atol=0.01)


def test_values_beyond_the_levels_take_the_nearest_one():
    levels = Levels.spanning(np.float32([[-1, 1]]))
    assert levels.round(np.float32([[-3, -1, 0.5, 1, 3]])).tolist() == [[0, 0, 191, 255, 255]]


def test_the_search_does_not_overflow_where_vnni_is_forbidden(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    script = """
import numpy as np
from claimbench_reference.bovw.search import Levels, Search
points = np.ones((64, 128), np.float32)
_, distances = Search(points, Levels(0, 1 / 255)).several_nearest(points, 1)
assert distances.max() < 0.01
"""
    subprocess.run([sys.executable, "-c", script], check=True)
