"""ResNet-18 without its classifier, as a source of pretrained features.

Layers carry the names that published checkpoints use, so that their weights load as they are.
"""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

SIDE = 224
BATCH = 8
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Block(nn.Module):
    """Two convolutions and a shortcut. A block that widens also halves the resolution."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        stride = width // inputs
        self.conv1 = nn.Conv2d(inputs, width, 3, stride, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.conv2 = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(width)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.append(nn.Conv2d(inputs, width, 1, stride, bias=False))
            self.downsample.append(nn.BatchNorm2d(width))

    def forward(self, x: Tensor) -> Tensor:
        residual: Tensor = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_()))
        return residual.add_(self.downsample(x)).relu_()


class ResNet18(nn.Module):
    """The convolutional layers of He and others (2016), ending in global average pooling."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, stride=2, padding=3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(Block(inputs, width), Block(width, width))
            for inputs, width in [(64, 64), (64, 128), (128, 256), (256, 512)]
        )

    def forward(self, x: Tensor) -> Tensor:  # [image, 3, y, x] -> [image, 512]
        x = nn.functional.max_pool2d(self.bn1(self.conv1(x)).relu_(), 3, stride=2, padding=1)
        maps: Tensor = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return maps.mean(dim=(2, 3))


def load_resnet18(weights: Path) -> ResNet18:
    """Read a safetensors checkpoint, leaving out its classifier."""
    model, tensors = ResNet18(), safetensors.torch.load(weights.read_bytes())
    model.load_state_dict(
        {name: tensor for name, tensor in tensors.items() if not name.startswith("fc.")}
    )
    return model.eval()


@torch.inference_mode()
def cnn_features(model: ResNet18, images: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
    """The pooled last layer for each grey image, which is first stretched to 224 x 224.

    Parameters
    ----------
    model : ResNet18
    images : sequence of uint8 arrays of shape (height, width)

    Returns
    -------
    float32 array of shape (images, 512)
    """
    mean, deviation = torch.tensor([IMAGENET_MEAN, IMAGENET_DEVIATION])
    features = []
    for start in range(0, len(images), BATCH):
        batch = images[start : start + BATCH]
        grey = np.stack(
            [cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for image in batch]
        )
        colour = (torch.from_numpy(grey)[..., None] / 255 - mean) / deviation
        features.append(model(colour.permute(0, 3, 1, 2)))  # channels stay last in memory: faster
    return torch.cat(features).numpy()
