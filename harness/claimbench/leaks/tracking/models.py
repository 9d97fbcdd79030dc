"""What models are trained on, and what they predict: scikit-learn's way and torch's."""

import copy
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier, is_outlier_detector, is_regressor
from sklearn.model_selection import check_cv

from claimbench.leaks.adapters.values import Rows, form, is_instance, row_count
from claimbench.leaks.tracking.scene import Operation, Scene
from claimbench.leaks.tracking.tags import Score, Tag
from claimbench.leaks.tracking.trace import UNKNOWN, Decision, Evaluation, Slot, Training
from claimbench.support.arrays import as_array

FITS = {"fit", "partial_fit", "fit_transform", "fit_predict"}
PREDICTS = {"predict", "predict_proba", "predict_log_proba", "decision_function", "score_samples"}
CROSS_VALIDATES = {"cross_val_score", "cross_validate", "cross_val_predict"}
NOT_SETTINGS = {"random_state", "steps", "cv", "transformers", "transformer_list", "estimators"}
MOST_FITS = 50


def is_estimator(value: object) -> bool:
    return issubclass(type(value), BaseEstimator)


def network_called(operation: Operation) -> Any:
    """The torch module with parameters that this operation runs, if any."""
    module = operation.receiver if operation.site.name == "forward" else operation.callee
    is_network = is_instance(module, "torch.nn", "Module")
    return module if is_network and next(module.parameters(), None) is not None else None


