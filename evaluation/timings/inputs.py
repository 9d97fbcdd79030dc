"""Getting data ready for a model: formula patches, and augmented CIFAR-10 batches."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps
from torch.utils.data import DataLoader, Dataset

from claimbench_reference import dct
from claimbench_reference.nn.patches import patchify
from claimbench_reference.vit.augment import crop_and_flip
from claimbench_studies.data.cifar import SIDE, load_cifar
from recipes import patches_one_at_a_time
from timings.clock import Result, data_source, once, race

BATCH, SHIFT = 128, 4


def patches() -> Iterator[Result]:
    def ours(texts: list[str]) -> torch.Tensor:
        return patchify(torch.from_numpy(dct.spectra(dct.render(texts)))[:, None], 16)

    def article(texts: list[str]) -> Any:
        return np.array([patches_one_at_a_time(text) for text in texts], np.float32)

    for count in (20, 4500):
        texts = dct.generate(count, np.random.default_rng(count))[0]
        turns = race(partial(ours, texts), {"the article's recipe": partial(article, texts)})
        yield turns.against(f"Text to patches, {count:,} formulas", 3)
    gap = np.abs(ours(texts).numpy() - article(texts)).max()
    yield Result("Largest difference", f"{gap:.1e}", "under 1e-4", gap < 1e-4)


class PillowImages(Dataset[torch.Tensor]):
    """Decoded images in memory, each padded, cropped and mirrored by Pillow when asked for."""

    def __init__(self, images: NDArray[np.uint8]) -> None:
        self.images = np.ascontiguousarray(images.transpose(0, 2, 3, 1))

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> torch.Tensor:
        left, top, coin = torch.rand(3).tolist()
        left, top = (int(share * (2 * SHIFT + 1)) - SHIFT for share in (left, top))
        image = Image.fromarray(self.images[index]).crop((left, top, left + SIDE, top + SIDE))
        image = ImageOps.mirror(image) if coin < 0.5 else image
        return torch.from_numpy(np.array(image)).permute(2, 0, 1)


def cifar() -> Iterator[Result]:
    def ours(images: torch.Tensor) -> Iterator[torch.Tensor]:
        for rows in torch.randperm(len(images)).split(BATCH):
            yield crop_and_flip(images.index_select(0, rows), SHIFT)

    def drain(batches: Any) -> int:
        return sum(map(len, batches))

    seconds, data = once(lambda: load_cifar(0, "standard", data_source()))
    yield Result(f"First load of {data.origin and data.origin.name}", f"{seconds:.1f} s")
    for images in (data.x_train[::10], data.x_train):
        tensor = torch.tensor(images)
        loaders = {
            f"Pillow, {count} workers": DataLoader(
                PillowImages(images), BATCH, True, num_workers=count, persistent_workers=count > 0
            )
            for count in (0, torch.get_num_threads())
        }
        peers = {name: partial(drain, loader) for name, loader in loaders.items()}
        turns = race(partial(lambda images: drain(ours(images)), tensor), peers)
        yield turns.against(f"An augmented epoch of {len(images):,} images", 10)
    # Both draw at random, so compare the mean image, which shows the border that shifts leave.
    means = [
        sum(batch.sum(0) for batch in batches) / len(images)
        for batches in (ours(tensor), loaders["Pillow, 0 workers"])
    ]
    gap, noise = float(torch.as_tensor(means[0] - means[1]).abs().max()), 640 / len(images) ** 0.5
    yield Result(
        "Largest difference in mean pixel", f"{gap:.1f}", f"under {noise:.1f}", gap < noise
    )
