from pathlib import Path

import pytest
from PIL import Image

from claimbench_reference.bovw import codebook, kmeans
from claimbench_studies.data.drawn_scenes import drawn_scenes


@pytest.fixture(autouse=True)
def short_kmeans(monkeypatch):
    def two_steps(draw, k, rng, *_):
        return kmeans.minibatch_kmeans(draw, k, rng, batch_size=500, steps=2)

    monkeypatch.setattr(codebook, "minibatch_kmeans", two_steps)


@pytest.fixture
def split():
    return drawn_scenes(6).draw(0, 4, 2, origin=None)


@pytest.fixture
def save():
    """Saves square drawings in a folder of class folders."""

    def save(folder, classes, per_class, side):
        images = iter(drawn_scenes(9).images)
        for label in classes:
            Path(folder, label).mkdir(parents=True)
            for number in range(per_class):
                Image.fromarray(next(images)[:side, :side]).save(f"{folder}/{label}/{number}.png")

    return save
