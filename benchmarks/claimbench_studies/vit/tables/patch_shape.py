"""The shapes in the comments of the article's patch embedding."""

import torch

from claimbench import Exact, Suite, exactly
from claimbench_reference.vit import ViT
from claimbench_studies.vit.costs import vit_tiny

ARTICLE = {"patches": 16, "width": 192, "tokens": 17}

IMAGES = 5


def patch_shape() -> dict[str, object]:
    """What patch 8 makes of a batch of shape [5, 3, 32, 32]."""
    model = ViT(vit_tiny(8))
    embedded = model.embed(torch.zeros(IMAGES, 3, 32, 32))
    shape = [*embedded.shape, model.positions(embedded).shape[1]]
    return dict(zip(["batch", "patches", "width", "tokens"], map(Exact, shape), strict=True))


def add_to(suite: Suite) -> None:
    """Declare the table and its claim."""
    table = suite.experiment(
        seeds=1, id="patch-shape", title="The shape of the patch embedding", role="background"
    )(patch_shape)
    table.plot()
    sizes = {"batch": IMAGES, **ARTICLE}
    suite.claim(
        "vit.patch-shape",
        "Patch 8 turns [B, 3, 32, 32] into [B, 16, 192], and the class token makes 17 tokens.",
        [table[name] for name in sizes],
        [exactly(size) for size in sizes.values()],
        refuted_by="any other shape",
    )
