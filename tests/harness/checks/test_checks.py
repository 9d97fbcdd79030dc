"""Each public check passes a sound case and fails a planted fault."""

import copy

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from torch import nn

from claimbench import CheckFailed, checks

X, Y = np.array([3.0, 4.0]), np.array([1.0, -2.0])
WORDS = ["+", "10", "x", "y"]
TEXTS = ["x + 10", "y + x"]
FULL = CountVectorizer(vocabulary=WORDS, analyzer=str.split).transform(TEXTS)
DEFAULT = CountVectorizer(vocabulary=WORDS).transform(TEXTS)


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
        (checks.check_bag_width, (FULL, WORDS), (FULL[:, :3], WORDS), "refitted"),
        (checks.check_bag_not_empty, (DEFAULT, WORDS), (0 * FULL, WORDS), "token_pattern"),
        (checks.check_no_empty_rows, (FULL,), (DEFAULT,), "first row 1"),
        (checks.check_tokens_kept, (FULL, TEXTS, str.split), (DEFAULT, TEXTS, str.split), "83%"),
        (checks.check_loss_beats_chance, ([0.7, 0.3], [0, 1]), ([0.7, 0.69], [0, 1]), "0.693"),
        (checks.check_loss_beats_chance, ([0.33], [0, 1]), ([0.33], [0] * 9 + [1]), "0.325"),
        (checks.check_loss_beats_chance, ([0.3], [0, 1]), ([np.nan], [0, 1]), "not finite"),
    ],
)
def test_a_check_tells_sound_from_faulty(check, sound, faulty, message):
    check(*sound)
    with pytest.raises(CheckFailed, match=message):
        check(*faulty)


def test_tokens_in_the_unknown_column_count_as_lost():
    assert checks.share_of_tokens_lost(FULL, TEXTS, str.split, unknown=0) == pytest.approx(1 / 3)


@pytest.fixture
def task():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(8, 32), nn.Tanh(), nn.Linear(32, 4))
    return model, torch.randn(80, 8), torch.arange(80) // 20  # sorted by class, as data often is


@pytest.mark.parametrize("check", [checks.check_memorises, checks.check_gradients_flow])
def test_training_checks_name_an_empty_input_and_leave_the_model_alone(task, check):
    model, inputs, targets = task
    before = copy.deepcopy(model.state_dict())
    check(model, inputs, targets)
    torch.testing.assert_close(model.state_dict(), before)
    with pytest.raises(CheckFailed, match="Input 0 is all zeros"):
        check(model, 0 * inputs, targets)
    with pytest.raises(CheckFailed, match="not finite"):
        check(model, inputs * torch.nan, targets)


def test_memorising_works_for_regression_and_is_not_fooled_by_the_mean(task):
    model, inputs, _ = task
    targets = 1 + 0.1 * torch.randn(80, 4)
    checks.check_memorises(model, inputs, targets, nn.functional.mse_loss)
    with pytest.raises(CheckFailed):
        checks.check_memorises(model, 0 * inputs, targets, nn.functional.mse_loss)


def test_a_layer_that_starts_at_zero_is_sound_but_an_unused_one_is_not(task):
    model, inputs, targets = task
    nn.init.zeros_(model[2].weight)
    checks.check_gradients_flow(model, inputs, targets)
    model[0].spare = nn.Linear(1, 1)
    with pytest.raises(CheckFailed, match=r"0\.spare\.weight.*unused"):
        checks.check_gradients_flow(model, inputs, targets)
