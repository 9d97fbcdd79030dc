import dataclasses

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from claimbench import Split
from claimbench_reference.bovw import kernel_svm, linear_svm
from claimbench_studies.bovw import scoring


def test_tuned_accuracy_does_not_depend_on_the_scale_of_the_features(split):
    rng = np.random.default_rng(0)
    features = [
        (labels[:, None] == np.unique(labels)) + rng.random((len(labels), 8))
        for labels in (split.y_train, split.y_test)
    ]
    plain, tiny = (scoring.score([[x * scale for x in features]], split) for scale in (1, 2**-12))
    np.testing.assert_array_equal(plain[scoring.TUNED], tiny[scoring.TUNED])
    assert plain[scoring.TUNED].mean() > 0.8


@pytest.mark.parametrize("model", [linear_svm, kernel_svm])
def test_tuning_ignores_test_labels(split, model):
    x = np.random.default_rng(0).random((48, 6))
    features = np.split(x @ x[:32].T, [32])
    shuffled = dataclasses.replace(split, y_test=split.y_test[::-1])
    first, second = (scoring.tune(features, data, model) for data in (split, shuffled))
    assert first.C == second.C
    np.testing.assert_array_equal(first.validation, second.validation)


def test_values_by_class_have_the_mean_and_the_error_of_balanced_accuracy():
    counts, recalls = np.array([100, 400, 1000]), np.array([0.5, 0.75, 0.9])
    labels = np.repeat([0, 1, 2], counts)
    correct = np.concatenate([np.arange(n) < n * p for n, p in zip(counts, recalls, strict=True)])
    values = scoring.by_class(correct, Split([], labels, [], labels))
    predicted = np.where(correct, labels, (labels + 1) % 3)
    assert values.mean() == pytest.approx(balanced_accuracy_score(labels, predicted))
    stratified_variance = np.sum(recalls * (1 - recalls) / counts) / 3**2
    assert values.var() / len(values) == pytest.approx(stratified_variance)


def test_each_image_is_averaged_over_codebooks():
    split = Split([], [0, 1], [], ["a", "b"])
    runs = [{"accuracy": np.array([True, False])}, {"accuracy": np.array([True, True])}]
    assert scoring.average(runs, split)["accuracy"].tolist() == [1, 0.5]
