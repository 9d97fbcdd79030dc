"""Train ViT-Tiny by the `full` recipe on nine tenths of the training images, and score the rest.

This is how to try a change to the recipe, on a CPU or a GPU, as it never scores a test image.
Set CLAIMBENCH_DATA to the real data.
"""

import argparse
import dataclasses

import numpy as np
import torch

from claimbench_reference.nn.training import History
from claimbench_studies.vit.data import cifar10
from claimbench_studies.vit.pipeline import Job
from claimbench_studies.vit.scales import ARTICLE_SCALE
from timings.clock import data_source

SEED = 0


def validate(epochs: int, patch: int, rate: float) -> History:
    """Print the validation accuracy after each epoch, at that ``patch`` and peak ``rate``."""
    data = cifar10(SEED, "full", data_source())
    classes, numbers = np.unique(data.y_train, return_inverse=True)
    images, targets = torch.tensor(data.x_train), torch.tensor(numbers)
    is_held_out = torch.arange(len(targets)) % 10 == 0
    count = int((~is_held_out).sum())
    scale = dataclasses.replace(ARTICLE_SCALE, images_seen=epochs * count, learning_rate=rate)
    job = Job(dataclasses.replace(scale.vit, patch=patch), scale, SEED)
    trainer = job.trainer(len(classes), count)
    print(data.origin.about if data.origin else "", f"{count:,} to train on.", trainer.recipe)

    def score() -> float:
        predicted = trainer.predict(images[is_held_out]).argmax(dim=1)
        accuracy = (predicted == targets[is_held_out]).float().mean().item()
        print(f"validation accuracy {accuracy:.2%}", flush=True)
        return accuracy

    return trainer.fit([images[~is_held_out]], targets[~is_held_out], SEED, job.augment, score)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=100)
    parser.add_argument("--patch", type=int, default=8)
    parser.add_argument("--rate", type=float, default=ARTICLE_SCALE.learning_rate)
    validate(**vars(parser.parse_args()))
