import numpy as np
import pytest
from scipy.spatial.distance import cdist

from claimbench_reference.bovw import intersection_kernel


def test_intersection_is_the_total_less_the_l1_distance():
    rng = np.random.default_rng(0)
    left, right = (rng.poisson(1, (rows, 500)) for rows in (130, 7))
    totals = left.sum(axis=1)[:, None] + right.sum(axis=1)
    expected = (totals - cdist(left, right, "cityblock")) / 2
    np.testing.assert_array_equal(intersection_kernel(left, right), expected)


@pytest.mark.parametrize(
    ("left", "message"), [([[1, -1]], "never negative"), ([[1]], "equally wide")]
)
def test_rows_that_are_not_comparable_histograms_are_refused(left, message):
    with pytest.raises(ValueError, match=message):
        intersection_kernel(left, [[1, 1]])
