import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from claimbench_reference.bovw import (
    Codebook,
    DenseSift,
    Histograms,
    Located,
    search,
    unit_rows,
    vnni,
)
from claimbench_reference.bovw.quantised import Quantised


def test_rounding_rarely_changes_a_word_and_no_processor_does(scenes, monkeypatch):
    described = DenseSift().transform(scenes.x_train[::4])
    codebook = Codebook(50).fit(described)
    points = unit_rows(np.concatenate([image.values for image in described]))
    words = np.concatenate([image.values for image in codebook.transform(described)])
    assert np.mean(words == cdist(points, codebook.centres_).argmin(axis=1)) > 0.98
    monkeypatch.setattr(vnni, "is_available", lambda: False)
    monkeypatch.setattr(search, "PRODUCTS_AT_ONCE", 1000)
    in_floats = Codebook(50).fit(described).transform(described)
    assert np.array_equal(np.concatenate([image.values for image in in_floats]), words)


def test_the_codebook_is_as_tight_as_scikit_learns_on_any_number_of_threads(scenes):
    described = DenseSift().transform(scenes.x_train)
    points = unit_rows(np.concatenate([image.values for image in described]))
    ours = Codebook(50).fit(described).centres_
    theirs = MiniBatchKMeans(50, batch_size=10_000, random_state=0).fit(points)
    assert cdist(points, ours, "sqeuclidean").min(axis=1).sum() < 1.01 * theirs.inertia_
    with threadpool_limits(1):
        assert np.array_equal(Codebook(50).fit(described).centres_, ours)


def test_root_descriptors_are_roots_of_l1_shares(described):
    values = described[0].values
    rooted, raw = (Codebook(4, norm=norm).fit(described).embed(values) for norm in ("root", "none"))
    np.testing.assert_allclose(rooted, np.sqrt(normalize(values.astype(float), "l1")), atol=1e-6)
    np.testing.assert_array_equal(raw, values)


def test_soft_assignment_shares_each_vote_by_inverse_distance(described, no_descriptors):
    codebook = Codebook(12).fit(described)
    points = codebook.embed(described[0].values)
    distances = cdist(points, Quantised.rounded(codebook.centres_).floats())
    votes = np.where(distances <= np.sort(distances)[:, [2]], 1 / distances, 0)
    soft, empty = codebook.soft_histograms([described[0], no_descriptors], neighbours=3)
    np.testing.assert_allclose(soft, normalize(votes, "l1").mean(axis=0), atol=1e-5)
    assert not empty.any()
    hard = Histograms(12).transform(codebook.transform(described))
    np.testing.assert_allclose(codebook.soft_histograms(described, 1), hard, atol=1e-6)


def test_bad_settings_name_their_cause(described):
    with pytest.raises(ValueError, match="not 'l1'"):
        Codebook(4, norm="l1").fit(described)
    with pytest.raises(ValueError, match="k=4"):
        Codebook(4).fit(described).soft_histograms(described, 5)
    with pytest.raises(ValueError, match="at least 1, not 0"):
        Codebook(0).fit(described)


@pytest.mark.parametrize("offset", [0, -1000])
def test_float_descriptors_get_their_nearest_words_wherever_they_lie(offset):
    values = np.random.default_rng(0).random((2000, 10), np.float32) + offset
    images = [Located(values, np.zeros((2000, 2), np.float32))]
    codebook = Codebook(8, norm="none").fit(images)
    words = codebook.transform(images)[0].values
    assert len(set(words)) == 8
    assert np.mean(words == cdist(values, codebook.centres_).argmin(axis=1)) > 0.98
