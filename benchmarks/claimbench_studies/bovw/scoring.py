"""How tables turn features into accuracy: at the article's C, and with C tuned.

A fixed C is not neutral. Shorter feature vectors are regularised harder, so a change that only
alters their length seems to help or hurt. Tuning, on features of a common length, removes that.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from claimbench import Split, stage
from claimbench_reference.bovw import linear_svm
from claimbench_reference.parallel import thread_map
from claimbench_studies.bovw.pipeline import ARTICLE_C, Features

FIXED, TUNED = "accuracy, C=5", "accuracy, C tuned"
UNIT_C_VALUES = (0.1, 0.3, 1, 3, 10)
FOLDS = StratifiedKFold(4)

MakeSvm = Callable[[float], BaseEstimator]
"""Makes an SVM from its C."""


@dataclass(frozen=True)
class Tuned:
    """The C that validation chose, and which training and test images it gets right."""

    C: float
    validation: NDArray[np.bool_]
    test: NDArray[np.bool_]


def classify(
    features: Features, data: Split, C: float = ARTICLE_C, make_svm: MakeSvm = linear_svm
) -> NDArray[Any]:
    """Train an SVM, and predict the classes of the test images."""
    train, test = features
    return np.asarray(make_svm(C).fit(train, data.y_train).predict(test))


def validate(
    features: Features, data: Split, C: float, make_svm: MakeSvm = linear_svm
) -> NDArray[np.bool_]:
    """Whether 4-fold cross-validation gets each training image right."""
    predicted = cross_val_predict(make_svm(C), features[0], data.y_train, cv=FOLDS)
    return np.asarray(predicted == data.y_train)


def tune(features: Features, data: Split, make_svm: MakeSvm = linear_svm) -> Tuned:
    """Choose C by cross-validation on the training images, and only then look at the test images.

    Parameters
    ----------
    features
        The rows, or the kernel, of the training images and of the test images.
    data
        The split, for its labels.
    make_svm
        Makes an SVM from its C.
    """
    slowest_first = UNIT_C_VALUES[::-1]
    correct = thread_map(lambda C: validate(features, data, C, make_svm), slowest_first)
    validation = dict(zip(slowest_first, correct, strict=True))
    best = max(UNIT_C_VALUES, key=lambda C: validation[C].mean())  # a tie goes to the smaller
    return Tuned(best, validation[best], classify(features, data, best, make_svm) == data.y_test)


def to_unit_scale(features: Features) -> Features:
    """Divide by one number, so that a training row has a mean squared length of 1."""
    length = np.sqrt((features[0] ** 2).sum() / features[0].shape[0])
    return [part / (length or 1) for part in features]


def by_class(values: NDArray[Any], data: Split) -> NDArray[Any]:
    """One value for each test image, whose mean weighs every class alike.

    Each is the mean over classes, plus the image's weighted deviation from its own class's mean.
    The values then vary just as that mean does, so the harness gives it the right interval.

    >>> split = Split([], [1, 2, 3, 4], [], ["rare", "common", "common", "common"])
    >>> float(by_class(np.array([0, 1, 1, 1]), split).mean())
    0.5
    """
    _, classes, counts = np.unique(data.y_test, return_inverse=True, return_counts=True)
    if counts.min() == counts.max():
        return values
    means = np.bincount(classes, values) / counts
    weights = counts.mean() / counts
    return np.asarray(means.mean() + weights[classes] * (values - means[classes]))


def average(runs: Sequence[Mapping[str, NDArray[Any]]], data: Split) -> dict[str, object]:
    """For each metric, the mean over ``runs`` of its value on each test image, `by_class`."""
    return {name: by_class(np.mean([run[name] for run in runs], axis=0), data) for name in runs[0]}


def score(by_codebook: Iterable[Features], data: Split) -> dict[str, object]:
    """A side table's accuracy at the article's C and with C tuned, averaged over codebooks."""
    return average(
        [_hits([csr_array(part) for part in parts], data) for parts in by_codebook], data
    )


@stage()
def _hits(features: list[csr_array], data: Split) -> dict[str, NDArray[np.bool_]]:
    return {
        FIXED: classify(features, data) == data.y_test,
        TUNED: tune(to_unit_scale(features), data).test,
    }
