import numpy as np
import pytest

from claimbench_reference.bovw import DenseSift, Located
from claimbench_studies.data.drawn_scenes import drawn_scenes


@pytest.fixture(scope="session")
def scenes():
    return drawn_scenes(12).draw(0, 8, 4, origin=None)


@pytest.fixture(scope="session")
def drawings():
    return drawn_scenes(1).images[:3]


@pytest.fixture(scope="session")
def described(drawings):
    return DenseSift(step=10, window=16).transform(drawings)


@pytest.fixture
def no_descriptors():
    return Located(np.empty((0, 128), np.uint8), np.empty((0, 2), np.float32))
