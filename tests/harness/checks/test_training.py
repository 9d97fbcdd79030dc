import copy

import numpy as np
import pytest
import torch
from torch import nn

from claimbench import CheckFailed, DataError, checks


@pytest.mark.parametrize(
    ("check", "sound", "faulty", "message"),
    [
        (checks.check_loss_beats_chance, ([0.7, 0.3], [0, 1]), ([0.7, 0.69], [0, 1]), "0.693"),
        (checks.check_loss_beats_chance, ([0.33], [0, 1]), ([0.33], [0] * 9 + [1]), "0.325"),
        (checks.check_loss_beats_chance, ([0.3], [0, 1]), ([np.nan], [0, 1]), "not finite"),
        (checks.check_loss_beats_chance, ([1.5], np.eye(10)), ([2.3], np.eye(10)), "2.303"),
        (
            checks.check_loss_beats_chance,
            ([torch.zeros((), requires_grad=True)], [0, 1]),
            ([], [0, 1]),
            "no losses",
        ),
        (checks.check_loss_beats_chance, ([0.0], [0, 1]), ([-0.5], [0, 1]), "negative"),
    ],
)
def test_a_check_tells_sound_from_faulty(check, sound, faulty, message):
    check(*sound)
    with pytest.raises(CheckFailed, match=message):
        check(*faulty)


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


def test_a_lucky_guess_under_dropout_is_not_memorising():
    torch.manual_seed(0)
    layers = nn.Linear(2, 16), nn.BatchNorm1d(16), nn.Dropout(0.5), nn.Linear(16, 2)
    model, targets = nn.Sequential(*layers), torch.arange(80) // 40
    checks.check_memorises(model, torch.randn(80, 2) + 4 * targets[:, None], targets)
    with pytest.raises(CheckFailed, match="Input 0 is the same"):
        checks.check_memorises(model[2:], torch.ones(80, 16), targets, samples=2)


def test_inputs_that_do_not_fit_the_targets_are_refused(task):
    model, inputs, targets = task
    for wrong, message in [(inputs.numpy(), "must be a tensor"), (inputs[1:], "a row for each")]:
        with pytest.raises(DataError, match=message):
            checks.check_memorises(model, wrong, targets)
