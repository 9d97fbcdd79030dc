"""The published models whose names the table of architectures uses: their sizes and layers."""

import torch
from torch import nn

from claimbench import Exact, Suite, above, reported
from claimbench_reference.nn.encoder import Block
from claimbench_reference.vit import ConvNeXtConfig, SwinConfig, ViTConfig
from claimbench_studies.vit.costs import million_parameters
from claimbench_studies.vit.scales import Config, build
from claimbench_studies.vit.tables import architectures

ARTICLE = {model: figures["M parameters"] for model, figures in architectures.ARTICLE.items()}
"""It also calls ConvNeXt a hybrid of a CNN and a ViT."""

HEADS = (1000, 10)


def standard_models(model: str, classes: int) -> dict[str, object]:
    """ViT-Tiny/16, Swin-T and ConvNeXt-T as published, for images of 224 pixels, with ImageNet's
    head and with CIFAR-10's. Patch embedding and merging do not count as convolutions."""
    configs: dict[str, Config] = {
        "ViT": ViTConfig(16, classes=classes, side=224),
        "Swin": SwinConfig(classes=classes),
        "ConvNeXt": ConvNeXtConfig(classes=classes),
    }
    with torch.device("meta"):  # shapes without storage
        network = build(configs[model])
    layers = list(network.modules())
    return {
        "M parameters": million_parameters(network),
        "attention layers": Exact(sum(isinstance(layer, Block) for layer in layers)),
        "convolutions": Exact(sum(isinstance(layer, nn.Conv2d) for layer in layers)),
    }


def add_to(suite: Suite) -> None:
    """Declare the table and its claims."""
    table = suite.experiment(
        grid={"model": ARTICLE, "classes": HEADS},
        seeds=1,
        id="standard-models",
        title="The published models of the same names",
    )(standard_models)
    table.plot()
    for model, millions in ARTICLE.items():
        name = architectures.FULL_NAMES[model]
        rows = [table.at(model=model, classes=classes) for classes in HEADS]
        for row in rows:
            row.cite(**{"M parameters": millions})
        suite.claim(
            f"{architectures.CLAIM_PREFIXES[model]}-params",
            f"{name} has {millions} M parameters.",
            [row["M parameters"] for row in rows],
            reported(millions, last_digit=0.1),
            anywhere=True,
            refuted_by=f"a count that does not round to {millions} M with either head",
            if_refuted=f"{name} is the name of a published configuration, whose count is far from "
            "this with either head. The figure may be that of a cut-down model, which the article "
            "does not describe; the table of architectures uses one of that size.",
        )
    vit, swin, convnext = (table.at(model=model, classes=1000) for model in ARTICLE)
    suite.claim(
        "vit.convnext-hybrid",
        "ConvNeXt mixes CNN and ViT layers.",
        [convnext["convolutions"], convnext["attention layers"]],
        above(0),
        refuted_by="a ConvNeXt with no attention layer, or with no convolution",
        if_refuted="ConvNeXt borrows design choices from Transformers (a patch stem, LayerNorm, "
        "GELU, a wide feed-forward layer), but it has no attention. It is a pure convolutional "
        "network.",
    )
    suite.finding(
        "Swin-T has {swin} M parameters and ConvNeXt-T {convnext} M, not the article's 7.1 and 8.1 "
        "M. Its ViT-Tiny figure is the published model's, {vit} M.",
        when={
            "vit.tiny-params": "supported",
            "vit.swin-params": "refuted",
            "vit.convnext-params": "refuted",
        },
        vit=vit["M parameters"],
        swin=swin["M parameters"],
        convnext=convnext["M parameters"],
    )
    suite.finding(
        "ConvNeXt is no hybrid: it has {convolutions} depthwise convolutions and no attention.",
        when={"vit.convnext-hybrid": "refuted"},
        convolutions=convnext["convolutions"],
    )
