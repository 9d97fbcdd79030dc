"""The pretrained model that one row of the study needs."""

import hashlib
from importlib.util import find_spec
from pathlib import Path

from claimbench import Download, Unavailable, cache_folder

RESNET18 = Download(
    "resnet18.a1_in1k.safetensors",
    "https://huggingface.co/timm/resnet18.a1_in1k/resolve/"
    "491b427b45c94c7fb0e78b5474cc919aff584bbf/model.safetensors",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
    lambda path: hashlib.sha256(path.read_bytes()).hexdigest(),
)


def resnet18_weights() -> Path:
    """The downloaded checkpoint. Its checksum is tested, so results depend on no other file."""
    path = cache_folder() / RESNET18.filename
    if not path.exists() or RESNET18.compute_checksum(path) != RESNET18.checksum:
        raise Unavailable("Run: claimbench data fetch resnet18")
    if find_spec("torch") is None:
        raise Unavailable("ResNet-18 needs torch. Install claimbench[studies].")
    return path
