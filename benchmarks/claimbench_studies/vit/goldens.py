"""Each stage of the model, and one step of training, from fixed weights."""

import torch
from torch import Tensor

from claimbench import Suite
from claimbench_reference.nn.encoder import EncoderConfig
from claimbench_reference.nn.patches import patchify
from claimbench_reference.nn.training import Recipe, Trainer, rate_factor
from claimbench_reference.vit import ViT, ViTConfig
from claimbench_studies.pinning import noise, pin_weights


def _model_and_images() -> tuple[ViT, Tensor]:
    model = ViT(ViTConfig(16, EncoderConfig(width=8, depth=2, heads=2, hidden=16), classes=4))
    pin_weights(model)
    return model, (127 * noise(3, 3, 32, 32) + 127).byte()


def patches() -> object:
    """The order of the pixels in patches."""
    return patchify(torch.arange(48).reshape(1, 2, 4, 6), 2)


def forward() -> object:
    """The output of each stage of the model."""
    model, images = _model_and_images()
    embedded = model.embed(images)
    tokens = model.positions(embedded)
    return {
        "embedded": embedded,
        "tokens": tokens,
        "encoded": model.encoder(tokens),
        "logits": model(images),
    }


def schedule() -> object:
    """The rate through warm-up and decay."""
    return [rate_factor(step / 20, warmup=0.2) for step in range(21)]


def training_step() -> object:
    """One update, with clipping and weight decay."""
    model, images = _model_and_images()
    trainer = Trainer(model, Recipe(epochs=1, learning_rate=0.01, weight_decay=0.5, clip=0.1))
    loss = trainer.step([images], torch.tensor([0, 1, 3]), factor=0.5)
    return {"loss": loss, "clipped gradient": model.head.weight.grad, "weights": model.head.weight}


def add_to(suite: Suite) -> None:
    """Declare the goldens."""
    suite.golden()(patches)
    suite.golden(atol=1e-4)(forward)
    suite.golden()(schedule)
    suite.golden(atol=1e-4)(training_step)
