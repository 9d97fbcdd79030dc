"""Models of any library, or the user's own, that go by the usual names: ``fit`` and ``predict``.

This covers Keras, XGBoost, LightGBM and statsmodels with no knowledge of their insides. What such
a model does with the test rows shows in its predictions for the witnesses.
"""

import types
from typing import Any

from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import form, is_instance
from claimbench.leaks.runtime.calls import Call

METHODS = {
    **dict.fromkeys(["fit", "partial_fit", "fit_transform", "fit_predict", "adapt"], Role.FIT),
    **dict.fromkeys(["fit_on_texts", "train_on_batch", "fit_regularized"], Role.FIT),
    **dict.fromkeys(["predict", "predict_proba", "predict_log_proba"], Role.PREDICT),
    **dict.fromkeys(["decision_function", "score_samples", "predict_on_batch"], Role.PREDICT),
    **dict.fromkeys(["score", "evaluate"], Role.SCORE),
    **dict.fromkeys(["fit_resample", "fit_sample"], Role.RESAMPLE),
    "transform": Role.TRANSFORM,
}
FUNCTIONS = {"train": Role.FIT, "cv": Role.CROSS_VALIDATE}


def role_of(call: Call) -> Role | None:
    if call.site.kind == "call" or isinstance(call.receiver, types.ModuleType | type):
        return FUNCTIONS.get(call.name)
    return METHODS.get(call.name.removeprefix("staged_"))


def is_users_model(value: Any) -> bool:
    """Whether an object of the user's own class has ``fit(x, y)`` and ``predict``."""
    code = getattr(getattr(type(value), "fit", None), "__code__", None)
    return code is not None and code.co_argcount >= 3 and hasattr(type(value), "predict")


def is_keras_model(value: Any) -> bool:
    return is_instance(value, "keras", "Model")


def continues_training(call: Call) -> bool:
    """Whether a fit adds to what the model has learnt, as opposed to starting again."""
    return call.name == "partial_fit" or is_keras_model(call.receiver)


def stops_early(call: Call) -> bool:
    """Whether a fit is steered by its score on the validation data that it was given."""
    callbacks = call.keyword("callbacks")
    steering = [
        callback
        for callback in (callbacks if form(callbacks) == "list" else [callbacks])
        if str(getattr(callback, "monitor", "val")).startswith("val")
    ]
    settings = [call.options, *(value for value in call.arguments if isinstance(value, dict))]
    settings += [getattr(owner, "__dict__", {}) for owner in (call.receiver, *steering)]
    return any(
        name == "patience" or ("stopping_round" in str(name) and bool(value))
        for group in settings
        for name, value in group.items()
    )
