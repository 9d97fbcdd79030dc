import dataclasses

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from claimbench import checks
from claimbench_studies.bovw.tables import scene_15, scene_15_method
from claimbench_studies.bovw.tables.scene_15_method import Validation, Vocabulary, choose_c, kernels


@pytest.fixture
def small_split(split, monkeypatch):
    monkeypatch.setattr(scene_15_method, "WORDS", 20)
    train, test = ([image[:64, :64] for image in part] for part in (split.x_train, split.x_test))
    return dataclasses.replace(split, x_train=train, x_test=test)


def test_the_words_owe_nothing_to_the_test_images(small_split):
    checks.check_no_leakage(lambda data: kernels(data, 0, Vocabulary())["pyramid"][0], small_split)


def test_each_change_of_vocabulary_gives_another_kernel(small_split):
    vocabularies = {vocabulary for vocabulary, _ in scene_15.METHODS.values()}
    training_images = small_split.x_train * 2  # more than the 50 that the words are learned from
    data = dataclasses.replace(small_split, x_train=training_images, y_train=None)
    found = {kernels(data, 0, vocabulary)["flat"][0].tobytes() for vocabulary in vocabularies}
    assert len(found) == len(vocabularies) == 9


def test_validation_chooses_the_smallest_c_that_fits_a_rare_class():
    labels = np.array(["common"] * 16 + ["rare"] * 4)
    kernel = rbf_kernel(np.c_[labels == "rare"], gamma=0.1)
    assert choose_c(kernel, labels, 0, Validation((0.01, 100, 1000), repeats=1)) == 100


@pytest.mark.parametrize(
    ("method", "validated_with"),
    [(scene_15.BLUR, scene_15.AUTHORS), (scene_15.TOGETHER, scene_15.TOGETHER)],
)
def test_c_is_chosen_anew_only_where_the_method_says_how(
    small_split, monkeypatch, method, validated_with
):
    seen = []
    monkeypatch.setattr(scene_15, "choose_c", lambda kernel, *_: seen.append(kernel) or 7)
    assert scene_15.classify(small_split, 0, method, "flat")["C used"] == "7"
    vocabulary, _ = scene_15.METHODS[validated_with]
    np.testing.assert_array_equal(seen, [kernels(small_split, 0, vocabulary)["flat"][0]])
