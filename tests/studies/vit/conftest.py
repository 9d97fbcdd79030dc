import dataclasses
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from claimbench_reference.vit import CNNConfig, ConvNeXtConfig, SwinConfig
from claimbench_studies.vit import costs, scales
from claimbench_studies.vit.tables import single_images


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.fixture
def toy():
    """On 12 images, this trains for two epochs of two whole batches."""
    rivals = {
        "Swin": SwinConfig(4, 4, (2, 1), 1, window=4, classes=10, side=32),
        "ConvNeXt": ConvNeXtConfig(8, 4, (1, 1), classes=10),
        "CNN": CNNConfig((2, 2)),
    }
    return scales.Scale(scales.small_vit(8, 2), 24, 0.01, rivals, batch_size=5)


@pytest.fixture
def toy_scales(monkeypatch, toy):
    """Every profile's own code, on models that train in milliseconds."""
    monkeypatch.setattr(costs, "peak_memory", lambda *_: 2**20)  # slow; the quick test runs it
    monkeypatch.setattr(costs, "timed", lambda *_, **__: 1.0)  # likewise
    monkeypatch.setattr(single_images, "TRAINING_IMAGES", 4)
    monkeypatch.setattr(single_images, "SCORED_IMAGES", 8)
    for table in (scales.SCALES, scales.ABLATION_SCALES):
        monkeypatch.setitem(table, "standard", toy)
        monkeypatch.setitem(table, "full", dataclasses.replace(toy, long_recipe=True))


@pytest.fixture
def bench(project):
    """Runs the study on a user's own 18 pictures."""
    rng = np.random.default_rng(0)
    for label, darkest in [("dark", 0), ("light", 128)]:
        Path("pictures", label).mkdir(parents=True)
        for number in range(9):
            pixels = rng.integers(darkest, darkest + 128, (32, 32, 3), np.uint8)
            Image.fromarray(pixels).save(f"pictures/{label}/{number}.png")
    return lambda *options: project.run("bench", "vit", "--data", "pictures", *options)
