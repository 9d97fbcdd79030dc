"""Attention on single images, as the article plots it.

The images are drawn here, so that a report may show them, and so that the object's place is known.
"""

import dataclasses
import math

import numpy as np
import torch
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from torch.nn import functional as F

from claimbench import Detail, Details, PerExample, Suite
from claimbench_reference.nn.patches import patchify
from claimbench_reference.nn.training import Recipe, Trainer
from claimbench_reference.vit import ViT
from claimbench_studies.vit import priorities
from claimbench_studies.vit.data import SHAPES, draw_shapes
from claimbench_studies.vit.scales import small_vit

ARTICLE = {"attention maps": "show the regions that the model relies on"}
"""It gives no figure, so this table has no claim."""

MODEL = dataclasses.replace(small_vit(32, 3), patch=4, classes=len(SHAPES))
RECIPE = Recipe(epochs=4, batch_size=64, learning_rate=3e-3)
TRAINING_IMAGES, SCORED_IMAGES = 4000, 400


def single_images(seed: int) -> dict[str, object]:
    """In every profile, a small ViT (width 32, 3 layers, patch 4) learns to tell four drawn shapes
    apart. On 400 new images, this gives the share of the class token's attention that falls on
    patches which the shape touches, beside the share that even attention would put there."""
    rng = np.random.default_rng(seed)
    known_images, known_labels, _ = draw_shapes(TRAINING_IMAGES, rng)
    images, labels, masks = draw_shapes(SCORED_IMAGES, rng)
    torch.manual_seed(seed)
    model = ViT(MODEL)
    trainer = Trainer(model, RECIPE)
    trainer.fit([torch.tensor(known_images)], torch.tensor(known_labels), seed)
    predicted = trainer.predict(torch.tensor(images)).argmax(dim=1).numpy()

    with torch.no_grad():
        by_head = model.attention(torch.tensor(images))[..., 0, 1:]
    weights = F.normalize(by_head.mean(dim=2), p=1, dim=-1).numpy()  # [images, layers, patches]
    touched = patchify(torch.tensor(masks)[:, None], MODEL.patch).any(dim=-1).numpy()
    on_shape = (weights * touched[:, None]).sum(axis=-1)  # [images, layers]
    return {
        "accuracy": PerExample(predicted == labels, of=images),
        "on the shape, first layer": PerExample(on_shape[:, 0], of=images),
        "on the shape, last layer": PerExample(on_shape[:, -1], of=images),
        "on the shape, if even": PerExample(touched.mean(axis=1), of=images),
        "images": Detail(images[: len(SHAPES)]),
        "weights": Detail(weights[: len(SHAPES)]),
    }


def examples(figure: Figure, details: Details) -> None:
    """The class token's attention to each patch, averaged over heads, on the first new image of
    each class and the first seed. 1 is an even spread."""
    (runs,) = details.values()
    images, weights = np.array(runs[0]["images"], np.uint8), np.array(runs[0]["weights"])
    _, layers, patches = weights.shape
    side = math.isqrt(patches)
    maps = patches * weights.reshape(len(images), layers, side, side)
    scale = PowerNorm(0.5, vmin=0, vmax=maps.max())  # or one bright patch would darken all else
    figure.set_size_inches(1.4 + 1.2 * len(images), 1.2 * (1 + layers))
    grid = figure.subplots(1 + layers, len(images), subplot_kw={"xticks": [], "yticks": []})
    for panels, name, image, by_layer in zip(grid.T, SHAPES, images, maps, strict=True):
        panels[0].imshow(image.transpose(1, 2, 0))
        panels[0].set_title(name)
        for panel, picture in zip(panels[1:], by_layer, strict=True):
            shown = panel.imshow(picture, cmap="magma", norm=scale)
    for layer, panel in enumerate(grid[1:, 0], start=1):
        panel.set_ylabel(f"layer {layer}")
    figure.colorbar(shown, ax=grid, pad=0.02)


def add_to(suite: Suite) -> None:
    """Declare the table and its plot."""
    table = suite.experiment(
        seeds={"standard": 3},
        id="single-images",
        priority=priorities.NO_CLAIMS,
        title="Attention on single images",
    )(single_images)
    table.plot()
    table.figure(examples)
