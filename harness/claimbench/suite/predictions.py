"""Predictions that an experiment hands over, for the harness to score."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from claimbench.errors import SuiteError
from claimbench.stats.scores import METRICS, REGRESSION, Answers, Rows, Score, UndefinedMetric
from claimbench.suite.split import Split, length
from claimbench.support.arrays import as_array
from claimbench.support.labels import encode, spell
from claimbench.support.packing import PackedArray

LABEL = "label"
"""The slicing that every classifier has: by true class."""
MISSING = "(missing)"
FEW_CLASSES = 20


@dataclass(frozen=True)
class Predictions:
    """A model's answers on the test set. Return this from an experiment, alone or in its dict.

    The harness computes every metric that the answers allow, and so knows each one's direction,
    range and error. The values equal scikit-learn's.

    Parameters
    ----------
    predicted : array-like, optional
        A label or a number for each test example. Labels give ``accuracy``,
        ``balanced-accuracy`` and ``macro-f1``, and with two classes ``precision``, ``recall`` and
        ``f1``. Numbers give ``rmse``, ``mae`` and ``r2``.
    scores : array-like, optional
        A column for each class in sorted order, as from ``predict_proba``, or one score for the
        positive class. They give ``auc`` and ``average-precision``, and if they are probabilities
        ``log-loss`` and ``brier``.
    slices : mapping of str to array-like, optional
        Ways to divide the test set, each with a value for every example, for
        ``suite.gate(..., by=name)``. ``by="label"`` needs no entry.
    positive : optional
        The positive one of two classes. By default it is the one that sorts last.
    metrics : sequence of str, optional
        Compute only these. Naming ``rmse``, ``mae`` or ``r2`` makes whole numbers quantities.

    Examples
    --------
    >>> split = Split([], [1, 2, 3, 4], [], ["no", "no", "yes", "yes"])
    >>> answers = Predictions(["no", "yes", "yes", "yes"], scores=[0.1, 0.6, 0.5, 0.9])
    >>> _, scores = score_predictions(answers, split)
    >>> scores["accuracy"].value, scores["recall"].value, scores["auc"].value
    (0.75, 1.0, 0.75)
    """

    predicted: Any = None
    _: KW_ONLY
    scores: Any = None
    slices: Mapping[str, Any] = field(default_factory=dict)
    positive: object = None
    metrics: Sequence[str] | None = None


@dataclass(frozen=True)
class Slicing:
    """A division of examples: the names of its slices, and each example's index into them."""

    names: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, column: Any) -> "Slicing":
        names, (codes,) = encode(column)
        if codes.min() < 0:
            return cls([*names, MISSING], np.where(codes < 0, len(names), codes))
        return cls(names, codes)

    def __getitem__(self, rows: Rows) -> "Slicing":
        return Slicing(self.names, self.codes[rows])


class StoredPredictions(msgspec.Struct, frozen=True):
    """What a run keeps of its `Predictions`."""

    truth: PackedArray
    predicted: PackedArray | None
    scores: PackedArray | None
    classes: int
    slices: dict[str, tuple[list[str], PackedArray]]

    def answers(self) -> Answers:
        predicted = self.predicted.unpack() if self.predicted else None
        scores = self.scores.unpack() if self.scores else None
        return Answers(self.truth.unpack(), predicted, scores, self.classes)

    def slicing(self, name: str) -> Slicing:
        names, codes = self.slices[name]
        return Slicing(names, codes.unpack())


def score_predictions(
    predictions: Predictions, split: Split | None
) -> tuple[StoredPredictions, dict[str, Score]]:
    """Check predictions against the test set, and compute every metric that they allow."""
    if split is None or split.y_test is None:
        raise SuiteError("Predictions are scored against y_test, so they need a data set with one.")
    size, wanted = length(split.x_test), predictions.metrics
    truth = _column("y_test", split.y_test, size)
    predicted = predictions.predicted
    predicted = None if predicted is None else _column("Predictions", predicted, size)
    scores = None if predictions.scores is None else _score_table(predictions.scores, size)
    slicings = {
        str(name): Slicing.of(_column(f"The slice {name!r}", column, size, complete=False))
        for name, column in predictions.slices.items()
    }
    if scores is None and predicted is not None and are_quantities(truth, predicted, wanted or ()):
        answers = Answers(truth.astype(np.float64), predicted.astype(np.float64), None, 0)
    else:
        answers, labels = _classify(truth, predicted, scores, split, predictions.positive)
        slicings.setdefault(LABEL, Slicing(labels, answers.truth))

    stored = StoredPredictions(
        _pack(answers.truth),
        None if answers.predicted is None else _pack(answers.predicted),
        None if answers.scores is None else _pack(answers.scores),
        answers.classes,
        {name: (slicing.names, _pack(slicing.codes)) for name, slicing in slicings.items()},
    )
    return stored, _compute(answers, wanted)


