"""Metrics of predictions, each with the part that every example plays in its error.

An example's *influence* is how much the metric would fall if that example were left out (the
jackknife), so the squares of the influences add up to the metric's variance. Subtracting two
models' influences, example by example, gives the variance of their difference. Every metric here
has a closed form for them, so nothing is resampled. For AUC they are DeLong's placement values
(DeLong, DeLong and Clarke-Pearson, 1988), from one sort.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimbench.stats.series import Floats

Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]


class UndefinedMetric(ValueError):
    """These examples cannot give the metric, as an AUC of one class."""


@dataclass(frozen=True)
class Score:
    """A metric on one set of examples.

    ``step`` is how far one example going from right to wrong moves it; 0 if it is continuous.
    """

    value: float
    influence: Floats
    step: float = 0.0


@dataclass(frozen=True)
class Answers:
    """The true and the predicted answer to each example.

    Classes are numbered from 0. With two of them, 1 is the positive class and ``scores`` has one
    number an example; with more, it has a column for each. ``classes`` is 0 for a regression.
    """

    truth: NDArray[Any]
    predicted: NDArray[Any] | None
    scores: Floats | None
    classes: int

    def __getitem__(self, rows: Rows) -> "Answers":
        predicted = None if self.predicted is None else self.predicted[rows]
        scores = None if self.scores is None else self.scores[rows]
        return Answers(self.truth[rows], predicted, scores, self.classes)

    def __len__(self) -> int:
        return len(self.truth)

    def against_rest(self, label: int) -> "Answers":
        """The two-class problem of telling this class from all the others."""
        predicted = None if self.predicted is None else (self.predicted == label).astype(np.int8)
        scores = self.scores
        if scores is not None and scores.ndim == 2:
            scores = scores[:, label]
        elif scores is not None and label == 0:
            scores = -scores
        return Answers((self.truth == label).astype(np.int8), predicted, scores, 2)


def mean_score(values: NDArray[Any]) -> Score:
    """The mean of one value for each example.

    >>> mean_score(np.array([True, True, True, False]))
    Score(value=0.75, influence=array([ 0.0625,  0.0625,  0.0625, -0.1875]), step=0.25)
    """
    mean = float(values.mean(dtype=np.float64))
    step = 1 / len(values) if values.dtype == np.bool_ else 0.0
    return Score(mean, (values.astype(np.float64) - mean) / len(values), step)


def accuracy(answers: Answers) -> Score:
    return mean_score(answers.truth == _predicted_classes(answers))


def class_ratio(answers: Answers, per_true: int, per_predicted: int, macro: bool) -> Score:
    """A class's hits over a weighted count of its true and its predicted examples.

    The weights (1, 0) give recall, (0, 1) precision and (1, 1) F1. ``macro`` averages over the
    classes that have any such examples; otherwise the ratio is the positive class's.
    """
    truth, predicted = answers.truth, _predicted_classes(answers)
    if not macro and answers.classes != 2:
        raise UndefinedMetric("it needs exactly two classes; use macro-f1 or balanced-accuracy")
    count = partial(np.bincount, minlength=answers.classes)
    right, per_hit = truth == predicted, per_true + per_predicted
    hits = per_hit * count(truth[right])
    totals = per_true * count(truth) + per_predicted * count(predicted)
    ratios = hits / np.maximum(totals, 1)
    weights = (totals > 0) / np.count_nonzero(totals) if macro else np.array([0.0, 1.0])

    def effect(hit: int, total: int) -> Floats:
        """For each class, the influence of an example that adds this much to its two counts."""
        return np.asarray(weights * (hit - ratios * total) / np.maximum(totals - total / 2, 1))

    wrong = effect(0, per_true)[truth] + effect(0, per_predicted)[predicted]
    influence = np.where(right, effect(per_hit, per_hit)[truth], wrong)
    step = float(np.max(weights / np.maximum(totals, 1)))
    return Score(float(weights @ ratios), influence - influence.mean(), step)


def binary_auc(positive: Flags, scores: Floats) -> Score:
    """The chance that a positive example outranks a negative one, ties counting half."""
    positives, negatives = _class_sizes(positive)
    order, tie_of, tied_positives, tied_negatives = _ties(positive, scores)
    negatives_below = np.cumsum(tied_negatives) - tied_negatives / 2
    positives_above = positives - np.cumsum(tied_positives) + tied_positives / 2
    value = float(tied_positives @ negatives_below) / (positives * negatives)
    # Dividing by sqrt(n (n - 1)) makes the squares add up to DeLong's unbiased variance.
    of_positive = (negatives_below / negatives - value) / _root_of_pairs(positives)
    of_negative = (positives_above / positives - value) / _root_of_pairs(negatives)
    influence = np.empty(len(scores))
    influence[order] = np.where(positive[order], of_positive[tie_of], of_negative[tie_of])
    return Score(value, influence, 0.5 / min(positives, negatives))


def binary_average_precision(positive: Flags, scores: Floats) -> Score:
    """The mean, over the positive examples, of the precision among those scored as high."""
    positives, _ = _class_sizes(positive)
    order, tie_of, tied_positives, tied_negatives = _ties(positive, scores)
    retrieved = np.cumsum((tied_positives + tied_negatives)[::-1])[::-1]
    precision = np.cumsum(tied_positives[::-1])[::-1] / retrieved
    value = float(tied_positives @ precision) / positives
    # Leaving an example out changes the precision at every positive that is scored no higher.
    others = np.maximum(retrieved - 1, 1)
    of_negative = -np.cumsum(tied_positives * precision / others) / positives
    lift = (1 - precision) / others
    of_positive = precision - value + np.cumsum(tied_positives * lift) - lift
    of_positive /= max(positives - 1, 1)
    influence = np.empty(len(scores))
    influence[order] = np.where(positive[order], of_positive[tie_of], of_negative[tie_of])
    return Score(value, influence - influence.mean(), 0.5 / positives)


def one_against_rest(answers: Answers, metric: Callable[[Flags, Floats], Score]) -> Score:
    """A ranking metric; with more than two classes, its mean over those that occur."""
    scores = _scores(answers)
    if scores.ndim == 1:
        return metric(answers.truth == 1, scores)
    present = np.unique(answers.truth)
    value, influence, step = 0.0, np.zeros(len(answers)), 0.0
    for label in present:
        part = metric(answers.truth == label, scores[:, label])
        value, influence, step = (
            value + part.value,
            influence + part.influence,
            max(step, part.step),
        )
    return Score(value / len(present), influence / len(present), step / len(present))


def log_loss(answers: Answers) -> Score:
    scores = _probabilities(answers)
    if scores.ndim == 1:
        of_truth = np.where(answers.truth == 1, scores, 1 - scores)
    else:
        of_truth = scores[np.arange(len(scores)), answers.truth]
    tiny = np.finfo(scores.dtype).eps  # where scikit-learn clips
    return mean_score(-np.log(np.clip(of_truth, tiny, 1 - tiny), dtype=np.float64))


def brier(answers: Answers) -> Score:
    scores = _probabilities(answers).astype(np.float64, copy=False)
    if scores.ndim == 1:
        return mean_score((scores - answers.truth) ** 2)
    of_truth = scores[np.arange(len(scores)), answers.truth]
    return mean_score((scores**2).sum(axis=1) - 2 * of_truth + 1)


def mae(answers: Answers) -> Score:
    return mean_score(np.abs(_errors(answers)))


def rmse(answers: Answers) -> Score:
    squared = mean_score(_errors(answers) ** 2)
    root = math.sqrt(squared.value)
    return Score(root, squared.influence / (2 * root) if root else squared.influence)


def r2(answers: Answers) -> Score:
    residual = mean_score(_errors(answers) ** 2)
    if np.ptp(answers.truth) == 0:
        raise UndefinedMetric("every label is the same")
    total = mean_score((answers.truth - answers.truth.mean()) ** 2)
    unexplained = residual.value / total.value
    influence = (unexplained * total.influence - residual.influence) / total.value
    return Score(1 - unexplained, influence)


CLASSIFICATION: dict[str, Callable[[Answers], Score]] = {
    "accuracy": accuracy,
    "balanced-accuracy": partial(class_ratio, per_true=1, per_predicted=0, macro=True),
    "precision": partial(class_ratio, per_true=0, per_predicted=1, macro=False),
    "recall": partial(class_ratio, per_true=1, per_predicted=0, macro=False),
    "f1": partial(class_ratio, per_true=1, per_predicted=1, macro=False),
    "macro-f1": partial(class_ratio, per_true=1, per_predicted=1, macro=True),
    "auc": partial(one_against_rest, metric=binary_auc),
    "average-precision": partial(one_against_rest, metric=binary_average_precision),
    "log-loss": log_loss,
    "brier": brier,
}
REGRESSION: dict[str, Callable[[Answers], Score]] = {"rmse": rmse, "mae": mae, "r2": r2}
METRICS = CLASSIFICATION | REGRESSION
PER_CLASS = {name: name for name in ("precision", "recall", "f1", "auc", "average-precision")}
PER_CLASS |= {"balanced-accuracy": "recall", "macro-f1": "f1"}
"""The metrics that need the other classes' examples too, and what each is for one class."""
FROM_SCORES = ("auc", "average-precision", "log-loss", "brier")


