"""Where predictions meet their labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from claimbench.leaks.adapters.values import as_number, form, row_count
from claimbench.leaks.tracking.scene import Operation, Scene
from claimbench.leaks.tracking.tags import Score, Tag, Whole
from claimbench.leaks.tracking.trace import Evaluation
from claimbench.support.arrays import as_array

MATCHES = {"Eq", "NotEq", "Sub", "Mult", "BitAnd", "eq", "ne", "equal", "isclose", "subtract"}
ORDERS = {"Gt", "GtE", "Lt", "LtE"}
TOTALS = {"Add", "sum", "mean", "average"}
CURVES = {"roc_curve", "precision_recall_curve", "det_curve"}
LOSS = re.compile(r"[Ll]oss|entropy")
MOST_LABEL_BATCHES = 20


def evaluations_of(scores: Iterable[Score]) -> frozenset[Evaluation]:
    return frozenset(one.whole for score in scores for one in score.evaluations)


class Scores:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.tags = scene, scene.tags
        self._row_by_row: dict[tuple[object, ...], Evaluation] = {}

    def match(self, operation: Operation, result: Any, tag: Tag | None) -> None:
        """If this compares predictions with labels, its result is a score."""
        name = operation.site.name
        inputs = [one for one in operation.inputs if one[1].predictions]
        if not inputs:
            return
        # Labels may carry an earlier model's mark too, if it filled gaps in their table.
        value, predicted = max(inputs, key=lambda one: one[1].predictions[-1].time)
        if predicted.any_rows is None or predicted.hidden:
            return
        others = [one for one in operation.operands if one is not value]
        labels = [one for one in others if self._could_be_labels(one, predicted, row_count(value))]
        if not labels or not _compares(operation, result, tag):
            if tag and (name in ORDERS or name == "Mult"):
                tag.variant += tuple(one for one in map(as_number, others) if one is not None)
            return
        made = frozenset(self._evaluate(operation, predicted, set(predicted.any_rows.tolist())))
        label_tag = self.tags.get(labels[0]) or Tag(0)
        self.scene.link(predicted.any_rows, label_tag.any_rows)
        if label_tag.rows is not None and getattr(result, "requires_grad", False):
            for known in (one.training.labels for one in made):
                known += [(label_tag.rows, as_array(labels[0]))][: MOST_LABEL_BATCHES - len(known)]
        members = map(self.tags.get, result if isinstance(result, tuple) else ())
        for target in filter(None, [tag, *members]):
            target.predictions, target.scores = (), (Score(None, made),)
            target.ranked = name in CURVES

    def settle(self, operation: Operation, result: Any, tag: Tag | None) -> Any:
        """Give a score that has become one number its value."""
        if tag and tag.scores and (value := as_number(result)) is not None:
            is_picked = operation.site.kind == "index" or operation.site.name in ("max", "min")
            picked = [one for one in tag.scores if is_picked and one.value == value]
            evaluations = evaluations_of(picked or tag.scores)
            is_total = operation.site.name in TOTALS
            tag.scores = (Score(value, _total(evaluations) if is_total else evaluations),)
        if tag and type(result) is int and (tag.scores or tag.predictions):
            self.tags.set(result := Whole(result), tag)
        return result

    def _could_be_labels(self, value: Any, predicted: Tag, size: int | None) -> bool:
        tag = self.tags.get(value)
        if predicted.row is not None:
            return type(value) is int or bool(tag and tag.row is not None)
        return row_count(value) == size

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
                evaluation = Evaluation(first.training, site, self.scene.time, set(), [], variant)
                evaluation.prediction = first
                self.scene.trace.evaluations.append(evaluation)
            if tag.row is not None:
                self._row_by_row[key] = evaluation
            for one in predictions:
                evaluation.rows |= rows & one.rows
                evaluation.inputs += [
                    slot for slot in one.inputs if [slot] != evaluation.inputs[-1:]
                ]
            yield evaluation


def _compares(operation: Operation, result: Any, tag: Tag | None) -> bool:
    """Whether an operation is a metric or a loss, as opposed to a plot or a table of results."""
    name = operation.site.name
    if name in MATCHES or LOSS.search(f"{name} {type(operation.callee).__name__}"):
        return True
    is_summary = form(result) != "other" or isinstance(result, dict)
    return operation.site.is_call and is_summary and not (tag and tag.has_rows)


def _total(evaluations: frozenset[Evaluation]) -> frozenset[Evaluation]:
    """Scores of one model on successive batches, once added up, are one evaluation."""
    wholes: dict[tuple[object, ...], Evaluation] = {}
    kept, latest = set(), max((one.predicted_at for one in evaluations), default=0)
    for one in sorted(evaluations, key=lambda one: one.time):
        is_seen = one.rows <= one.training.first_seen.keys()
        whole = wholes.setdefault((one.variant, one.site, is_seen), one)
        if whole is not one and whole.rows.isdisjoint(one.rows):
            whole.rows, one.merged_into = whole.rows | one.rows, whole
            whole.inputs = whole.inputs + one.inputs
        elif not one.is_loss or one.predicted_at == latest:  # a running loss must not pile up
            kept.add(one)
    return frozenset(kept)
