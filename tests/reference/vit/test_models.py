import dataclasses
import itertools

import pytest
import torch
from torch import nn
from torch.nn import functional as F

from claimbench import checks
from claimbench_reference.nn.costs import count_flops, count_parameters
from claimbench_reference.nn.encoder import EncoderConfig
from claimbench_reference.nn.positions import RelativeBias
from claimbench_reference.nn.stock import StockEncoder
from claimbench_reference.nn.training import Recipe, Trainer
from claimbench_reference.vit import (
    CNN,
    CNNConfig,
    ConvNeXt,
    ConvNeXtConfig,
    Swin,
    SwinConfig,
    ViT,
    ViTConfig,
)
from claimbench_reference.vit.grids import Tiles
from claimbench_reference.vit.probes import (
    attention_distance,
    between_patches,
    edge_strength,
    receptive_field,
)
from claimbench_reference.vit.swin import WindowBlock

SMALL = EncoderConfig(width=8, depth=2, heads=2, hidden=16)
RELATIVE = ViTConfig(4, SMALL, classes=2, side=8, positions="relative")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


# Swin-T's and ConvNeXt-T's figures are torchvision's `num_params` and `_ops`.
@pytest.mark.parametrize(
    ("kind", "config", "parameters", "giga_multiply_adds"),
    [(Swin, SwinConfig(), 28_288_354, 4.491), (ConvNeXt, ConvNeXtConfig(), 28_589_128, 4.456)],
)
def test_standard_models_have_their_published_costs(kind, config, parameters, giga_multiply_adds):
    with torch.device("meta"):
        model, image = kind(config), torch.zeros(1, 3, 224, 224)
    assert count_parameters(model) == parameters
    assert round(count_flops(model, image) / 2e9, 3) == giga_multiply_adds


def test_vit_tiny_lacks_only_the_class_tokens_position_vector():
    with torch.device("meta"):
        assert count_parameters(ViT(ViTConfig(16, classes=1000, side=224))) == 5_717_416 - 192


