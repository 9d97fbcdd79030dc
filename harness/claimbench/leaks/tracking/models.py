"""What models are trained on, and what they predict."""

from typing import Any

import numpy as np

from claimbench.leaks.adapters import estimators, pytorch, scikit_learn
from claimbench.leaks.adapters.libraries import is_predictor
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import Rows, form, is_array, row_count, shape
from claimbench.leaks.replay.recorder import generators_untouched
from claimbench.leaks.runtime.calls import Address
from claimbench.leaks.tracking.profiles import giveaway_column
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.statistics import Statistics
from claimbench.leaks.tracking.tags import Score, Tag
from claimbench.leaks.tracking.trace import (
    UNKNOWN,
    Answers,
    Decision,
    Evaluation,
    Training,
    row_set,
)
from claimbench.support.arrays import as_array

DATA_KEYWORDS = ("X", "x", "raw_documents", "train_set", "dtrain", "data", "exog")
MOST_EXTRA_PREDICTIONS = 8
"""``score`` shows no predictions, so they are asked for as well, this often at each site."""


class Models:
    """Notes each fit and each prediction, with snapshots of what went in and came out."""

    def __init__(self, state: RunState, statistics: Statistics) -> None:
        self.state, self.tags, self.trace = state, state.tags, state.trace
        self.statistics = statistics

    def observe(self, operation: Operation, result: Any, tag: Tag | None) -> None:
        role, receiver = operation.role, operation.receiver
        if role is Role.FIT:
            self._fit(operation, result, tag)
        elif role is Role.PREDICT:
            self._predict(operation, self._training_of(receiver), result, tag)
        elif role is Role.SCORE:
            self._score(operation, receiver, *self._data(operation), tag)
        elif role is Role.CROSS_VALIDATE:
            self._cross_validate(operation, tag)
        elif pytorch.is_backward_pass(operation):
            self._backward(operation)
        elif operation.name == "best_score_" and scikit_learn.is_estimator(receiver):
            self.trace.reads_best_score = True
        elif tag and form(result) == "tensor" and tag.has_rows:
            network = pytorch.network_called(operation)
            network = pytorch.bare_weights(operation) if network is None else network
            if network is not None and not (tag.predictions and form(network) == "tensor"):
                self._predict(operation, self._network_training(network, operation), result, tag)
        elif operation.site.is_call and not operation.is_users and len(operation.inputs) > 2:
            self._display(operation)

    def _display(self, operation: Operation) -> None:
        """A library function that is given a fitted model, inputs and labels scores the model."""
        model, (x, y) = _first_argument(operation), self._data(operation, skip=1)
        tag = self.tags.get(model)
        if tag and tag.model and is_predictor(model) and is_array(x) and is_array(y):
            self._score(operation, model, x, y, None)

    def _training_of(self, model: Any) -> Training | None:
        """A model with no history, such as one loaded from a file, takes its class's latest."""
        if (tag := self.tags.get(model)) and tag.model:
            return tag.model
        latest_first = reversed(self.trace.trainings)
        alike = (past for past in latest_first if past.name == type(model).__name__)
        return next((training for training in alike if training.snapshots), None)

    def _network_training(self, network: Any, operation: Operation) -> Training | None:
        """A network's training starts when it is first run with gradients."""
        tag, site = self.tags.get(network), operation.site.id
        if (tag and tag.model) or not pytorch.is_learning(network):
            return self._training_of(network)
        training = Training(site, type(network).__name__)
        self.trace.trainings.append(training)
        self.trace.feeds[site].update([tag.site] if tag else [])
        self.tags.set(network, Tag(site, model=training))
        return training

    def _unwrapped(self, value: Any) -> tuple[Any, ...]:
        tag = self.tags.get(value)
        return tag.wrapped if tag else ()

    def _rows(self, value: Any) -> Rows | None:
        value = next(iter(self._unwrapped(value) or _arrays_in(value)), value)
        tag = self.tags.get(value)
        if tag is None and form(value) == "list" and len(value) == 1:
            tag = self.tags.get(value[0])
        if tag is None or tag.is_indirect or not tag.has_rows:
            return None
        return tag.rows if tag.row is None else np.full(row_count(value) or 1, tag.row)

    def _data(self, operation: Operation, skip: int = 0) -> tuple[Any, Any]:
        """The inputs and labels of a call, or of the data set object that it has instead."""
        given = [value for value in operation.arguments[skip:] if not _is_settings(value)]
        x, y, *_ = *given, None, None
        named_x, named_y = operation.keyword(*DATA_KEYWORDS), operation.keyword("y")
        x, y = x if named_x is None else named_x, y if named_y is None else named_y
        if wrapped := self._unwrapped(operation.receiver if x is None else x):
            return wrapped[0], wrapped[-1] if len(wrapped) > 1 else None
        return x, y

    def _snapshots(self, operation: Operation, x: Any, rows: Rows | None) -> list[Address]:
        return [
            self.state.snapshot(operation.next_address("inputs"), "inputs", array, rows)
            for array in _arrays_in(x) or [x]
            if shape(array)
        ]

    def _start(self, operation: Operation, model: Any, x: Any, y: Any, training: Training) -> None:
        """Take snapshots of all that goes into a fit."""
        rows, snapshot = self._rows(x), self.state.snapshot
        training.snapshots += self._snapshots(operation, x, rows)
        if rows is None:
            self.state.note_lost(x)
        for value in (y, operation.keyword("sample_weight")):
            if shape(value):
                address = operation.next_address("labels")
                training.snapshots.append(snapshot(address, "labels", value, rows))
        settings = scikit_learn.settings_of(model)
        training.snapshots.append(snapshot((operation.execution, "settings"), "settings", settings))
        training.is_baseline = scikit_learn.is_baseline(model)
        if rows is not None and row_count(y) == len(rows):
            label_rows, labels = self._rows(y), np.array(as_array(y))
            training.labels.append((rows if label_rows is None else label_rows, labels))
            self.state.link(rows, label_rows)
            if operation.count == 0 and not self.state.plan:
                training.giveaway = giveaway_column(x, labels)

    def _fit(self, operation: Operation, result: Any, output: Tag | None) -> None:
        receiver, (x, y) = operation.receiver, self._data(operation)
        # Most fits change their receiver. Some leave it alone, and return the model.
        returns_model = result is not receiver and is_predictor(result)
        model = result if returns_model else receiver
        if model is None or (not returns_model and operation.name in estimators.FUNCTIONS):
            return
        old, rows = self.tags.get(model), self._rows(x)
        is_refit = bool(old and (old.model or old.transformers))
        given = [tag for value, tag in operation.inputs if not (is_refit and value is model)]
        combined = self.state.combine_tags(operation.site.id, given)
        tag = Tag(combined.site, basis=row_count(x) or 0, statistics=combined.statistics)
        self.tags.set(model, tag)
        self.state.encoded_levels.update(scikit_learn.encoded_levels(model))
        if scikit_learn.only_encodes(model):
            self.trace.encoders.add(operation.site.id)
            return
        if is_predictor(model):
            continued = old.model if old and estimators.continues_training(operation) else None
            tag.model = self._train(operation, model, x, y, continued)
        statistic = None if rows is None else self.statistics.of(operation, rows)
        if statistic is None:
            return
        tag.statistics |= {(statistic, None)}
        statistic.always_counts = bool(tag.model) or scikit_learn.fills_gaps(model)
        if not tag.model:
            self.statistics.keep_result(operation, statistic, model)
            tag.transformers = (statistic,)
            if output:
                output.statistics = tag.statistics
                output.transformers = (*combined.transformers, statistic)

    def _train(
        self, operation: Operation, model: Any, x: Any, y: Any, training: Training | None
    ) -> Training:
        site, time, rows = operation.site.id, self.state.time, self._rows(x)
        if training is None:
            training = Training(site, type(model).__name__)
            self.trace.trainings.append(training)
        training.learn(np.array([UNKNOWN]) if rows is None else rows, time)
        training.steps += 1
        self._start(operation, model, x, y, training)
        if rows is None:
            return training
        if scikit_learn.is_search(model):
            training.is_search = True
            self.trace.decisions.append(Decision(site, time, row_set(rows), is_search=True))
            folds = Training(site, training.name, snapshots=training.snapshots, is_search=True)
            self.trace.validations.append(self._last_fold(operation, model.cv, model, x, y, folds))
        self._monitor(operation, training, x, rows)
        return training

    def _monitor(self, operation: Operation, training: Training, x: Any, rows: Rows) -> None:
        """Note the validation data that a fit was given."""
        site, time, trained = operation.site.id, self.state.time, row_set(rows)
        for value, _ in operation.inputs:
            value, other = next(iter(self._unwrapped(value)), value), self._rows(value)
            if other is not None and shape(value)[1:] == shape(x)[1:] and shape(x)[1:]:
                unseen = row_set(other) - trained
                if unseen - training.monitored:
                    training.monitored |= unseen
                    inputs = self._snapshots(operation, value, other)
                    validation = Evaluation(training, site, time, set(unseen), inputs, (training,))
                    self.trace.validations.append(validation)
        if training.monitored and estimators.stops_early(operation):
            self.trace.decisions.append(Decision(site, time, training.monitored))

    def _predict(
        self, operation: Operation, training: Training | None, result: Any, tag: Tag | None
    ) -> None:
        is_operator = operation.site.kind == "operator"
        given = (
            operation.operands if is_operator else [self._data(operation)[0], *operation.arguments]
        )
        x = next((value for value in given if self._rows(value) is not None), None)
        rows = self._rows(x)
        if training is None or tag is None or rows is None:
            return
        if not tag.has_rows and row_count(result) == len(rows):  # the input was a data set object
            tag.rows = rows
        prediction = self._prediction(operation, training, x, rows, result)
        if prediction.snapshots:
            self.trace.predictions.append(prediction)
        tag.model, tag.transformers, tag.variant, tag.scores = None, (), (), ()
        tag.predictions = (prediction,)

    def _prediction(
        self, operation: Operation, training: Training, x: Any, rows: Rows, predicted: Any
    ) -> Evaluation:
        """Snapshots are taken only if there are rows that the model has not been trained on."""
        known, snapshots = set(row_set(rows)), []
        if not known <= training.first_seen.keys():
            snapshots = self._snapshots(operation, x, rows)
            if row_count(predicted) == len(rows):
                address = operation.execution, "predictions"
                snapshots.append(self.state.snapshot(address, "predictions", predicted, rows))
        variant = training, training.steps
        return Evaluation(training, operation.site.id, self.state.time, known, snapshots, variant)

    def _score(self, operation: Operation, model: Any, x: Any, y: Any, tag: Tag | None) -> None:
        training, rows = self._training_of(model), self._rows(x)
        if training is None:
            return
        rows = self._rows(y) if rows is None else rows
        if rows is None:
            self.state.note_untraced_score(operation)
            return
        predicted = None
        if operation.count < MOST_EXTRA_PREDICTIONS and shape(x) and hasattr(model, "predict"):
            with generators_untouched():
                predicted = model.predict(x)
            self.tags.set(predicted, self.state.combine(operation))
        evaluation = self._prediction(operation, training, x, rows, predicted)
        if shape(predicted) and shape(y):
            evaluation.answers = Answers(rows, np.array(predicted), np.array(as_array(y)))
        self.state.link(rows, self._rows(y))
        self.trace.evaluations.append(evaluation)
        if tag:
            _make_score(tag, evaluation)

    def _cross_validate(self, operation: Operation, tag: Tag | None) -> None:
        """Cross-validation is checked on its last fold, as every fold gets the same arguments."""
        model, (x, y) = _first_argument(operation), self._data(operation, skip=1)
        if self._rows(x) is None:
            self.state.note_lost(x)
            self.state.note_untraced_score(operation)
            return
        training = Training(operation.site.id, type(model).__name__, is_search=hasattr(model, "cv"))
        self.trace.trainings.append(training)
        self._start(operation, model, x, y, training)
        evaluation = self._last_fold(operation, operation.keyword("cv"), model, x, y, training)
        self.trace.evaluations.append(evaluation)
        if tag and operation.name == "cross_val_predict":
            tag.model, tag.transformers, tag.predictions = None, (), ()
        elif tag:
            _make_score(tag, evaluation)

    def _last_fold(
        self, operation: Operation, cv: Any, model: Any, x: Any, y: Any, training: Training
    ) -> Evaluation:
        rows, site, time = self._rows(x), operation.site.id, self.state.time
        assert rows is not None
        with generators_untouched():
            train, test = scikit_learn.last_fold(cv, model, x, y, operation.keyword("groups"))
        training.learn(rows[train], time)
        tested = set(row_set(rows[test]))
        return Evaluation(training, site, time, tested, [], (training,), row_set(rows))

    def _backward(self, operation: Operation) -> None:
        """The loss depends on inputs, labels and weights alike, so it stands for them all."""
        tag = self.tags.get(operation.receiver)
        if tag is None:
            return
        self.state.combine(operation)
        losses = [loss for score in tag.scores for loss in score.evaluations] or tag.predictions
        value = operation.receiver.detach().reshape(-1)
        address = self.state.snapshot((operation.execution, "loss"), "loss", value)
        for training in {loss.training for loss in losses}:
            training.snapshots.append(address)
            training.steps += 1
        for loss in losses:
            loss.training.learn(np.array(list(loss.rows), np.int64), self.state.time)
            loss.origin.learnt_from = True
            if loss.rows == loss.origin.rows:  # unless the loss masked some rows out
                loss.training.snapshots += loss.snapshots


def _make_score(tag: Tag, evaluation: Evaluation) -> None:
    tag.rows, tag.model, tag.transformers, tag.variant, tag.predictions = None, None, (), (), ()
    tag.scores = (Score(None, frozenset([evaluation])),)


def _first_argument(operation: Operation) -> Any:
    return operation.arguments[0] if operation.arguments else operation.keyword("estimator")


def _is_settings(value: Any) -> bool:
    return isinstance(value, dict) and not _arrays_in(value)


def _arrays_in(value: Any) -> list[Any]:
    """The arrays of a model that takes several inputs, as a short list or a dict."""
    members = list(value.values()) if isinstance(value, dict) else value
    if form(members) != "list" or not 1 < len(members) < 8:
        return []
    return list(members) if all(len(shape(member)) > 1 for member in members) else []
