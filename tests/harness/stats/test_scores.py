from functools import partial

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn import metrics

from claimbench.stats.pairing import difference
from claimbench.stats.scores import FROM_SCORES, METRICS, REGRESSION, Answers, mean_score

SCIKIT_LEARN = {
    "accuracy": metrics.accuracy_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "macro-f1": partial(metrics.f1_score, average="macro"),
    "auc": partial(metrics.roc_auc_score, multi_class="ovr"),
    "average-precision": metrics.average_precision_score,
    "log-loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
}
CASES = [(name, 0 if name in REGRESSION else 2) for name in METRICS]
CASES += [
    (name, 4) for name in ("balanced-accuracy", "macro-f1", "auc", "average-precision", "log-loss")
]


def answers(classes, size=300, seed=0):
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=size) if classes else rng.normal(size=size)
    noise = np.random.default_rng(seed + 1).normal
    if not classes:
        return Answers(truth, truth + noise(size=size) / 2, None, 0)
    scores = softmax((np.eye(classes)[truth] + noise(size=(size, classes))).round(), axis=1)  # ties
    return Answers(truth, scores.argmax(axis=1), scores[:, 1] if classes == 2 else scores, classes)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_a_metric_equals_scikit_learn_s(name, classes):
    given = answers(classes)
    expected = SCIKIT_LEARN[name](
        given.truth, given.scores if name in FROM_SCORES else given.predicted
    )
    assert METRICS[name](given).value == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_an_influence_is_what_leaving_the_example_out_does(name, classes):
    given = answers(classes)
    score, rows = METRICS[name](given), np.arange(len(given))
    jackknife = np.array(
        [score.value - METRICS[name](given[rows[rows != row]]).value for row in rows]
    )
    assert np.linalg.norm(score.influence - jackknife) < 0.03 * np.linalg.norm(jackknife)


def test_paired_aucs_have_delong_s_variance():
    old, new = answers(2), answers(2, seed=1)
    positive = old.truth == 1
    old_wins, new_wins = (
        (np.sign(side.scores[positive, None] - side.scores[~positive]) + 1) / 2
        for side in (old, new)
    )
    placements = [(new_wins - old_wins).mean(axis=axis) for axis in (0, 1)]
    expected = sum(part.var(ddof=1) / len(part) for part in placements)
    change = difference([METRICS["auc"](old)], [METRICS["auc"](new)])
    assert change.examples.variance == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("broken", "mended"), [(4, 0), (9, 0), (12, 9), (20, 4), (60, 45), (70, 35)]
)
def test_one_run_against_one_agrees_with_mcnemar_s_exact_test(broken, mended):
    rows = np.arange(2000)
    change = difference(
        [mean_score(rows < 1000)], [mean_score((rows >= broken) & (rows < 1000 + mended))]
    )
    is_significant = binomtest(broken, broken + mended, alternative="greater").pvalue < 0.008
    assert (-change.value > change.margin(0.008)) == is_significant


def test_the_rows_of_a_group_count_once():
    rng = np.random.default_rng(0)
    sides = rng.random((2, 100)) < 0.8
    alone = difference(*([mean_score(side)] for side in sides))
    groups = np.arange(100).repeat(30)
    repeated = difference(*([mean_score(side.repeat(30))] for side in sides), [groups, groups])
    assert repeated.margin(0.025) == pytest.approx(alone.margin(0.025), rel=0.01)
