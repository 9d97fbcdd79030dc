import numpy as np
import pytest
import torch
from PIL import Image, ImageEnhance
from scipy import ndimage
from torch import nn
from torch.nn import functional as F

from claimbench import checks
from claimbench_reference.nn.training import Recipe
from claimbench_reference.vit import (
    MixingTrainer,
    augment,
    colour_jitter,
    crop_and_flip,
    cutout,
    turn_and_zoom,
)
from claimbench_reference.vit.mixing import mix

AUGMENTATIONS = [colour_jitter, crop_and_flip, cutout, turn_and_zoom]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def draw(monkeypatch):
    """Fix the random amounts, each from -1 to 1."""
    return lambda *values: monkeypatch.setattr(
        augment, "_spread", lambda images, count: torch.tensor(values)[:, None]
    )


@pytest.mark.parametrize("change", AUGMENTATIONS)
def test_each_image_of_a_batch_gets_its_own_change(change):
    images = torch.randint(256, (1, 3, 32, 32), dtype=torch.uint8).repeat(8, 1, 1, 1)
    before, changed = images.clone(), change(images)
    assert changed.shape == images.shape
    assert len(changed.flatten(1).unique(dim=0)) > 6
    assert torch.equal(images, before)


@pytest.mark.parametrize("change", [*AUGMENTATIONS, lambda x: mix(x, x.new_ones(2, 5).float())[0]])
def test_augmentation_stays_on_the_batchs_device(change):
    assert change(torch.zeros(2, 3, 8, 8, dtype=torch.uint8, device="meta")).is_meta


def test_cutout_greys_one_square_that_may_be_clipped():
    holes = cutout(torch.zeros(300, 3, 32, 32, dtype=torch.uint8)) == 128
    heights, widths = (holes.any(dim=(1, axis)).sum(dim=1) for axis in (3, 2))
    assert torch.equal(holes.sum(dim=(1, 2, 3)), 3 * heights * widths)
    assert (heights.min(), heights.max(), widths.min(), widths.max()) == (8, 16, 8, 16)


def test_colour_jitter_matches_pillow(draw):
    draw(-1.0, 0.5, 0.25)
    pixels = np.random.default_rng(0).integers(60, 190, (8, 8, 3), np.uint8)
    expected = ImageEnhance.Color(Image.fromarray(pixels)).enhance(0.6)
    expected = ImageEnhance.Brightness(ImageEnhance.Contrast(expected).enhance(1.2)).enhance(1.1)
    ours = colour_jitter(torch.tensor(pixels).permute(2, 0, 1)[None])[0].permute(1, 2, 0)
    checks.check_close(ours, np.asarray(expected, np.float32), atol=4)  # Pillow truncates thrice


def test_a_turn_matches_scipy(draw):
    draw(1.0, 0.0)
    images = 255 * torch.rand(1, 1, 16, 16)
    expected = ndimage.rotate(images[0, 0].numpy(), 15, reshape=False, order=1, mode="reflect")
    checks.check_close(turn_and_zoom(images)[0, 0], expected, atol=0.01)


def test_mixed_labels_give_each_image_its_share_of_the_pixels():
    targets = torch.arange(400) % 2
    images, labels = mix(
        255 * targets.view(-1, 1, 1, 1).expand(-1, 3, 32, 32), torch.eye(2)[targets]
    )
    checks.check_close(labels[:, 1], images.mean(dim=(1, 2, 3)) / 255, atol=1e-5)
    checks.check_close(labels.sum(dim=1), torch.ones(400), atol=1e-5)
    is_mixed, is_flat = labels.amax(dim=1) < 1, images.std(dim=(1, 2, 3)) < 1e-3
    assert 70 < (is_mixed & is_flat).sum() < 130  # mixup
    assert 70 < (is_mixed & ~is_flat).sum() < 130  # CutMix


def test_training_on_mixed_images_learns_the_plain_ones():
    targets = torch.arange(64) % 2
    images = torch.rand(64, 3, 4, 4) + 2 * targets.view(-1, 1, 1, 1) - 1.5
    trainer = MixingTrainer(nn.Sequential(nn.Flatten(), nn.Linear(48, 2)), Recipe(5, 16, 0.02), 2)
    trainer.fit([images], targets)
    assert torch.equal(trainer.predict(images).argmax(dim=1), targets)


def test_augmentation_only_shifts_and_mirrors():
    torch.manual_seed(0)
    images = torch.rand(20, 3, 6, 6)
    windows = F.pad(images, (1,) * 4).unfold(2, 6, 1).unfold(3, 6, 1).flatten(2, 3)
    candidates = torch.cat([windows, windows.flip(-1)], dim=2)
    matches = (candidates == crop_and_flip(images, 1)[:, :, None]).all(dim=(1, 3, 4))
    assert matches.any(dim=1).all()
    assert matches[:, :9].any()
    assert matches[:, 9:].any()
