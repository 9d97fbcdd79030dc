import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from claimbench import checks
from claimbench_reference.bovw import vnni
from claimbench_reference.bovw.quantised import Quantised
from claimbench_reference.bovw.search import Search

rngs = st.integers(0, 2**32).map(np.random.default_rng)
needs_vnni = pytest.mark.skipif(not vnni.is_available(), reason="the processor lacks AVX-512 VNNI")

CLUSTERING = """
import json, numpy as np
from claimbench_reference.bovw import Codebook, Located, vnni
values = np.random.default_rng(0).integers(256, size=(3000, 128), dtype=np.uint8)
images = [Located(values, np.zeros((3000, 2), np.float32))]
codebook = Codebook(70, batch_size=1000).fit(images)
result = [codebook.centres_.tolist(), codebook.transform(images)[0].values.tolist()]
"""


@given(rngs, st.integers(1, 1200), st.integers(2, 140))
def test_nearest_matches_brute_force(rng, count, k):
    points, centres = rng.random((count, 9), np.float32), rng.random((k, 9), np.float32)
    rounded = Quantised.rounded(points)
    labels = Search(centres).nearest(rounded)
    squares = cdist(rounded.floats(), Quantised.rounded(centres).floats(), "sqeuclidean")
    checks.check_close(squares[np.arange(count), labels], squares.min(axis=1), atol=1e-5)
    distances = cdist(points, centres)
    checks.check_close(distances[np.arange(count), labels], distances.min(axis=1), atol=0.01)


@needs_vnni
@given(
    rngs, st.integers(0, 20), st.integers(1, 200), st.integers(1, 512), st.sampled_from([0, 128])
)
def test_both_searches_give_the_same_bits(rng, count, k, width, zero_point):
    codes = rng.integers(256, size=(count, width), dtype=np.uint8)
    points = Quantised(codes, rng.random(count, np.float32), zero_point)
    centres = rng.normal(size=(k, width)).astype(np.float32)[rng.integers(k, size=k)]  # with ties
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vnni, "is_available", lambda: False)
        in_floats = Search(centres).best(points)
    np.testing.assert_array_equal(Search(centres).best(points), in_floats)


def test_the_largest_bytes_do_not_overflow():
    points = Quantised.exact(np.full((7, 512), 255, np.uint8))
    labels, scores = Search(np.float32([[-255] * 512, [255] * 512])).best(points)
    assert labels.tolist() == [1] * 7
    checks.check_close(scores, np.full(7, 512 * 255**2 / 2), rtol=1e-6)


@needs_vnni
def test_a_processor_with_only_avx2_learns_the_same_codebook():
    avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    script = CLUSTERING + "assert not vnni.is_available(); print(json.dumps(result))"
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | avx2)
    here = {}
    exec(CLUSTERING, here)
    assert json.loads(printed) == here["result"]


def test_points_of_another_width_are_refused():
    with pytest.raises(ValueError, match="5 wide, but the centres are 8"):
        Search(np.ones((2, 8), np.float32)).nearest(Quantised.exact(np.ones((3, 5), np.uint8)))
