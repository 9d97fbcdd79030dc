import copy

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F

from claimbench import checks
from claimbench_reference.nn import kernels
from claimbench_reference.nn.encoder import EncoderConfig
from claimbench_reference.nn.training import History, Recipe, Trainer, rate_factor
from claimbench_reference.vit import ViT, ViTConfig, crop_and_flip


def little_task():
    torch.manual_seed(0)
    model = ViT(ViTConfig(4, EncoderConfig(16, 2, 2, 32), classes=2, side=8))
    targets = torch.arange(64) % 2
    return (
        model,
        [(torch.randint(100, (64, 3, 8, 8)) + 100 * targets.view(-1, 1, 1, 1)).byte()],
        targets,
    )


@given(st.integers(1, 50), st.integers(1, 200))
def test_schedule_rises_then_falls(warm, cool):
    rates = [
        rate_factor(step / (warm + cool), warm / (warm + cool)) for step in range(warm + cool + 1)
    ]
    checks.check_warmup_then_decay(rates, peak_step=warm)
    checks.check_close([rates[0], rates[warm], rates[-1]], [0, 1, 0])


def test_steps_match_a_plain_torch_loop():
    torch.manual_seed(0)
    model, x, targets = nn.Linear(4, 3), torch.randn(16, 4), torch.arange(16) % 3
    twin = copy.deepcopy(model)
    trainer = Trainer(model, Recipe(1, learning_rate=0.1, weight_decay=0, clip=0.2))
    optimiser = torch.optim.Adam(twin.parameters(), 0.1)
    for _ in range(5):
        trainer.step([x], targets)
        optimiser.zero_grad()
        F.cross_entropy(twin(x), targets).backward()
        nn.utils.clip_grad_norm_(twin.parameters(), 0.2)
        optimiser.step()
    checks.check_close(model.weight, twin.weight, atol=1e-5)


@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
@pytest.mark.parametrize("native", [True, False])
def test_training_learns_at_every_precision(monkeypatch, precision, native):
    monkeypatch.setattr(kernels, "has_native_bfloat16", lambda: native)
    model, inputs, targets = little_task()
    trainer = Trainer(model, Recipe(4, 16, 0.01, precision=precision))
    checks.check_loss_beats_chance(trainer.fit(inputs, targets).epoch_losses(), targets)
    assert torch.equal(trainer.predict(*inputs).argmax(dim=1), targets)
    assert (trainer.scaler.get_scale() > 1) == (precision == "fp16")


@pytest.mark.parametrize(
    ("precision", "capture"), [("fp32", False), ("fp16", False), ("fp16", True)]
)
def test_interrupted_training_resumes_to_the_same_weights(tmp_path, precision, capture):
    def train(checkpoint, scores):
        model, inputs, targets = little_task()
        trainer = Trainer(model, Recipe(4, 16, precision=precision, capture=capture))
        history = trainer.fit(inputs, targets, 0, crop_and_flip, scores.pop, checkpoint)
        return model.state_dict(), history.losses

    with pytest.raises(IndexError):
        train(tmp_path / "saved", scores=[0.0] * 2)
    resumed = train(tmp_path / "saved", scores=[0.0] * 2)  # too few scores to start again
    torch.testing.assert_close(resumed, train(None, scores=[0.0] * 4), rtol=0, atol=0)


def test_a_rate_held_through_each_epoch_wastes_the_first():
    model, inputs, targets = little_task()
    before = model.head.weight.clone()
    trainer = Trainer(model, Recipe(2, 16, rate_per_epoch=True))
    history = trainer.fit(
        inputs, targets, score=lambda: float(torch.equal(model.head.weight, before))
    )
    assert history.scores == [1, 0]


def test_a_loss_that_is_still_falling_has_not_converged():
    assert History([[2.0**-epoch] for epoch in range(10)]).has_converged()
    assert not History([[2 - 0.1 * epoch] for epoch in range(10)]).has_converged()


def test_no_checkpoint_is_written_before_its_time(tmp_path):
    model, inputs, targets = little_task()
    Trainer(model, Recipe(1)).fit(
        inputs, targets, checkpoint=tmp_path / "saved", checkpoint_seconds=1e6
    )
    assert not list(tmp_path.iterdir())


def test_inputs_with_more_rows_than_targets_are_refused():
    model, inputs, targets = little_task()
    with pytest.raises(ValueError, match=r"60 targets and inputs of \[64\] rows"):
        Trainer(model, Recipe(1)).fit(inputs, targets[:60])
