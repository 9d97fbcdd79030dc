"""What the tables on regression (§5.2) share: a small network that reads a text's characters.

Its input is the text, not the image, so it does not hold the spectrum that is to be predicted.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimbench import Split, stage
from claimbench_reference.dct import render
from claimbench_reference.dct.spectra import corner
from claimbench_reference.nn.kernels import Linear
from claimbench_studies.dct.inputs import Texts, spelling

HIDDEN = 256


@dataclass(frozen=True)
class Examples:
    """Texts as one-hot characters, [N, features], and the kept coefficients of their images."""

    characters: Tensor
    spectra: Tensor


@stage(on_disk=False)
def examples(data: Split) -> tuple[Examples, Examples]:
    """The training and the test examples of ``data``."""
    spell, _, alphabet = spelling(data.x_train)

    def of(texts: Texts) -> Examples:
        characters = F.one_hot(spell(texts), alphabet).flatten(1).float()
        return Examples(characters, torch.tensor(corner(render(texts))))

    return of(data.x_train), of(data.x_test)


def network(training: Examples, outputs: torch.Size, seed: int) -> nn.Module:
    """Two layers from the characters of ``training`` to an array of the shape ``outputs``."""
    torch.manual_seed(seed)
    return nn.Sequential(
        Linear(training.characters.shape[1], HIDDEN),
        nn.GELU(),
        Linear(HIDDEN, outputs.numel()),
        nn.Unflatten(1, outputs),
    )