@pytest.mark.parametrize("shift", [0, 2])
def test_windows_equal_full_attention_under_a_mask(shift):
    side, window = 8, 4
    ours, x = WindowBlock(SMALL, side, window, shift), torch.randn(2, side, side, SMALL.width)
    scores = nn.init.normal_(ours.relative.scores).detach().view(SMALL.heads, 7, 7)
    bias = torch.full((1, SMALL.heads, side * side, side * side), -torch.inf)
    for (i, a), (j, b) in itertools.product(
        enumerate(itertools.product(range(side), repeat=2)), repeat=2
    ):
        if all((p - shift) // window == (q - shift) // window for p, q in zip(a, b, strict=True)):
            bias[0, :, i, j] = scores[:, a[0] - b[0] + 3, a[1] - b[1] + 3]
    checks.check_close(ours(x).flatten(1, 2), ours.block(x.flatten(1, 2), bias), atol=1e-5)


def test_only_moved_windows_let_swin_see_across_a_border():
    def sees_across(depth):
        model = Swin(SwinConfig(1, 6, (depth,), window=4, side=8))
        image = (255 * torch.rand(1, 3, 8, 8)).requires_grad_()
        model.features(image)[0, 3, 3, 0].backward()
        return bool(image.grad[..., 4:, 4:].any())

    assert (sees_across(1), sees_across(2)) == (False, True)


def test_windows_that_do_not_tile_the_grid_are_refused():
    with pytest.raises(ValueError, match="Windows of 7 do not tile a grid of 8 x 8"):
        Swin(SwinConfig(side=32))


def test_tiles_and_a_linear_layer_equal_a_strided_convolution():
    convolution, x = nn.Conv2d(3, 5, 2, stride=2), torch.randn(2, 3, 4, 6)
    ours = F.linear(
        Tiles(2)(x.permute(0, 2, 3, 1)), convolution.weight.flatten(1), convolution.bias
    )
    checks.check_close(ours.permute(0, 3, 1, 2), convolution(x), atol=1e-5)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize(
    ("kind", "config"),
    [
        (ViT, RELATIVE),
        (CNN, CNNConfig((8, 8), classes=2)),
        (Swin, SwinConfig(2, 8, (2, 1), heads=2, window=2, classes=2, side=8)),
        (ConvNeXt, ConvNeXtConfig(2, 8, (1, 1), classes=2)),
    ],
)
def test_each_architecture_learns(kind, config, precision):
    targets = torch.arange(32) % 2
    images = (torch.randint(100, (32, 3, 8, 8)) + 150 * targets.view(-1, 1, 1, 1)).byte()
    trainer = Trainer(kind(config), Recipe(6, 16, 0.01, precision=precision))
    trainer.fit([images], targets)
    assert torch.equal(trainer.predict(images).argmax(dim=1), targets)


def test_relative_bias_depends_on_the_offset_alone():
    bias = RelativeBias(side=3, heads=1)().view(3, 3, 3, 3)
    assert torch.equal(bias[1:, :, 1:], bias[:-1, :, :-1])
    assert torch.equal(bias[:, 1:, :, 1:], bias[:, :-1, :, :-1])
    assert len(bias.unique()) == 5 * 5


@pytest.mark.parametrize("positions", ["none", "2d", "learned", "relative"])
def test_only_a_vit_without_positions_ignores_the_order_of_patches(positions):
    model = ViT(ViTConfig(4, SMALL, side=12, positions=positions))
    for parameter in model.parameters():
        nn.init.normal_(parameter, std=0.5)
    images = 255 * torch.rand(4, 3, 12, 12)
    is_same = torch.allclose(model(images), model(images.roll(4, dims=3)), atol=1e-5)
    assert is_same == (positions == "none")


def test_skipping_unread_work_changes_nothing_with_relative_positions():
    model, images = ViT(RELATIVE), 255 * torch.rand(2, 3, 8, 8)
    nn.init.normal_(model.relative.scores)
    whole = ViT(dataclasses.replace(RELATIVE, skip_unread=False))
    whole.load_state_dict(model.state_dict())
    checks.check_close(model(images), whole(images), atol=1e-5)


def test_attention_maps_match_stock():
    model, biases = ViT(RELATIVE), torch.randn(SMALL.depth, 1, SMALL.heads, 5, 5)
    x = torch.randn(1, 5, SMALL.width)
    maps = model.encoder.attention(x, biases)
    for depth, layer in enumerate(StockEncoder(model.encoder).layers):
        normed, mask = layer.norm1(x), biases[depth, 0]
        _, weights = layer.self_attn(*[normed] * 3, attn_mask=mask, average_attn_weights=False)
        checks.check_close(maps[:, depth], weights, atol=1e-5)
        x = layer(x, mask)


def test_attention_distance_is_in_pixels_and_ignores_the_class_token():
    to_the_side = torch.eye(4)[[1, 0, 3, 2]]
    weights = between_patches(F.pad(0.1 * to_the_side, (1, 0, 1, 0), value=0.9))
    assert attention_distance(torch.stack([weights, torch.eye(4)]), patch=8).tolist() == [8, 0]


def test_edge_strength_is_the_slope_in_each_patch():
    images = torch.zeros(1, 3, 8, 8)
    assert edge_strength(images + 3 * torch.arange(8), 4).tolist() == [[3] * 4]
    images[..., 1, 6] = 255
    assert edge_strength(images, 4).gt(0).tolist() == [[False, True, False, False]]


@pytest.mark.parametrize("strides", [(1,), (1, 1, 1), (2, 1, 2, 1)])
def test_the_measured_receptive_field_matches_the_closed_form(strides):
    network = nn.Sequential(*(nn.Conv2d(2, 2, 3, stride, padding=1) for stride in strides))
    jumps = itertools.accumulate(strides[:-1], lambda jump, stride: jump * stride, initial=1)
    assert receptive_field(network, channels=2, side=64) == 1 + 2 * sum(jumps)


def test_a_field_cut_off_by_the_edge_is_refused():
    with pytest.raises(ValueError, match="reaches the edge of 4 pixels"):
        receptive_field(nn.Conv2d(1, 1, 7, padding=3), channels=1, side=4)
