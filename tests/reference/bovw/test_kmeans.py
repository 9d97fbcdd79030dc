import numpy as np
import pytest

from claimbench_reference.bovw.kmeans import minibatch_kmeans
from claimbench_reference.bovw.quantised import Quantised


@pytest.mark.parametrize(("steps", "batches"), [(None, 2), (9, 9)])
def test_settled_centres_end_the_search_unless_steps_are_given(steps, batches):
    points, draws = Quantised.exact(np.uint8([[0, 0], [0, 8], [200, 200], [200, 208]])), []

    def draw(count):
        draws.append(count)
        return points

    centres = minibatch_kmeans(draw, 2, np.random.default_rng(0), steps=steps)
    assert sorted(centres.tolist()) == [[0, 4], [200, 204]]
    assert len(draws) == 1 + batches  # the first is for seeding


def test_fewer_distinct_points_than_centres_still_give_finite_centres():
    points = Quantised.unit(np.zeros((10, 4), np.uint8))
    assert not minibatch_kmeans(lambda count: points, 3, np.random.default_rng(0)).any()