def are_quantities(truth: NDArray[Any], predicted: NDArray[Any], metrics: Collection[str]) -> bool:
    """Whether labels and predictions are amounts, to be subtracted, and not names of classes."""
    if truth.dtype.kind not in "biuf" or predicted.dtype.kind not in "biuf":
        return False
    if any(name in METRICS for name in metrics):
        return any(name in REGRESSION for name in metrics)
    if any(side.dtype.kind == "f" and (side % 1).any() for side in (truth, predicted)):
        return True
    distinct = len(np.unique(truth))
    # Many whole numbers are classes only if they are integers, with several examples of each.
    return distinct > FEW_CLASSES and (predicted.dtype.kind == "f" or len(truth) < 2 * distinct)


def share_no_label(truth: NDArray[np.int32], predicted: NDArray[np.int32]) -> bool:
    """Whether predictions are in another vocabulary than the labels, as 0 and 1 for no and yes."""
    return bool(np.ptp(truth)) and not np.isin(predicted, truth).any()


def positive_last(
    answers: Answers, labels: list[str], positive: object
) -> tuple[Answers, list[str]]:
    """Renumber two classes so that ``positive`` is class 1. Raises ValueError if it is neither."""
    if positive is None:
        return answers, labels
    if len(labels) != 2 or spell(positive) not in labels:
        raise ValueError(f"{positive!r} must be one of two classes, and they are {labels[:10]}.")
    if labels[1] == spell(positive):
        return answers, labels
    predicted = None if answers.predicted is None else 1 - answers.predicted
    return Answers(1 - answers.truth, predicted, answers.scores, 2), labels[::-1]


def _classify(
    truth: NDArray[Any],
    predicted: NDArray[Any] | None,
    scores: NDArray[Any] | None,
    split: Split,
    positive: object,
) -> tuple[Answers, list[str]]:
    """Number the classes, and put the scores' columns in that order."""
    guesses = truth[:0] if predicted is None else predicted
    labels, (truth_codes, guess_codes) = encode(truth, guesses)
    columns = 2 if scores is None or scores.ndim == 1 else scores.shape[1]
    if len(labels) < columns and split.y_train is not None:  # the test set lacks a class
        labels, (truth_codes, guess_codes, _) = encode(
            truth, guesses, as_array(split.y_train).ravel()
        )
    if len(guesses) and share_no_label(truth_codes, guess_codes):
        raise SuiteError(
            f"No prediction is one of the labels: {guesses[0]} is predicted for {truth[0]}."
        )
    answers = Answers(truth_codes, None if predicted is None else guess_codes, None, len(labels))
    try:
        answers, ordered = positive_last(answers, labels, positive)
    except ValueError as error:
        raise SuiteError(f"positive={error}") from None
    if scores is not None:
        if columns != len(labels):
            raise SuiteError(
                f"scores has shape {scores.shape}, but there are {len(labels)} classes. "
                "Give a column for each, in sorted order."
            )
        if scores.ndim == 2:
            # A classifier sorts text labels as text, even when they spell numbers.
            as_sorted = sorted(labels) if truth.dtype.kind in "OUT" else labels
            scores = scores[:, [as_sorted.index(label) for label in ordered]]
            scores = scores[:, 1] if columns == 2 else scores
    return Answers(answers.truth, answers.predicted, scores, len(labels)), ordered


def _compute(answers: Answers, wanted: Sequence[str] | None) -> dict[str, Score]:
    scores = {}
    for name in wanted or METRICS:
        if name not in METRICS:
            raise SuiteError(f"There is no metric {name!r}. Choose from: {', '.join(METRICS)}.")
        try:
            scores[name] = METRICS[name](answers)
        except UndefinedMetric as reason:
            if wanted:
                raise SuiteError(f"{name} cannot be computed: {reason}.") from None
    if not scores:
        raise SuiteError("Predictions needs predicted labels, or scores and two or more classes.")
    return scores


def _column(what: str, values: Any, size: int, complete: bool = True) -> NDArray[Any]:
    column = as_array(values)
    if column.shape not in ((size,), (size, 1)):
        raise SuiteError(
            f"{what} has shape {column.shape}, and needs one value for each of the {size} test "
            "examples. Probabilities go in scores=."
        )
    column = column.ravel()
    if complete and column.dtype.kind in "fO":
        absent = encode(column)[1][0] < 0 if column.dtype.kind == "O" else ~np.isfinite(column)
        _refuse_rows(what, absent)
    return column


def _score_table(values: Any, size: int) -> NDArray[Any]:
    scores = as_array(values)
    if scores.dtype.kind not in "biuf" or scores.ndim not in (1, 2) or len(scores) != size:
        raise SuiteError(
            f"scores has shape {scores.shape} and type {scores.dtype}. It needs a number, or a row "
            f"of them, for each of the {size} test examples."
        )
    _refuse_rows("scores", ~np.isfinite(scores).reshape(size, -1).all(axis=1))
    scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
    return scores.ravel() if scores.shape == (size, 1) else scores


def _refuse_rows(what: str, absent: NDArray[np.bool_]) -> None:
    if absent.any():
        raise SuiteError(f"{what} is missing, NaN or infinite at test row {absent.argmax()}.")


def _pack(array: NDArray[Any]) -> PackedArray:
    is_small_code = array.dtype.kind == "i" and array.max() < 128
    return PackedArray.of(array.astype(np.int8) if is_small_code else array)
