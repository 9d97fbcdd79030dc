"""The captured step, on a CPU. A tape of torch's operations stands in for the CUDA graph."""

import dataclasses
import itertools

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from claimbench_reference import vit
from claimbench_reference.nn import capture
from claimbench_reference.nn.encoder import EncoderConfig
from claimbench_reference.nn.training import Recipe, Trainer

SMALL = vit.ViTConfig(4, EncoderConfig(8, 2, 2, 16), classes=3, side=8)
MODELS = {
    "ViT": lambda: vit.ViT(SMALL),
    "relative": lambda: vit.ViT(dataclasses.replace(SMALL, positions="relative")),
    "Swin": lambda: vit.Swin(vit.SwinConfig(2, 4, (2, 1), 1, window=2, classes=3, side=8)),
    "ConvNeXt": lambda: vit.ConvNeXt(vit.ConvNeXtConfig(2, 4, (1, 1), classes=3)),
    "CNN": lambda: vit.CNN(vit.CNNConfig((4, 4), classes=3)),
}
NEEDS_THE_HOST = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class Tape(TorchDispatchMode):
    """As a graph does, repeats operations on the same memory and with the same Python numbers."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if operation is torch.ops.aten.index.Tensor:  # its shape depends only on a mask
            assert all(index is None or index.dtype != torch.bool for index in args[1])
        else:
            assert not NEEDS_THE_HOST & set(operation.tags), f"{operation} reads from the device"
        assert operation is not torch.ops.aten.lift_fresh.default, "a tensor is made on the host"
        result = operation(*args, **kwargs)
        is_work = not operation.is_view and torch.Tag.inplace_view not in operation.tags
        if is_work and operation.namespace == "aten":
            call = tree_map_only(torch.Tensor, torch.Tensor.detach, (args, kwargs, result))
            self.calls.append((operation, *call))
        return result

    @torch.no_grad()
    def replay(self):
        for operation, args, kwargs, result in self.calls:
            fresh = operation(*args, **kwargs)
            for memory, value in zip(tree_leaves(result), tree_leaves(fresh), strict=True):
                if isinstance(memory, torch.Tensor):
                    memory.copy_(value)


def record_on_tape(work, device):
    work()
    with Tape() as tape:
        work()
    return tape.replay


@pytest.fixture
def taped(monkeypatch):
    monkeypatch.setattr(capture, "record", record_on_tape)


def heavy(images):
    return vit.cutout(vit.crop_and_flip(vit.turn_and_zoom(vit.colour_jitter(images)), 1), 2)


def train(name="ViT", examples=24, augment=heavy, **recipe):
    torch.manual_seed(0)
    images = torch.randint(256, (examples, 3, 8, 8), dtype=torch.uint8)
    trainer = vit.MixingTrainer(MODELS[name](), Recipe(2, 8, 0.01, **recipe), classes=3)
    history = trainer.fit([images], torch.arange(examples) % 3, augment=augment)
    return history.losses, trainer.model.state_dict(), trainer.scaler.get_scale()


@pytest.mark.parametrize(
    ("name", "precision"), [*itertools.product(MODELS, ["fp16"]), ("ViT", "fp32"), ("ViT", "bf16")]
)
def test_replays_take_exactly_the_steps_that_python_would(monkeypatch, name, precision):
    untaped = train(name, precision=precision, capture=True)
    monkeypatch.setattr(capture, "record", record_on_tape)
    replayed = train(name, precision=precision, capture=True)
    torch.testing.assert_close(replayed, untaped, rtol=0, atol=0)


@pytest.mark.parametrize("name", ["ViT", "CNN"])
def test_the_check_leaves_no_trace_in_the_training(taped, name):
    torch.testing.assert_close(train(name, capture=True), train(name), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(("examples", "steps"), [(23, 2), (24, 3), (5, 1)])
def test_only_whole_batches_are_trained_on_unless_there_is_none(taped, examples, steps):
    losses, _, _ = train(examples=examples, capture=True)
    assert list(map(len, losses)) == [steps, steps]


def test_the_check_refuses_augmentation_that_varies_in_python(taped):
    def darken(images):
        return images * next(shares)

    shares = itertools.cycle([0.1, 0.5, 1.0, 0.3])
    with pytest.raises(RuntimeError, match="Captured steps differ from eager ones"):
        train(augment=darken, capture=True)


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_the_check_refuses_a_rate_that_the_recording_froze(taped, monkeypatch, precision):
    def frozen_step(self, inputs, targets, factor):
        return step(self, inputs, targets, 0.2 if torch.is_tensor(factor) else factor)

    step = Trainer.step
    monkeypatch.setattr(Trainer, "step", frozen_step)
    with pytest.raises(RuntimeError, match="Captured steps differ from eager ones"):
        train(precision=precision, capture=True)


def test_the_tape_refuses_a_step_that_reads_a_value_back(taped):
    with pytest.raises(AssertionError, match="reads from the device"):
        train(augment=lambda images: images * torch.rand(()).item(), capture=True)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("precision", ["fp32", "fp16"])
@pytest.mark.parametrize("name", MODELS)
def test_a_real_graph_passes_the_check_and_learns(name, precision):
    torch.manual_seed(0)
    targets = torch.arange(256) % 2
    images = (torch.randint(50, (256, 3, 8, 8)) + 200 * targets.view(-1, 1, 1, 1)).byte()
    recipe = Recipe(20, 64, 0.01, precision=precision, capture=True)
    trainer = vit.MixingTrainer(MODELS[name]().cuda(), recipe, classes=3)
    trainer.fit([images], targets, augment=heavy)
    assert torch.equal(trainer.predict(images).argmax(dim=1), targets)
