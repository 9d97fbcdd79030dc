"""Where predictions meet their labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from claimbench.leaks.adapters.arrays import MATCHES, ORDERS, TOTALS
from claimbench.leaks.adapters.roles import MODEL_ROLES, Role
from claimbench.leaks.adapters.scikit_learn import CURVES
from claimbench.leaks.adapters.values import as_number, form, row_count
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import DistinctInt, Score, Tag
from claimbench.leaks.tracking.trace import Answers, Evaluation
from claimbench.leaks.tracking.unseen_models import infer_prediction
from claimbench.support.arrays import as_array

LOSS = re.compile(r"[Ll]oss|entropy")
MOST_LABEL_BATCHES = 20
MOST_ANSWERS = 8


def evaluations_of(scores: Iterable[Score]) -> frozenset[Evaluation]:
    return frozenset(evaluation.whole for score in scores for evaluation in score.evaluations)


class Scores:
    """Turns predictions into evaluations when they are compared with labels."""

    def __init__(self, state: RunState) -> None:
        self.state, self.tags = state, state.tags
        self._row_by_row: dict[tuple[object, ...], Evaluation] = {}

    def match(self, operation: Operation, result: Any, tag: Tag | None) -> None:
        """If this compares predictions with labels, its result is a score."""
        if operation.role in MODEL_ROLES:
            return
        # Labels may carry an earlier model's mark too, if it filled gaps in their table.
        found = max(
            ((value, known) for value, known in operation.inputs if known.predictions),
            key=lambda entry: entry[1].predictions[-1].time,
            default=None,
        ) or infer_prediction(self.state, operation)
        if found is None:
            return
        value, predicted = found
        others = [operand for operand in operation.operands if operand is not value]
        labels = [other for other in others if self._could_be_labels(other, value, predicted)]
        if not labels or not _compares(operation, result, tag):
            if tag and (operation.name in ORDERS or operation.name == "Mult"):
                tag.variant += tuple(
                    number for number in map(as_number, others) if number is not None
                )
            return
        label_rows = (self.tags.get(labels[0]) or Tag(0)).any_rows
        rows = label_rows if predicted.any_rows is None else predicted.any_rows
        if rows is None or predicted.is_indirect:
            return
        made = frozenset(self._evaluate(operation, predicted, set(rows.tolist())))
        self.state.link(rows, label_rows)
        is_loss = getattr(result, "requires_grad", False)
        for evaluation in made if predicted.row is None else ():
            known = evaluation.training.labels
            if is_loss and label_rows is not None and len(known) < MOST_LABEL_BATCHES:
                known.append((label_rows, as_array(labels[0])))
            elif not is_loss and operation.count < MOST_ANSWERS:
                evaluation.answers = Answers(
                    rows, as_array(value).copy(), as_array(labels[0]).copy()
                )
        members = map(self.tags.get, result if isinstance(result, tuple) else ())
        for target in filter(None, [tag, *members]):
            target.predictions, target.scores = (), (Score(None, made),)
            target.is_ranked = operation.name in CURVES

    def match_by_user(self, operation: Operation, result: Any) -> None:
        """A user's function that makes one number of two columns may be a metric of their own."""
        if self.state.trace.trainings or operation.count >= MOST_ANSWERS:
            return
        tag = self.tags.get(result)
        is_unexplained = as_number(result) is not None and not (tag and tag.scores)
        if is_unexplained and (found := infer_prediction(self.state, operation)):
            self.state.trace.validations += found[1].predictions

    def settle(self, operation: Operation, result: Any, tag: Tag | None) -> Any:
        """Give a score that has become one number its value."""
        if tag and tag.scores and (value := as_number(result)) is not None:
            is_picked = operation.site.kind == "index" or operation.name in ("max", "min")
            picked = [score for score in tag.scores if is_picked and score.value == value]
            evaluations = evaluations_of(picked or tag.scores)
            for evaluation in evaluations:
                evaluation.origin.is_tentative = False
            is_total = operation.name in TOTALS
            tag.scores = (Score(value, _total(evaluations) if is_total else evaluations),)
        if tag and type(result) is int and (tag.scores or tag.predictions):
            self.tags.set(result := DistinctInt(result), tag)
        return result

    def _could_be_labels(self, other: Any, value: Any, predicted: Tag) -> bool:
        if predicted.row is None:
            return row_count(value) is not None and row_count(other) == row_count(value)
        tag = self.tags.get(other)
        return type(other) is int or bool(tag and tag.row is not None)

    def _evaluate(self, operation: Operation, tag: Tag, rows: set[int]) -> Iterator[Evaluation]:
        """One evaluation for each model. A loop that scores row by row adds to its last."""
        by_model = defaultdict(list)
        for prediction in tag.predictions:
            if not rows.isdisjoint(prediction.rows):
                by_model[prediction.variant].append(prediction)
        for model, predictions in by_model.items():
            site, first = operation.site.id, predictions[0]
            key = site, model, first if len(first.rows) > 1 else None
            evaluation = self._row_by_row.get(key) if tag.row is not None else None
            if evaluation is None:
                variant = (*model, *tag.variant)
                evaluation = Evaluation(first.training, site, self.state.time, set(), [], variant)
                evaluation.prediction = first
                self.state.trace.evaluations.append(evaluation)
            if tag.row is not None:
                self._row_by_row[key] = evaluation
            for prediction in predictions:
                evaluation.rows |= rows & prediction.rows
                if evaluation.snapshots[-1:] != prediction.snapshots[-1:]:
                    evaluation.snapshots += prediction.snapshots
            yield evaluation


def _compares(operation: Operation, result: Any, tag: Tag | None) -> bool:
    """Whether an operation is a metric or a loss, as opposed to a plot or a table of results."""
    name = operation.name
    if operation.role is not None:
        return operation.role is Role.METRIC
    if name in MATCHES or name in ("Mult", "BitAnd"):
        return True
    if LOSS.search(f"{name} {type(operation.callee).__name__}"):
        return True
    is_summary = form(result) != "other" or isinstance(result, dict)
    return operation.site.is_call and is_summary and not (tag and tag.has_rows)


def _total(evaluations: frozenset[Evaluation]) -> frozenset[Evaluation]:
    """Scores of one model on successive batches, once added up, are one evaluation."""
    wholes: dict[tuple[object, ...], Evaluation] = {}
    kept, latest = set(), max((batch.origin.time for batch in evaluations), default=0)
    for batch in sorted(evaluations, key=lambda batch: batch.time):
        is_seen = batch.rows <= batch.training.first_seen.keys()
        whole = wholes.setdefault((batch.variant, batch.site, is_seen), batch)
        if whole is not batch and whole.rows.isdisjoint(batch.rows):
            whole.rows, batch.merged_into = whole.rows | batch.rows, whole
            whole.snapshots, whole.answers = whole.snapshots + batch.snapshots, None
        elif not batch.origin.learnt_from or batch.origin.time == latest:
            kept.add(batch)  # of a running loss, only the latest batch
    return frozenset(kept)
