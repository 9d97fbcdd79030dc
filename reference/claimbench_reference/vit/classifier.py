"""A trained ViT with the names of its classes, to save, load and use on new images."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from claimbench_reference.images import ImageSource, as_seen
from claimbench_reference.nn.saving import load_model, save_model
from claimbench_reference.vit.model import ViT, ViTConfig

BATCH = 128
MODES = {1: "L", 3: "RGB"}


@dataclass(frozen=True)
class ViTDescription:
    """What a saved file holds beside the weights."""

    config: ViTConfig
    classes: list[str | int]


class ViTClassifier:
    """Names the class of an image.

    Parameters
    ----------
    model : ViT
    classes : iterable of str or of int
        The name of each of the model's outputs, in order.

    Examples
    --------
    >>> classifier = ViTClassifier(ViT(ViTConfig(classes=1)), ["sky"])
    >>> classifier.classify([Image.new("RGB", (60, 40), "blue")])
    ['sky']
    """

    def __init__(self, model: ViT, classes: Iterable[str | int]) -> None:
        self.model, self.classes = model, np.array(list(classes)).tolist()
        if len(self.classes) != model.config.classes:
            raise ValueError(
                f"The model has {model.config.classes} outputs, but {len(self.classes)} classes "
                f"are named. Build it with ViTConfig(classes={len(self.classes)})."
            )

    @torch.no_grad()
    def classify(self, images: Iterable[ImageSource] | Tensor) -> list[str | int]:
        """The likeliest class of each image.

        Parameters
        ----------
        images : iterable of paths, Pillow images or arrays, or Tensor
            Read by `read_images`. A tensor is [B, C, H, W] at the model's size, from 0 to 255.
        """
        config, device = self.model.config, self.model.head.weight.device
        if not isinstance(images, Tensor):
            images = read_images(images, config.side, config.channels)
        if not len(images):
            return []
        self.model.eval()
        logits = torch.cat([self.model(batch.to(device)) for batch in images.split(BATCH)])
        return [self.classes[index] for index in logits.argmax(dim=1).tolist()]

    def save(self, path: str | Path) -> None:
        """Write the weights, the configuration and the classes to a safetensors file."""
        save_model(path, self.model, ViTDescription(self.model.config, self.classes))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a file that `save` wrote. The model is put on the CPU."""
        model, description = load_model(path, ViTDescription, lambda saved: ViT(saved.config))
        return cls(model, description.classes)


def read_images(images: Iterable[ImageSource], side: int = 32, channels: int = 3) -> Tensor:
    """Images as a model takes them: [B, channels, side, side], in bytes.

    Each is turned upright, put on white if it is transparent, cropped to a square about its centre
    and resized.

    Parameters
    ----------
    images : iterable of paths, Pillow images or arrays
        An array is [H, W] or [H, W, C], as Pillow's are.
    side : int, default 32
    channels : {3, 1}, default 3
        Colour or grey.
    """
    if isinstance(images, str | Path | Image.Image):
        raise TypeError("Give a list of images, even for one: [image].")
    fitted = (ImageOps.fit(as_seen(image), (side, side)) for image in images)
    squares = [np.asarray(square.convert(MODES[channels])) for square in fitted]
    pixels = np.array(squares, np.uint8).reshape(len(squares), side, side, channels)
    return torch.from_numpy(pixels).permute(0, 3, 1, 2).contiguous()