class Models:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.tags, self.trace = scene, scene.tags, scene.trace

    def is_at_work(self, operation: Operation) -> bool:
        """Whether the callee is a model, whose insides are its own business."""
        name = operation.site.name
        if is_estimator(operation.receiver):
            return name in FITS or name in PREDICTS or name in ("score", "transform")
        return name in CROSS_VALIDATES or network_called(operation) is not None

    def observe(self, operation: Operation, result: Any, tag: Tag | None) -> None:
        name, receiver = operation.site.name, operation.receiver
        if operation.site.kind == "method" and is_estimator(receiver):
            if name in FITS:
                self._fit(operation, tag)
            elif name.removeprefix("staged_") in PREDICTS or name == "score":
                self._predict(operation, self._training_of(receiver), tag)
        elif name in CROSS_VALIDATES and not operation.is_users:
            self._cross_validate(operation, tag)
        elif name == "backward" and form(receiver) == "tensor":
            self._backward(operation)
        elif name == "best_score_" and is_estimator(receiver):
            self.trace.reads_best_score = True
        elif tag and form(result) == "tensor" and tag.has_rows:
            network = network_called(operation)
            network = _bare_weights(operation) if network is None else network
            if network is not None and not (tag.predictions and form(network) == "tensor"):
                self._predict(operation, self._training_of(network, operation), tag)

    def _training_of(self, model: Any, creating: Operation | None = None) -> Training | None:
        """A model with no history, such as one loaded from a file, takes its class's latest."""
        tag, name = self.tags.get(model), type(model).__name__
        if tag and tag.model:
            return tag.model
        if creating and sys.modules["torch"].is_grad_enabled() and getattr(model, "training", True):
            training = Training(creating.site.id, name)
            self.trace.trainings.append(training)
            self.trace.feeds[creating.site.id].update([tag.site] if tag else [])
            self.tags.set(model, Tag(creating.site.id, model=training))
            return training
        alike = [one for one in self.trace.trainings if one.name == name and one.samples]
        return alike[-1] if alike else None

    def _rows(self, value: Any) -> Rows | None:
        tag = self.tags.get(value)
        if tag is None and form(value) == "list" and len(value) == 1:
            tag = self.tags.get(value[0])
        if tag is None or tag.hidden or not tag.has_rows:
            return None
        return tag.rows if tag.row is None else np.full(row_count(value) or 1, tag.row)

    def _data(self, operation: Operation, skip: int = 0) -> tuple[Any, Any]:
        x, y, *_ = *operation.arguments[skip:], None, None
        named_x, named_y = operation.keyword("X", "raw_documents"), operation.keyword("y")
        return x if named_x is None else named_x, y if named_y is None else named_y

    def _sample_input(self, operation: Operation, value: Any, rows: Rows | None) -> Slot:
        slot = self.scene.sample(operation.next_slot("input"), value, rows)
        if (tag := self.tags.get(value)) and tag.fits:
            self.trace.fitted_by[slot] = tag.fits
        return slot

    def _start(self, operation: Operation, model: Any, x: Any, y: Any, training: Training) -> None:
        """Record all that goes into a fit: if none of it moves, nor does what is learnt."""
        rows = self._rows(x)
        for value in (x, y, operation.keyword("sample_weight")):
            if row_count(value) is not None:
                training.samples.append(self._sample_input(operation, value, rows))
        settings = {
            name: value
            for name, value in model.get_params().items()
            if not is_estimator(value) and name.rpartition("__")[2] not in NOT_SETTINGS
        }
        training.samples.append(self.scene.sample((operation.key, "settings"), settings, None))
        label_rows = self._rows(y)
        if rows is not None and row_count(y) == len(rows):
            labelled = rows if label_rows is None else label_rows
            training.labels.append((labelled, np.array(as_array(y))))
            self.scene.link(rows, label_rows)

    def _fit(self, operation: Operation, output: Tag | None) -> None:
        model, (x, y), time = operation.receiver, self._data(operation), self.scene.time
        rows, old = self._rows(x), self.tags.get(model)
        tag = Tag(self.scene.combine(operation).site, basis=row_count(x) or 0)
        self.tags.set(model, tag)
        if _is_predictor(model):
            continued = old.model if old and operation.site.name == "partial_fit" else None
            tag.model = training = continued or Training(operation.site.id, type(model).__name__)
            self.trace.trainings += [training] * (continued is None)
            training.learn(np.array([UNKNOWN]) if rows is None else rows, time)
            training.steps += 1
            self._start(operation, model, x, y, training)
            training.is_search = (
                hasattr(model, "best_params_") and len(model.cv_results_["params"]) > 1
            )
            chosen_on = rows if training.is_search else self._rows(operation.keyword("X_val"))
            if chosen_on is not None:
                judged = frozenset(chosen_on.tolist())
                self.trace.decisions.append(
                    Decision(tag.site, time, judged, is_search=training.is_search)
                )
        if rows is not None and operation.key[1] < MOST_FITS and not tag.model:
            slot = self.scene.sample((operation.key, "fitted"), model, None)
            self.trace.fits[slot], tag.fits = rows, (slot,)
            if output:
                replaced = old.fits if old else ()
                output.fits = (*(one for one in output.fits if one not in replaced), slot)

    def _predict(self, operation: Operation, training: Training | None, tag: Tag | None) -> None:
        operands = operation.operands if operation.site.kind == "operator" else operation.arguments
        tables = (one for one in [*operands, operation.keyword("X")] if self._rows(one) is not None)
        x = next(tables, None)
        rows = self._rows(x)
        if training is None or tag is None or rows is None:
            return
        known = set(rows.tolist()) - {UNKNOWN}
        is_new = not known <= training.first_seen.keys()
        inputs = [self._sample_input(operation, x, rows)] if is_new else []
        variant = training, training.steps
        prediction = Evaluation(
            training, operation.site.id, self.scene.time, known, inputs, variant
        )
        self.trace.predictions += [prediction] * is_new
        tag.model, tag.fits, tag.variant, tag.scores = None, (), (), ()
        tag.predictions = (prediction,)
        if operation.site.name == "score":
            self.scene.link(rows, self._rows(self._data(operation)[1]))
            self.trace.evaluations.append(prediction)
            tag.predictions, tag.scores = (), (Score(None, frozenset([prediction])),)

    def _cross_validate(self, operation: Operation, tag: Tag | None) -> None:
        """Cross-validation is checked on its last fold, as every fold gets the same arguments."""
        model = operation.arguments[0] if operation.arguments else operation.keyword("estimator")
        x, y = self._data(operation, skip=1)
        rows = self._rows(x)
        training = Training(operation.site.id, type(model).__name__, is_search=hasattr(model, "cv"))
        self.trace.trainings.append(training)
        self._start(operation, model, x, y, training)
        if rows is None or tag is None:
            training.learn(np.array([UNKNOWN]), self.scene.time)
            return
        train, test = self._last_fold(operation, model, x, y)
        training.learn(rows[train], self.scene.time)
        tested, pool = set(rows[test].tolist()) - {UNKNOWN}, frozenset(rows.tolist())
        when, inputs = (operation.site.id, self.scene.time), training.samples[:1]
        evaluation = Evaluation(training, *when, tested, inputs, (training,), pool)
        self.trace.evaluations.append(evaluation)
        tag.model, tag.fits, tag.predictions = None, (), ()
        if operation.site.name != "cross_val_predict":
            tag.rows, tag.scores = None, (Score(None, frozenset([evaluation])),)

    def _last_fold(self, operation: Operation, model: Any, x: Any, y: Any) -> tuple[Rows, Rows]:
        cv = operation.keyword("cv")
        cv = None if isinstance(cv, Iterator) else copy.deepcopy(cv)  # an iterator is spent
        splitter = check_cv(cv, y, classifier=is_classifier(model))
        state = np.random.get_state()  # noqa: NPY002
        *_, fold = splitter.split(x, y, operation.keyword("groups"))
        np.random.set_state(state)  # noqa: NPY002
        return fold  # type: ignore[no-any-return]

    def _backward(self, operation: Operation) -> None:
        """The loss depends on inputs, labels and weights alike, so it stands for them all."""
        tag = self.tags.get(operation.receiver)
        if tag is None:
            return
        self.scene.combine(operation)
        losses = [one for score in tag.scores for one in score.evaluations] or list(tag.predictions)
        slot = self.scene.sample((operation.key, "loss"), operation.receiver.detach().reshape(-1))
        for training in {one.training for one in losses}:
            training.samples.append(slot)
            training.steps += 1
        for one in losses:
            one.training.learn(np.array(list(one.rows), np.int64), self.scene.time)
            prediction = one.prediction or one
            prediction.learnt_from = True
            if one.rows == prediction.rows:  # unless the loss masked some rows out
                one.training.samples += one.inputs


def _is_predictor(model: Any) -> bool:
    return bool(is_classifier(model) or is_regressor(model) or is_outlier_detector(model))


def _bare_weights(operation: Operation) -> Any:
    """The weights of a model that is written without `nn.Module`."""
    tensors = (one for one in operation.operands if form(one) == "tensor")
    return next((one for one in tensors if one.requires_grad and one.is_leaf), None)
