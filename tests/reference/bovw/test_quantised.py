import numpy as np
import pytest
from sklearn.preprocessing import normalize

from claimbench_reference.bovw.quantised import Quantised


def test_unit_points_are_the_normalised_bytes():
    codes = np.random.default_rng(0).integers(256, size=(20, 128), dtype=np.uint8)
    codes[3] = 0
    points = Quantised.unit(codes)
    np.testing.assert_allclose(points.floats(), normalize(codes), atol=1e-7)
    np.testing.assert_allclose(points.squared_lengths(), codes.any(axis=1), atol=1e-6)


def test_rounding_errs_by_half_a_step_of_each_rows_own_range():
    values = np.random.default_rng(0).normal(size=(3, 50)) * np.c_[[1e-6, 0, 1e6]]
    errors = np.abs(Quantised.rounded(values.astype(np.float32)).floats() - values)
    assert (errors.max(axis=1) <= np.abs(values).max(axis=1) / 253).all()


def test_points_add_up_by_label():
    points = Quantised.rounded(np.float32([[1, -1], [2, 2], [0, 4]]))
    sums = np.zeros((2, 2), np.float32)
    points.add_to(sums, np.int32([1, 0, 1]))
    np.testing.assert_allclose(sums, [[2, 2], [1, 3]], atol=1e-6)


def test_nan_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        Quantised.rounded(np.float32([[1, np.nan]]))
