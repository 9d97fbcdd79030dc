import numpy as np
import pytest
from sklearn.cluster import KMeans

from claimbench_reference.bovw.kmeans import lloyd_kmeans, minibatch_kmeans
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


@pytest.mark.parametrize("steps", [1, 100])
def test_lloyd_takes_the_steps_that_scikit_learn_takes(steps):
    # On a line, the search's rounding of each centre to its own scale loses nothing.
    points = Quantised.exact(np.random.default_rng(0).integers(256, size=(101, 1), dtype=np.uint8))
    start, found = (lloyd_kmeans(points, 3, np.random.default_rng(1), n) for n in (0, steps))
    expected = KMeans(3, init=start, max_iter=steps, tol=0).fit(points.floats()).cluster_centers_
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_centre_that_wins_no_point_stays_where_it_is():
    points = Quantised.exact(np.full((10, 4), 7, np.uint8))
    assert (lloyd_kmeans(points, 3, np.random.default_rng(0)) == 7).all()


def test_more_centres_than_points_are_refused():
    with pytest.raises(ValueError, match="at least 3 points"):
        lloyd_kmeans(Quantised.exact(np.zeros((2, 4), np.uint8)), 3, np.random.default_rng(0))
