import numpy as np
import pytest
from scipy.sparse import csr_array

from claimbench import checks
from claimbench_studies.bovw import pipeline, scoring
from claimbench_studies.bovw.tables import (
    better,
    c_grid,
    encoding,
    matching,
    sizes,
    sparse_time,
    spm,
)
from claimbench_studies.data.drawn_scenes import drawn_scenes


def test_only_the_leaky_codebook_sees_test_images():
    data = drawn_scenes(3).draw(0, 1, 1, origin=None)

    def training_features(change):
        return lambda data: csr_array(encoding.CHANGES[change](data, 0)[0][0]).toarray()

    for change in ("whitened PCA to 64", "soft assignment"):
        checks.check_no_leakage(training_features(change), data)
    with pytest.raises(AssertionError):
        checks.check_no_leakage(training_features("test images in the codebook"), data)


def test_the_chosen_method_is_the_best_on_validation_not_on_test(split, monkeypatch):
    def tune_method(data, seed, method):
        favoured = method == "root histograms"
        return scoring.Tuned(1, np.full(32, favoured), np.full(16, not favoured))

    monkeypatch.setattr(better, "tune_method", tune_method)
    assert better.better(split, 0, better.CHOSEN)["chosen"] == "root histograms"


def test_a_quarter_turn_keeps_detected_matches_and_loses_dense_ones(monkeypatch):
    monkeypatch.setitem(matching.CHANGES, "quarter turn", (90, 1, 1))
    image = drawn_scenes(1).images[0]
    assert matching.matches(image, "detected", "quarter turn").mean() > 0.9
    assert matching.matches(image, "dense", "quarter turn").mean() < 0.1


def test_validation_picks_one_c_and_the_smaller_of_a_tie(split, monkeypatch):
    best = {C: np.full(32, C >= 10) for C in c_grid.C_VALUES}
    monkeypatch.setattr(c_grid, "validations", lambda data, seed: best)
    features = np.eye(48, 400)
    monkeypatch.setattr(c_grid, "words", lambda *_: None)
    monkeypatch.setattr(c_grid, "histograms", lambda _: np.split(features, [32]))
    assert [C for C in c_grid.C_VALUES if c_grid.c_grid(split, 0, C)["picked"]] == [10]


def test_batches_of_test_images_give_the_counts_of_one_batch(monkeypatch):
    data = drawn_scenes(3).draw(0, 1, 1, origin=None)
    monkeypatch.setattr(pipeline, "STARTS", 1)
    monkeypatch.setattr(sizes, "MIXED_SHAPES", [(70, 70), (60, 110)])
    ((_, whole),) = sizes.word_counts(data, 0, "none")[True]
    monkeypatch.setattr(sizes, "TEST_BATCH", 3)
    ((_, batched),) = sizes.word_counts(data, 0, "none")[True]
    assert len(whole) == 8
    np.testing.assert_array_equal(batched, whole)


def test_storing_zeros_changes_no_value():
    dense = np.arange(6.0).reshape(2, 3) % 2
    np.testing.assert_array_equal(sparse_time.storing_zeros(dense).toarray(), dense)


def test_rows_in_the_span_keep_their_products_with_training_rows():
    rows = np.random.default_rng(0).random((9, 30))
    rows[1] = rows[0]
    train, test = spm.in_span([csr_array(part) for part in np.split(rows, [5])])
    assert train.shape == (5, 5)
    np.testing.assert_allclose(np.vstack([train, test]) @ train.T, rows @ rows[:5].T)
