"""Turn the label, prediction and score columns of aligned files into `Answers`."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from claimbench.compare.files import Shared
from claimbench.errors import DataError
from claimbench.gate.samples import FLOAT_NOISE
from claimbench.stats.scores import Answers
from claimbench.stats.series import Floats
from claimbench.suite.predictions import are_quantities, positive_last, share_no_label
from claimbench.support.labels import encode
from claimbench.support.tables import DECIMAL_COMMA, Table, normalised

NOT_A_NUMBER = {"nan", "na", "n/a", "#n/a", "null", "none", "<na>", "inf", "-inf"}


@dataclass(frozen=True)
class Columns:
    """What the files call their columns, and the positive class."""

    label: str
    prediction: str
    score: str
    positive: str | None


def read_answers(
    shared: Shared, labels: Table | None, columns: Columns, metrics: Collection[str]
) -> tuple[list[Answers], list[str]]:
    """The answers of each run, and the names of the classes."""
    labelled = [table for table in [labels, *shared.runs] if table and columns.label in table]
    if not labelled:
        raise DataError(
            f"No file has a column {columns.label!r}. Name it with --label, give --labels FILE, or "
            f"compare a column's mean with --metric. {shared.old[0].path} has: "
            f"{', '.join(shared.old[0].frame.columns[:30])}."
        )
    # A column that only some files have is an error there, not a reason to compare less.
    has_predictions = any(columns.prediction in run for run in shared.runs)
    predicted = shared.runs if has_predictions and columns.prediction != columns.score else []
    truths = [_labels(table, columns.label) for table in labelled]
    guesses = [_labels(table, columns.prediction) for table in predicted]
    has_scores = any(score_columns(run, columns.score) for run in shared.runs)

    # Beside scores, fractional predictions of whole labels are more likely misplaced probabilities.
    telling = truths[:1] if has_scores and guesses else guesses
    if any(are_quantities(truths[0], column, metrics) for column in telling):
        amounts = [table.numbers(columns.label) for table in labelled]
        agree = [np.isclose(amount, amounts[0], rtol=FLOAT_NOISE, atol=0) for amount in amounts]
        _require_agreement(shared, labelled, columns.label, agree)
        return [Answers(amounts[0], t.numbers(columns.prediction), None, 0) for t in predicted], []

    classes, codes = encode(*truths, *guesses)
    truth, guess_codes = codes[0], codes[len(truths) :]
    _require_agreement(shared, labelled, columns.label, [c == truth for c in codes[: len(truths)]])
    for table, guess, encoded in zip(predicted, guesses, guess_codes, strict=True):
        if share_no_label(truth, encoded):
            raise DataError(
                f"{table.place(0)}: No prediction is one of the labels: "
                f"{guess[0]} is predicted for {truths[0][0]}. Probabilities go in --score."
            )
    answers, ordered = [], classes
    for place, run in enumerate(shared.runs):
        plain = Answers(truth, guess_codes[place] if guesses else None, None, len(classes))
        try:
            plain, ordered = positive_last(plain, classes, columns.positive)
        except ValueError as error:
            raise DataError(f"--positive {error}") from None
        scores = _scores(run, columns.score, classes, ordered) if has_scores else None
        answers.append(replace(plain, scores=scores))
    return answers, ordered


def _labels(table: Table, name: str) -> NDArray[Any]:
    """A column of labels or predictions: numbers if it holds numbers, and otherwise text."""
    column = table.column(name)
    if column.dtype.kind == "f":
        return table.numbers(name)
    if column.dtype.kind in "biu":
        return np.asarray(column.to_numpy(np.int64))
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise DataError(f"{table.place(0)}: The {name} must be one value, not a list.") from None
    words = [str(value).strip() for value in distinct.tolist()]
    present = [word for word in words if word.lower() not in NOT_A_NUMBER]
    if present and all(map(_is_number, present)):
        return table.numbers(name)
    if "nan" in (lowered := [word.lower() for word in words]):
        row = int((codes == lowered.index("nan")).argmax())
        raise DataError(f"{table.place(row)}: The {name} is NaN.")
    return np.asarray(np.array(words, object)[codes])


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return bool(DECIMAL_COMMA.fullmatch(word)) or word.lower() in ("true", "false")
    return True


def _require_agreement(
    shared: Shared, labelled: list[Table], name: str, agree: list[NDArray[np.bool_]]
) -> None:
    for table, same in zip(labelled, agree, strict=True):
        if not same.all():
            row, first = int(same.argmin()), labelled[0]
            raise DataError(
                f"The labels disagree for {np.count_nonzero(~same):,} ids. {shared.ids[row]} is "
                f"{first.column(name).iloc[row]} in {first.place(row)}, and "
                f"{table.column(name).iloc[row]} in {table.place(row)}."
            )


def score_columns(table: Table, name: str) -> list[str]:
    """The column ``score``, or failing that a column for each class, as ``score_cat``."""
    prefix = f"{normalised(name)}_"
    for_classes = [column for column in table.frame if column.startswith(prefix)]
    return [name] if name in table else for_classes if len(for_classes) > 1 else []


def _scores(table: Table, name: str, classes: list[str], ordered: list[str]) -> Floats | None:
    """One score for the positive class, or with more classes a column for each."""
    if name not in table and score_columns(table, name):
        scores = np.column_stack([table.numbers(f"{name}_{label}") for label in ordered])
    elif isinstance(table.column(name).iloc[0], list | np.ndarray):
        scores = _listed_scores(table, name, len(classes))[:, [classes.index(c) for c in ordered]]
    else:  # with more than two classes, one score can only be a confidence
        return table.numbers(name) if len(classes) == 2 else None
    return scores[:, 1] if len(classes) == 2 else scores


def _listed_scores(table: Table, name: str, classes: int) -> Floats:
    rows = table.column(name).tolist()
    is_wrong = np.array([not hasattr(row, "__len__") or len(row) != classes for row in rows])
    if not is_wrong.any():
        scores = pd.DataFrame(rows).apply(pd.to_numeric, errors="coerce").to_numpy(np.float64)
        is_wrong = ~np.isfinite(scores).all(axis=1)
    if is_wrong.any():
        raise DataError(
            f"{table.place(int(is_wrong.argmax()))}: The {name} must list a finite number for "
            f"each of the {classes} classes."
        )
    return np.asarray(scores)
