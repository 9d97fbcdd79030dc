"""Training on our encoder and on `nn.TransformerEncoder`, from equal weights, in one loop."""

import dataclasses
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import torch
from torch import nn

from claimbench_reference import dct
from claimbench_reference.nn.costs import count_flops
from claimbench_reference.nn.kernels import has_native_bfloat16
from claimbench_reference.nn.stock import with_stock_encoder
from claimbench_reference.nn.training import Precision, Recipe, Trainer
from claimbench_reference.vit import MixingTrainer, ViT, ViTConfig
from claimbench_studies.vit.hardware import device
from claimbench_studies.vit.pipeline import Job
from claimbench_studies.vit.scales import ARTICLE_SCALE
from timings.clock import Action, Result, race, share_of_peak

SHAPES = [(4, 128), (8, 128), (16, 128), (8, 16)]
GPU_STEPS = 20
LOSS_TOLERANCES: dict[Precision, float] = {"fp32": 1e-4, "bf16": 1e-2}


def vit_steps() -> Iterator[Result]:
    """A step of ViT-Tiny at several shapes on the CPU, against the faster of eager and compiled."""
    # Without native bfloat16, a stock step takes minutes.
    precisions: list[Precision] = ["fp32", "bf16"] if has_native_bfloat16() else ["fp32"]
    for precision, (patch, batch) in product(precisions, SHAPES):
        yield from _vit_step(precision, patch, batch)


def captured_steps() -> Iterator[Result]:
    """The `full` profile's models, augmentation included, against the stock eager loop."""
    if device().type != "cuda":
        yield Result("Captured ViT-Tiny steps", "not measured, as there is no GPU")
        return
    for patch, mode in [(4, "AMP"), (8, "AMP"), (16, "AMP"), (8, "FP32")]:
        yield _captured_steps(Job(ViTConfig(patch), ARTICLE_SCALE, seed=0, mode=mode), patch)


def _captured_steps(job: Job, patch: int) -> Result:
    batch = job.scale.batch_size
    images, classes = torch.randint(256, (batch, 3, 32, 32)).byte(), torch.randint(10, (batch,))
    ours, rows = job.trainer(classes=10, images=50_000), torch.arange(batch, device=device())
    eager_recipe = dataclasses.replace(ours.recipe, capture=False)
    eager = MixingTrainer(with_stock_encoder(ours.model), eager_recipe, classes=10)

    def many_steps(trainer: Trainer) -> Action:
        step = trainer.stepper([images], classes, job.augment)
        return lambda: [step(rows, 0.1) for _ in range(GPU_STEPS)][-1].item()  # item() waits

    steps = race(many_steps(ours), {"eager": many_steps(eager)})
    return steps.against(f"{GPU_STEPS} ViT-Tiny steps, patch {patch}, batch {batch}, {job.mode}", 2)


def _vit_step(precision: Precision, patch: int, batch: int) -> Iterator[Result]:
    torch.manual_seed(0)
    torch.compiler.reset()
    images, classes = torch.randint(256, (batch, 3, 32, 32)).byte(), torch.randint(10, (batch,))
    model = ViT(ViTConfig(patch))
    recipe = Recipe(1, batch, learning_rate=1e-4, precision=precision)
    ours, eager, compiled = (
        partial(Trainer(network, recipe).step, [images], classes)
        for network in (model, _stock(model, compiled=False), _stock(model, compiled=True))
    )
    gap = max(abs(ours() - eager()).item() for _ in range(3))
    steps = race(ours, {"eager": eager, "compiled": compiled})
    what = f"ViT-Tiny step, patch {patch}, batch {batch}, {precision}"
    operations = 3 * count_flops(model, images[:1]) * batch  # the backward pass costs two forward
    kind = "float32" if precision == "fp32" else "bfloat16"
    yield steps.against(what, 2, share_of_peak(operations, steps.ours, kind))
    tolerance = LOSS_TOLERANCES[precision]
    yield Result("Difference in loss, 3 steps", f"{gap:.1e}", f"under {tolerance}", gap < tolerance)


def _stock(model: ViT, compiled: bool) -> nn.Module:
    stock = with_stock_encoder(model)
    for layer in stock.modules():
        if compiled and isinstance(layer, nn.TransformerEncoderLayer):  # they share one compilation
            layer.compile(dynamic=False)
    return stock


def dct_epoch() -> Iterator[Result]:
    """An epoch of the formula model."""
    texts, classes = dct.generate(3000, np.random.default_rng(0))
    bags = dct.BagOfWords(min_count=3).fit_transform(texts).toarray()
    inputs = [torch.from_numpy(dct.spectra(dct.render(texts))), torch.from_numpy(bags)]
    model = dct.FormulaTransformer(dct.FormulaConfig(bags.shape[1]))
    ours, peer = (
        partial(Trainer(network, Recipe(1, 64)).fit, inputs, torch.tensor(classes))
        for network in (model, with_stock_encoder(model))
    )
    gap = abs(peer().epoch_losses()[0] - ours().epoch_losses()[0])
    yield race(ours, {"eager": peer}, warm_up=False).against("One dct epoch", 2)
    yield Result("Difference in loss, first epoch", f"{gap:.1e}", "under 1e-3", gap < 1e-3)
