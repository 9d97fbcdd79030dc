import numpy as np
import pytest
from scipy.sparse import csr_matrix

from claimbench import CheckFailed, checks

X, Y = np.array([3.0, 4.0]), np.array([1.0, -2.0])
SPARSE = csr_matrix([X])


def negate_in_place(x):
    return np.negative(x, out=x)


def double_in_place(x):
    return np.multiply(x, 2, out=x)


@pytest.mark.parametrize(
    ("check", "sound", "faulty", "message"),
    [
        (checks.check_close, (X, X), (X, Y), r"at \[1\]"),
        (checks.check_close, (X, X), (X[None], X), "has shape"),
        (checks.check_finite, (X,), ([np.inf],), "log"),
        (checks.check_row_norms, (X[None], 5), ([X, 0 * X], 5), "length"),
        (checks.check_row_sums, ([X], 7), ([X], 1), "sum"),
        (checks.check_row_sums, ([X], 7), ([Y], -1), "negative"),
        (checks.check_inverts, (np.exp, np.log, Y), (np.square, np.sqrt, Y), "inverse"),
        (checks.check_linear, (np.cumsum, X, Y), (np.abs, X, Y), "differ"),
        (checks.check_keeps_energy, (np.flip, X), (np.fft.fft, X), "normalised"),
        (checks.check_warmup_then_decay, ([0, 1, 0], 1), ([1, 1, 0], 1), "does not rise"),
        (checks.check_close, ([2**60], [2**60]), ([2**60], [2**60 + 1]), "differ"),
        (checks.check_close, (SPARSE, [X]), ([], []), "empty"),
        (checks.check_finite, (0 * SPARSE,), (np.inf * SPARSE,), "infinite"),
        (checks.check_row_norms, (SPARSE, 5), (SPARSE[:0], 5), "empty"),
        (checks.check_row_norms, ([[3j, 4]], 5), ([[3j, 4]], 4), "length"),
        (checks.check_row_sums, (SPARSE, 7), (-SPARSE, -7), "negative"),
        (
            checks.check_inverts,
            (negate_in_place, negate_in_place, X),
            (double_in_place, negate_in_place, X),
            "inverse",
        ),
        (checks.check_keeps_energy, (negate_in_place, X), (double_in_place, X), "normalised"),
        (checks.check_keeps_energy, (np.flip, X / 1e6), (np.fft.fft, X / 1e6), "normalised"),
        (checks.check_warmup_then_decay, ([1, 0], 0), ([0, 1, 2], 5), "do not show a decay"),
    ],
)
def test_a_check_tells_sound_from_faulty(check, sound, faulty, message):
    check(*sound)
    with pytest.raises(CheckFailed, match=message):
        check(*faulty)