def _predicted_classes(answers: Answers) -> NDArray[Any]:
    if not answers.classes:
        raise UndefinedMetric("it needs classes, and some labels or predictions are fractions")
    if answers.predicted is None:
        raise UndefinedMetric("it needs predicted labels")
    return answers.predicted


def _scores(answers: Answers) -> Floats:
    if answers.scores is None or not answers.classes:
        raise UndefinedMetric("it needs classes, and scores for them")
    return answers.scores


def _probabilities(answers: Answers) -> Floats:
    scores = _scores(answers)
    add_up = scores.ndim == 1 or np.allclose(scores.sum(axis=1), 1, atol=0.02)
    if scores.min() < 0 or scores.max() > 1 or not add_up:
        raise UndefinedMetric("it needs scores that are probabilities")
    return scores


def _errors(answers: Answers) -> Floats:
    if answers.classes or answers.predicted is None:
        raise UndefinedMetric("it needs labels and predictions that are quantities")
    return np.asarray(answers.predicted - answers.truth)


def _class_sizes(positive: Flags) -> tuple[int, int]:
    positives = int(np.count_nonzero(positive))
    if positives in (0, len(positive)):
        raise UndefinedMetric("every label is the same")
    return positives, len(positive) - positives


def _ties(positive: Flags, scores: Floats) -> tuple[Rows, Rows, Floats, Floats]:
    """Sort by score and group equal scores.

    Returns the order, the group of each sorted example, and each group's positives and negatives.
    """
    order = np.argsort(scores)
    ranked = scores[order]
    tie_of = np.zeros(len(scores), np.intp)
    np.cumsum(ranked[1:] != ranked[:-1], out=tie_of[1:])
    tied_positives = np.bincount(tie_of, positive[order]).astype(np.float64, copy=False)
    return order, tie_of, tied_positives, np.bincount(tie_of) - tied_positives


def _root_of_pairs(count: int) -> float:
    return math.sqrt(count * max(count - 1, 1))
