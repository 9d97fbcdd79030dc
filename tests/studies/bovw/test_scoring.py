import dataclasses

import numpy as np
import pytest

from claimbench_reference.bovw import kernel_svm, linear_svm
from claimbench_studies.bovw import scoring


def test_tuned_accuracy_does_not_depend_on_the_scale_of_the_features(split):
    rng = np.random.default_rng(0)
    features = [
        (labels[:, None] == np.unique(labels)) + rng.random((len(labels), 8))
        for labels in (split.y_train, split.y_test)
    ]
    plain, tiny = (scoring.score([x * scale for x in features], split) for scale in (1, 2**-12))
    np.testing.assert_array_equal(plain[scoring.TUNED], tiny[scoring.TUNED])
    assert plain["C used"] == tiny["C used"]
    assert plain[scoring.TUNED].mean() > 0.8


@pytest.mark.parametrize("model", [linear_svm, kernel_svm])
def test_tuning_ignores_test_labels(split, model):
    x = np.random.default_rng(0).random((48, 6))
    features = np.split(x @ x[:32].T, [32])
    shuffled = dataclasses.replace(split, y_test=split.y_test[::-1])
    first, second = (scoring.tune(features, data, model) for data in (split, shuffled))
    assert first.C == second.C
    np.testing.assert_array_equal(first.validation, second.validation)
