import pytest
from torch.nn import functional as F

from claimbench_reference.nn.patches import patchify
from claimbench_reference.vit import ViT
from claimbench_studies.vit.tables.single_images import single_images


def test_attention_that_starts_even_and_ends_on_the_shape_is_scored_so(toy_scales, monkeypatch):
    def planted(model, images):
        bright = (patchify(images, model.config.patch).amax(dim=-1) >= 150).float()
        maps = F.pad(bright, (1, 0), value=1.0)[:, None, None, None].repeat(1, 3, 2, 65, 1)
        maps[:, 0] = 1
        return F.normalize(maps, p=1, dim=-1)

    monkeypatch.setattr(ViT, "attention", planted)
    row = single_images(seed=0)
    even = row["on the shape, if even"].values
    assert row["on the shape, first layer"].values == pytest.approx(even)
    assert row["on the shape, last layer"].values == pytest.approx(1)
    assert even.max() < 0.4
