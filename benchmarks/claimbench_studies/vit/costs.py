"""The operations, memory and speed of models at the article's size, whatever the profile.

They are the costs that the article's author would have seen: of eager steps, with a ViT on torch's
own `nn.TransformerEncoder`.
"""

import dataclasses
from collections.abc import Callable

import torch
from torch import nn

from claimbench import Exact, Measured, stage, timed
from claimbench_reference.nn.costs import count_flops, count_parameters, peak_memory
from claimbench_reference.nn.stock import with_stock_encoder
from claimbench_reference.nn.training import Recipe, Trainer
from claimbench_reference.vit import ViTConfig
from claimbench_studies.vit.hardware import device, has_native_amp, precision_of, setting
from claimbench_studies.vit.scales import SCALES, Config, build

BATCH = 128
MODES = ("FP32", "AMP")


def vit_tiny(patch: int) -> ViTConfig:
    """ViT-Tiny, doing all the work that the usual implementation does."""
    return dataclasses.replace(SCALES["full"].vit, patch=patch, skip_unread=False)


def article_sized(name: str) -> Config:
    """The model of that name in the article's table of architectures."""
    config = SCALES["full"].architecture(name)
    return vit_tiny(config.patch) if isinstance(config, ViTConfig) else config


def parameters(model: nn.Module) -> Exact:
    """The size of ``model``."""
    return Exact(count_parameters(model))


def million_parameters(model: nn.Module) -> Exact:
    """That size in millions, as the article gives it."""
    return Exact(parameters(model) / 1e6)


def megaflops(model: nn.Module) -> Exact:
    """The work of ``model``'s forward pass on one image."""
    return Exact(count_flops(model.eval(), torch.zeros(1, 3, 32, 32)) / 1e6)


def steps_per_second(config: Config, mode: str, batch: int, stock: bool = True) -> Measured:
    """The speed of training, on batches of ``batch`` images in a mode of `MODES`."""
    # A CPU's step is long enough to time alone, and the seeds repeat it.
    steps, repeats = (20, 5) if device().type == "cuda" else (1, 1)
    train = _training(config, mode, batch, stock)
    return Measured(steps / timed(lambda: train([batch] * steps), repeats=repeats))


@stage()
def megabytes(config: Config, mode: str, batch: int, stock: bool = True) -> Exact:
    """The peak memory of that training. A step on one image first makes the optimiser's state."""
    peak = peak_memory(lambda: _training(config, mode, batch, stock)([1, batch]), device())
    return Exact(peak / 2**20)


def tiny_megabytes(mode: str, batch: int) -> Exact:
    """The peak memory that `memory_and_speed` reports."""
    return megabytes(vit_tiny(8), mode, batch, stock=has_native_amp())


def memory_and_speed(mode: str, batch: int) -> dict[str, object]:
    """The columns of the article's table of precisions, for ViT-Tiny at patch 8."""
    stock = has_native_amp()  # without it, a stock step under AMP takes minutes
    encoder = "torch's nn.TransformerEncoder" if stock else "our encoder, which can emulate AMP"
    return {
        "MB": tiny_megabytes(mode, batch),
        "it/s": steps_per_second(vit_tiny(8), mode, batch, stock),
        "Costs of": encoder,
        **setting(),
    }


def _training(config: Config, mode: str, batch: int, stock: bool) -> Callable[[list[int]], float]:
    """A function that takes a step at each of the given batch sizes, and waits for the last."""
    model = with_stock_encoder(build(config)) if stock else build(config)
    trainer = Trainer(model.to(device()), Recipe(1, precision=precision_of(mode)))
    images = torch.randint(256, (batch, 3, 32, 32), dtype=torch.uint8, device=device())
    targets = torch.randint(10, (batch,), device=device())

    def train(sizes: list[int]) -> float:
        losses = [trainer.step([images[:size]], targets[:size]) for size in sizes]
        return float(losses[-1])  # which waits for the GPU

    return train
