"""The operations, memory and speed of models at the article's size, whatever the profile."""

import dataclasses
from collections.abc import Callable

import torch

from claimbench import Exact, Measured, stage, timed
from claimbench_reference.nn.costs import count_flops, peak_memory
from claimbench_reference.nn.stock import with_stock_encoder
from claimbench_reference.nn.training import Recipe, Trainer
from claimbench_reference.vit import ViT, ViTConfig
from claimbench_studies.vit.hardware import device, precision_of
from claimbench_studies.vit.scales import SCALES, Config, build


def tiny(patch: int) -> ViTConfig:
    """ViT-Tiny, doing all the work that the usual implementation does."""
    return dataclasses.replace(SCALES["full"].vit, patch=patch, skip_unread=False)


def article_sized(name: str) -> Config:
    config = SCALES["full"].architecture(name)
    return tiny(config.patch) if isinstance(config, ViTConfig) else config


def megaflops(model: torch.nn.Module) -> Exact:
    return Exact(count_flops(model, torch.zeros(1, 3, 32, 32)) / 1e6)


def steps_per_second(config: Config, mode: str, batch: int, stock: bool = False) -> Measured:
    on_gpu = device().type == "cuda"
    steps, train = 20 if on_gpu else 1, _training(config, mode, batch, stock)
    return Measured(steps / timed(lambda: train([batch] * steps), repeats=5 if on_gpu else 2))


@stage()
def megabytes(config: Config, mode: str, batch: int, stock: bool = False) -> Exact:
    """A step on one image comes first, to create the optimiser's state."""
    peak = peak_memory(lambda: _training(config, mode, batch, stock)([1, batch]), device())
    return Exact(peak / 2**20)


def _training(config: Config, mode: str, batch: int, stock: bool) -> Callable[[list[int]], float]:
    model = build(config)
    if stock and isinstance(model, ViT):
        model = with_stock_encoder(model)
    trainer = Trainer(model.to(device()), Recipe(1, precision=precision_of(mode)))
    images = torch.randint(256, (batch, 3, 32, 32), dtype=torch.uint8, device=device())
    targets = torch.randint(10, (batch,), device=device())

    def train(sizes: list[int]) -> float:
        losses = [trainer.step([images[:size]], targets[:size]) for size in sizes]
        return float(losses[-1])  # which waits for the GPU

    return train
