import dataclasses

import numpy as np
import pytest
import torch

from claimbench_reference.vit import ViT
from claimbench_studies.vit.tables.attention import measure_heads, nearest_class


def test_heads_that_attend_evenly_have_no_pull_to_edges(toy):
    model = ViT(dataclasses.replace(toy.vit, patch=16))
    for block in model.encoder.blocks:
        torch.nn.init.zeros_(block.qkv.weight)
    images = np.zeros((2, 3, 32, 32), np.uint8)
    images[0, :, 4:8, 4:8] = 255
    heads = measure_heads(model, images)
    assert heads.edge_pull == pytest.approx(1)
    assert heads.distance == pytest.approx(16 * (2 + 2**0.5) / 4)


def test_maps_that_differ_by_class_give_the_class_away():
    labels = np.array(list("abcabc"))
    maps = np.eye(3, dtype=np.float32)[[0, 1, 2, 0, 1, 2], None]
    assert nearest_class(maps, labels, 0.8 * maps[::-1]).tolist() == list("cbacba")
