import numpy as np
import pytest
from scipy.sparse import csr_array

from claimbench import checks
from claimbench_studies.bovw import scoring
from claimbench_studies.bovw.tables import better, encoding, matching
from claimbench_studies.data.drawn_scenes import drawn_scenes


def test_only_the_leaky_codebook_sees_test_images():
    data = drawn_scenes(3).draw(0, 1, 1, origin=None)

    def training_features(change):
        return lambda data: csr_array(encoding.CHANGES[change](data, 0)[0]).toarray()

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
