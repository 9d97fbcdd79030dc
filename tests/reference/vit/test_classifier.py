import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image

from claimbench_reference.nn.encoder import EncoderConfig
from claimbench_reference.vit import ViT, ViTClassifier, ViTConfig, read_images

MANUAL = Path(__file__).parents[3] / "docs" / "vit.md"
SMALL = ViTConfig(4, EncoderConfig(8, 1, 2, 8), classes=3, side=8, positions="relative")
GREYS = np.random.default_rng(0).integers(256, size=(32, 32), dtype=np.uint8)


def test_the_manuals_recipe_ends_with_an_image_classified_in_a_new_process(tmp_path, monkeypatch):
    section = MANUAL.read_text(encoding="utf-8").partition("## Train, save, classify")[2]
    training, classifying = re.findall(r"(?ms)^```python\n(.*?)^```", section)[:2]
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    exec(training, {})
    assert subprocess.check_output([sys.executable, "-c", classifying]).strip() == b"['red']"


@pytest.mark.parametrize("classes", [["a", "β", "c"], np.array([7, 3, 5])])
def test_a_loaded_classifier_gives_the_same_answers(tmp_path, classes):
    torch.manual_seed(0)
    saved, images = ViTClassifier(ViT(SMALL), classes), torch.randint(256, (200, 3, 8, 8))
    saved.save(tmp_path / "vit.safetensors")
    loaded = ViTClassifier.load(tmp_path / "vit.safetensors")
    expected = [classes[index] for index in saved.model(images).argmax(dim=1)]
    assert (loaded.model.config, loaded.classify(images)) == (SMALL, expected)
    assert len(set(expected)) > 1
    assert loaded.classify([]) == []


def test_a_picture_reads_the_same_however_it_was_saved(tmp_path):
    plain, turned = Image.fromarray(GREYS), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    plain.rotate(90).save(tmp_path / "turned.png", exif=turned)
    Image.fromarray(257 * GREYS.astype(np.uint16)).save(tmp_path / "16-bit.png")
    plain.convert("P").save(tmp_path / "palette.png")
    ink = np.stack([np.zeros_like(GREYS), 255 - GREYS], axis=-1)
    Image.fromarray(ink).save(tmp_path / "transparent.png")
    Image.fromarray(np.pad(GREYS, [(0, 0), (5, 5)])).save(tmp_path / "wide.png")
    pixels = read_images([plain, *tmp_path.iterdir()])
    assert torch.equal(pixels, torch.tensor(GREYS).expand(6, 3, 32, 32))


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="3 outputs, but 2 classes"):
        ViTClassifier(ViT(SMALL), ["cat", "dog"])
    with pytest.raises(TypeError, match="Give a list of images"):
        read_images("cat.png")
