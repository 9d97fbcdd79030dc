from functools import partial

import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F

from claimbench import checks
from claimbench_reference.nn.patches import patchify, unpatchify
from claimbench_reference.vit import ViT, ViTConfig

small = st.integers(1, 4)


@given(small, small, small, small)
def test_patching_inverts(patch, rows, columns, channels):
    images = torch.randn(2, channels, patch * rows, patch * columns)
    inverse = partial(unpatchify, patch=patch, height=patch * rows, width=patch * columns)
    checks.check_inverts(partial(patchify, patch=patch), inverse, images)


def test_the_patch_embedding_equals_a_strided_convolution():
    model, images = ViT(ViTConfig(8)), 255 * torch.rand(2, 3, 32, 32)
    kernel, bias = model.embedding.weight.view(192, 3, 8, 8), model.embedding.bias
    expected = F.conv2d((images - 127.5) / 64, kernel, bias, stride=8).flatten(2).mT
    checks.check_close(model.embed(images), expected, atol=1e-4)
