"""scikit-learn, and the libraries whose estimators derive from its own."""

import copy
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from claimbench.leaks.adapters.columns import levels_of
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import Rows, is_instance, row_count
from claimbench.leaks.runtime.calls import Call

FUNCTIONS = {
    **dict.fromkeys(["train_test_split", "shuffle", "resample"], Role.SPLIT),
    **dict.fromkeys(
        ["cross_val_score", "cross_validate", "cross_val_predict"], Role.CROSS_VALIDATE
    ),
    **dict.fromkeys(["learning_curve", "validation_curve"], Role.CROSS_VALIDATE),
    "split": Role.FOLDS,
}
CURVES = {"roc_curve", "precision_recall_curve", "det_curve"}
METRIC_MODULES = ("_classification", "_regression", "_ranking", "_plot")
ENCODERS = {
    "LabelEncoder",
    "LabelBinarizer",
    "MultiLabelBinarizer",
    "OneHotEncoder",
    "OrdinalEncoder",
}
NOT_SETTINGS = {"random_state", "steps", "cv", "transformers", "transformer_list", "estimators"}


def is_estimator(value: object) -> bool:
    return is_instance(value, "sklearn.base", "BaseEstimator")


def role_of(call: Call) -> Role | None:
    """The role of one of its functions. Those of estimators' methods are in `estimators`."""
    if call.module.removeprefix("sklearn.metrics.").startswith(METRIC_MODULES):
        return Role.METRIC if call.name != "auc" else None
    return FUNCTIONS.get(call.name)


def is_predictor(model: Any) -> bool:
    base = sys.modules["sklearn.base"]
    return bool(
        base.is_classifier(model) or base.is_regressor(model) or base.is_outlier_detector(model)
    )


def is_search(model: Any) -> bool:
    """Whether a fitted model chose its settings by cross-validation."""
    return is_estimator(model) and len(getattr(model, "cv_results_", {}).get("params", ())) > 1


def is_baseline(model: Any) -> bool:
    return type(model).__module__ == "sklearn.dummy"


def settings_of(model: Any) -> dict[str, Any]:
    if not is_estimator(model):
        return {}
    return {
        name: value
        for name, value in model.get_params().items()
        if not is_estimator(value) and name.rpartition("__")[2] not in NOT_SETTINGS
    }


def steps_of(model: Any) -> Iterator[Any]:
    """The estimators that do the work in a fitted pipeline or column transformer."""
    steps = getattr(model, "transformers_", None) or getattr(model, "steps", None)
    if steps is None:
        is_passthrough = getattr(model, "func", True) is None
        yield from [model] if is_estimator(model) and not is_passthrough else []
    for _, step, *_ in steps or ():
        yield from steps_of(step)


def only_encodes(model: Any) -> bool:
    return is_estimator(model) and all(type(step).__name__ in ENCODERS for step in steps_of(model))


def fills_gaps(model: Any) -> bool:
    """Whether it imputes a median or a mode, which a minority of altered rows may not move."""
    strategies = (getattr(step, "strategy", None) for step in steps_of(model))
    return any(strategy in ("median", "most_frequent") for strategy in strategies)


def encoded_levels(model: Any) -> list[frozenset[object]]:
    """The values of each column that a fitted model took for categories."""
    encoders = [step for step in steps_of(model) if type(step).__name__ in ENCODERS]
    columns = [getattr(step, "categories_", [getattr(step, "classes_", [])]) for step in encoders]
    return [levels_of(values) for categories in columns for values in categories]


def last_fold(cv: Any, model: Any, x: Any, y: Any, groups: Any) -> tuple[Rows, Rows]:
    """The positions of the training and test rows in the last fold of a cross-validation."""
    from sklearn.base import is_classifier
    from sklearn.model_selection import check_cv

    cv = None if isinstance(cv, Iterator) else copy.deepcopy(cv)  # an iterator is spent
    splitter = check_cv(cv, y, classifier=is_estimator(model) and is_classifier(model))
    *_, (train, test) = splitter.split(np.zeros(row_count(x) or 0), y, groups)
    return train, test
