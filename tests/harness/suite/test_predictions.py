import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from claimbench import Predictions, Split, SuiteError
from claimbench.suite.metrics import read_outputs

LABELS = np.array(["stay", "churn", "stay", "churn", "stay"])
STAYS = np.array([0.9, 0.2, 0.4, 0.6, 0.8])
PREDICTED = np.where(STAYS > 0.5, "stay", "churn")


def values(predictions, labels=LABELS, trained=()):
    split = Split(trained, np.arange(len(labels)), trained, labels)
    return {name: m.value for name, m in read_outputs(predictions, split).metrics.items()}


@pytest.mark.parametrize("positive", ["stay", "churn"])
def test_either_class_can_be_the_positive_one(positive):
    scores = np.c_[1 - STAYS, STAYS]
    found = values(Predictions(pd.Series(PREDICTED), scores=scores, positive=positive))
    own = STAYS if positive == "stay" else 1 - STAYS
    assert found["f1"] == pytest.approx(metrics.f1_score(LABELS, PREDICTED, pos_label=positive))
    assert found["average-precision"] == pytest.approx(
        metrics.average_precision_score(LABELS, own, pos_label=positive)
    )


def test_a_class_that_the_test_set_lacks_keeps_its_column_of_scores():
    scores = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
    found = values(Predictions([0, 2], scores=scores), labels=[0, 2], trained=[0, 1, 2])
    assert found["log-loss"] == pytest.approx(metrics.log_loss([0, 2], scores, labels=[0, 1, 2]))


def test_labels_match_however_they_are_spelt():
    assert values(Predictions([True, False, True]), labels=[1.0, 0.0, 0.0])["precision"] == 0.5


def test_fractions_are_quantities_and_whole_numbers_can_be():
    assert set(values(Predictions([1.5, 2, 3]), labels=[1, 2, 4])) == {"rmse", "mae", "r2"}
    assert values(Predictions([1, 2, 1], metrics=["mae"]), labels=[1, 2, 4]) == {"mae": 1}


def test_pseudo_values_have_the_metric_as_their_mean():
    split = Split([], STAYS, [], LABELS)
    outputs = read_outputs({"model": Predictions(PREDICTED, scores=STAYS), "size": 3}, split)
    for name in outputs.metrics.keys() - {"size"}:
        assert outputs.examples(name).mean() == pytest.approx(outputs.metrics[name].value)


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (Predictions(PREDICTED[:4]), "each of the 5 test examples"),
        (Predictions(np.c_[STAYS, STAYS]), "Probabilities go in scores="),
        (Predictions([1, 0, 1, 0, 1]), "No prediction is one of the labels"),
        (Predictions([*PREDICTED[:4], None]), "test row 4"),
        (Predictions(scores=[0.1, 0.2, np.nan, 0.3, 0.4]), "test row 2"),
        (Predictions(scores=np.ones((5, 3))), "there are 2 classes"),
        (Predictions(PREDICTED, positive="left"), "one of two classes"),
        (Predictions(PREDICTED, metrics=["auc"]), "auc cannot be computed"),
        (Predictions(PREDICTED, slices={"city": [1]}), "The slice 'city'"),
    ],
)
def test_faulty_predictions_name_their_cause(predictions, message):
    with pytest.raises(SuiteError, match=message):
        values(predictions)
