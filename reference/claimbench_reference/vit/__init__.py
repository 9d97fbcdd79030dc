"""ViT, Swin, ConvNeXt and a CNN for small images, with their augmentation, in plain torch."""

from claimbench_reference.nn.encoder import EncoderConfig
from claimbench_reference.vit.augment import colour_jitter, crop_and_flip, cutout, turn_and_zoom
from claimbench_reference.vit.classifier import ViTClassifier, read_images
from claimbench_reference.vit.cnn import CNN, CNNConfig
from claimbench_reference.vit.convnext import ConvNeXt, ConvNeXtConfig
from claimbench_reference.vit.mixing import MixingTrainer
from claimbench_reference.vit.model import TINY, ViT, ViTConfig
from claimbench_reference.vit.swin import Swin, SwinConfig

__all__ = [
    "CNN",
    "TINY",
    "CNNConfig",
    "ConvNeXt",
    "ConvNeXtConfig",
    "EncoderConfig",
    "MixingTrainer",
    "Swin",
    "SwinConfig",
    "ViT",
    "ViTClassifier",
    "ViTConfig",
    "colour_jitter",
    "crop_and_flip",
    "cutout",
    "read_images",
    "turn_and_zoom",
]
