"""How tables turn features into accuracy: at the article's C, and with C tuned.

A fixed C is not neutral. Shorter feature vectors are regularised harder, so a change that only
alters their length seems to help or hurt. Tuning, on features of a common length, removes that.
"""

from collections.abc import Callable, Sequence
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


def tune(
    features: Features,
    data: Split,
    make_svm: MakeSvm = linear_svm,
    candidates: Sequence[float] = UNIT_C_VALUES,
) -> Tuned:
    """Choose C by cross-validation on the training images, and only then look at the test images.

    Parameters
    ----------
    features
        The rows, or the kernel, of the training images and of the test images.
    data
        The split, for its labels.
    make_svm
        Makes an SVM from its C.
    candidates
        Values of C, in rising order. A tie goes to the smaller.
    """
    slowest_first = candidates[::-1]
    correct = thread_map(lambda C: validate(features, data, C, make_svm), slowest_first)
    validation = dict(zip(slowest_first, correct, strict=True))
    best = max(candidates, key=lambda C: validation[C].mean())
    return Tuned(best, validation[best], classify(features, data, best, make_svm) == data.y_test)


def to_unit_scale(features: Features) -> Features:
    """Divide by one number, so that a training row has a mean squared length of 1."""
    length = np.sqrt((features[0] ** 2).sum() / features[0].shape[0])
    return [part / (length or 1) for part in features]


def score(features: Features, data: Split) -> dict[str, object]:
    """The metrics of a side table: accuracy at the article's C, and with C tuned."""
    return _score([csr_array(part) for part in features], data)


@stage()
def _score(features: list[csr_array], data: Split) -> dict[str, object]:
    tuned = tune(to_unit_scale(features), data)
    return {
        FIXED: classify(features, data) == data.y_test,
        TUNED: tuned.test,
        "C used": f"{tuned.C:g}",
    }
