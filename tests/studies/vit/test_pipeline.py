import dataclasses

import numpy as np
import torch

from claimbench import Split
from claimbench_studies.vit.pipeline import Job, sample, trained
from claimbench_studies.vit.scales import ARTICLE_SCALE


def test_a_subsample_of_sorted_classes_stays_balanced():
    labels = np.repeat(np.arange(10), 5000)
    assert np.bincount(sample(labels, labels, 2000)[1]).tolist() == [200] * 10


def test_training_ignores_the_test_images(toy):
    images = np.random.default_rng(0).integers(0, 256, (12, 3, 32, 32), np.uint8)
    job = Job(toy.vit, dataclasses.replace(toy, long_recipe=True), seed=0)
    weights = [
        trained(Split(images[:8], test, np.arange(8) % 2, np.arange(2)), job).model.state_dict()
        for test in (images[8:10], images[10:])
    ]
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_the_full_recipe_is_the_one_that_the_report_states():
    recipe = Job(ARTICLE_SCALE.vit, ARTICLE_SCALE, seed=0).trainer(10, 50_000).recipe
    assert (recipe.epochs, recipe.batch_size, recipe.precision) == (100, 512, "bf16")
    assert recipe.capture
    assert recipe.rate_per_epoch
