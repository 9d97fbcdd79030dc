"""What the heads of the trained ViT attend to, over many test images."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin
from torch import Tensor

from claimbench import Dataset, Detail, Details, Exact, Split, Suite, above, below
from claimbench_reference.vit import ViT
from claimbench_reference.vit.probes import attention_distance, between_patches, edge_strength
from claimbench_studies.needs import CLEAR_GAP
from claimbench_studies.vit import priorities
from claimbench_studies.vit.hardware import device
from claimbench_studies.vit.needs import TRAINED_IN_FULL
from claimbench_studies.vit.pipeline import Job, sample, trained
from claimbench_studies.vit.scales import SCALES

ARTICLE = {"shallow": "attend to local edges", "deep": "attend in class-specific patterns"}

KNOWN_IMAGES = 1000
BATCH = 128
MOST_MAPS = 10


@dataclass(frozen=True)
class HeadMeasures:
    """Each array starts with [images, layers, heads].

    Parameters
    ----------
    distance : array
        How far a patch attends, in pixels.
    edge_pull : array
        The edge strength of the patches attended to, over the image's mean.
    class_token : array
        The class token's weight on each patch.
    """

    distance: NDArray[np.float32]
    edge_pull: NDArray[np.float32]
    class_token: NDArray[np.float32]


@torch.no_grad()
def measure_heads(model: ViT, images: NDArray[np.uint8]) -> HeadMeasures:
    """Run ``model`` on ``images``, and measure each head on each."""

    def measure(batch: Tensor) -> tuple[Tensor, ...]:
        maps, patch = model.attention(batch), model.config.patch
        weights, edges = between_patches(maps), edge_strength(batch, patch)
        relative = (edges + 1e-6) / (edges.mean(dim=1, keepdim=True) + 1e-6)  # flat images give 1
        pull = torch.einsum("blhk,bk->blh", weights.mean(dim=-2), relative)
        return attention_distance(weights, patch), pull, maps[..., 0, 1:].clone()

    model.to(device())
    batches = [measure(batch.to(device())) for batch in torch.tensor(images).split(BATCH)]
    return HeadMeasures(*(torch.cat(parts).cpu().numpy() for parts in zip(*batches, strict=True)))


def third_of_layers(model: ViT, which: str) -> slice:
    """The "shallow" or the "deep" third of the layers of ``model``, rounded up."""
    third = math.ceil(model.config.encoder.depth / 3)
    return slice(third) if which == "shallow" else slice(-third, None)


def class_means(maps: NDArray[np.float32], labels: NDArray[Any]) -> NDArray[np.float32]:
    """The mean map of each class, in the order of their names."""
    return np.stack([maps[labels == name].mean(axis=0) for name in np.unique(labels)])


def nearest_class(
    known: NDArray[np.float32], labels: NDArray[Any], unknown: NDArray[np.float32]
) -> NDArray[Any]:
    """The class whose mean map lies nearest to each unknown one."""
    means = class_means(known.reshape(len(known), -1), labels)
    nearest = pairwise_distances_argmin(unknown.reshape(len(unknown), -1), means)
    return np.asarray(np.unique(labels)[nearest])


def attention(
    data: Split, seed: int, profile: str, workdir: Path, layers: str
) -> dict[str, object]:
    """The first and the last third of the layers (rounded up) of the ViT trained at patch 4, on
    every test image. Distance is how far a patch attends, in pixels. Edge pull is the edge
    strength of the patches attended to, over the image's mean. "Class from map" guesses an image's
    class from the class token's attention alone, by the nearest class mean of 1,000 training
    images; "class from no map" always guesses their commonest class."""
    scale = SCALES[profile]
    result = trained(data, Job(scale.architecture("ViT"), scale, seed, workdir))
    model = result.model
    assert isinstance(model, ViT)
    known_images, known_labels = sample(data.x_train, data.y_train, KNOWN_IMAGES)
    images, labels = data.x_test, data.y_test
    known, seen = measure_heads(model, known_images), measure_heads(model, images)

    patches = seen.class_token.shape[-1]
    chosen = third_of_layers(model, layers)
    guessed = nearest_class(known.class_token[:, chosen], known_labels, seen.class_token[:, chosen])
    names, counts = np.unique(known_labels, return_counts=True)
    uniform = attention_distance(torch.full((patches, patches), 1 / patches), model.config.patch)
    maps = class_means(seen.class_token[:, chosen].mean(axis=(1, 2)), labels)
    return {
        # Rounded, so that the records compress.
        "distance": seen.distance[:, chosen].mean(axis=(1, 2)).round(2),
        "edge pull": seen.edge_pull[:, chosen].mean(axis=(1, 2)).round(3),
        "class from map": guessed == labels,
        "class from no map": names[counts.argmax()] == labels,
        "distance if uniform": Exact(uniform),
        **{name: value for name, value in result.metrics.items() if name != "accuracy"},
        "distances": Detail({"heads": seen.distance.mean(axis=0), "uniform": float(uniform)}),
        "maps": Detail(dict(zip(np.unique(labels).tolist(), maps[:MOST_MAPS], strict=False))),
    }


def distance(figure: Figure, details: Details) -> None:
    """How far patches attend, by layer. Each dot is one head of one seed. Only the class token is
    read from the last layer, so no loss depends on where patches attend there."""
    runs = [run["distances"] for run in next(iter(details.values()))]
    heads = np.concatenate([run["heads"] for run in runs], axis=1)  # [layers, seeds * heads]
    layers = 1 + np.arange(len(heads))
    figure.set_size_inches(6, 3.2)
    panel = figure.subplots()
    panel.plot(layers, heads, "C0.", alpha=0.6)
    panel.plot(layers, heads.mean(axis=1), "C0", label="mean")
    panel.axhline(runs[0]["uniform"], color="grey", linestyle="--", label="uniform attention")
    panel.set(xlabel="layer", ylabel="attention distance (pixels)", xticks=layers)
    panel.set_ylim(0, 1.1 * panel.get_ylim()[1])
    panel.legend(frameon=False, loc="lower right")


def maps(figure: Figure, details: Details) -> None:
    """The class token's attention to each patch on the first seed, averaged over heads and over the
    test images of each class (ten classes at most). 1 is an even spread."""
    rows = {cell.params["layers"]: runs[0]["maps"] for cell, runs in details.items()}
    weights = np.array([list(row.values()) for row in rows.values()])  # [rows, classes, patches]
    weights /= weights.mean(axis=-1, keepdims=True)
    side = math.isqrt(weights.shape[-1])
    figure.set_size_inches(1.4 + 0.9 * weights.shape[1], 0.4 + len(rows))
    grid = figure.subplots(*weights.shape[:2], squeeze=False)
    for (row, column), panel in np.ndenumerate(grid):
        picture = weights[row, column].reshape(side, side)
        shown = panel.imshow(picture, cmap="magma", vmin=0, vmax=weights.max())
        panel.set(xticks=[], yticks=[])
    for panel, name in zip(grid[0], next(iter(rows.values())), strict=True):
        panel.set_title(name[:12], fontsize=9, parse_math=False)
    for panel, layers in zip(grid[:, 0], rows, strict=True):
        panel.set_ylabel(layers)
    figure.colorbar(shown, ax=grid, pad=0.01)


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare the table, its plots and its claims. No plot shows an image of the data set."""
    table = suite.experiment(
        data,
        grid={"layers": ARTICLE},
        seeds={"standard": 3},
        priority=priorities.ARCHITECTURES,
        title="What shallow and deep heads attend to",
    )(attention)
    table.plot()
    table.figure(distance)
    table.figure(maps)
    shallow, deep = table.cells
    suite.claim(
        "vit.shallow-local",
        "Shallow heads attend locally, to edges.",
        [
            shallow["distance"] - deep["distance"],
            shallow["distance"] - shallow["distance if uniform"],
            shallow["edge pull"],
        ],
        [below(0, margin=1), below(0, margin=1), above(1, margin=0.05)],
        needs=TRAINED_IN_FULL,
        refuted_by="shallow heads not shown to attend nearer than deep or uniform ones, with a "
        "pixel's difference ruled out; or no pull to edges shown, with one of 5% ruled out",
        note="Locally means nearer than deep heads do, and nearer than uniform attention.",
        if_refuted="Averaged over heads and test images, shallow attention is not both nearer and "
        "drawn to edges. Single heads on single images may still look that way.",
    )
    suite.claim(
        "vit.deep-class",
        "Deep heads attend in class-specific patterns.",
        [
            deep["class from map"] - deep["class from no map"],
            deep["class from map"] - shallow["class from map"],
        ],
        [above(CLEAR_GAP), above(0, margin=CLEAR_GAP)],
        needs=TRAINED_IN_FULL,
        refuted_by="deep maps telling the class no better than chance, or than shallow maps, to "
        "within a point",
        note="Their maps must tell the class clearly better than chance, and better than shallow "
        "maps.",
        if_refuted="Deep heads may still follow an object's parts, wherever those lie. This test "
        "would not see that.",
    )
