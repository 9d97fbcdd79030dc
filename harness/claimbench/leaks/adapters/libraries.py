"""Which adapter speaks for a call, going by the callee that it resolved to."""

import sys
from typing import Any

from claimbench.leaks.adapters import arrays, estimators, plots, pytorch, scikit_learn
from claimbench.leaks.adapters.roles import Role
from claimbench.leaks.adapters.values import form
from claimbench.leaks.runtime.calls import Call

ARRAY_PACKAGES = {"numpy", "pandas", "polars", "pyarrow", "scipy", "torch", "PIL", "cv2"}
KNOWN_PACKAGES = ARRAY_PACKAGES | plots.PACKAGES | sys.stdlib_module_names | {"sklearn", "tqdm", ""}


def role_of(call: Call, is_users: bool) -> Role | None:
    """What a call is for. ``is_users`` says that the callee is defined in the user's files."""
    receiver = call.receiver
    if scikit_learn.is_estimator(receiver) or estimators.is_keras_model(receiver):
        return estimators.role_of(call)
    if is_users:
        return estimators.role_of(call) if estimators.is_users_model(receiver) else None
    if call.package == "sklearn":
        return scikit_learn.role_of(call)
    if call.package in plots.PACKAGES:
        return Role.PLOT
    return arrays.role_of(call) if call.package in KNOWN_PACKAGES else estimators.role_of(call)


def runs_a_network(call: Call) -> bool:
    return pytorch.network_called(call) is not None


def is_predictor(model: Any) -> bool:
    """Whether a fitted object is a model to be scored, as opposed to a step before one."""
    if type(model).__module__.startswith(("sklearn", "imblearn")):
        return scikit_learn.is_predictor(model)
    return hasattr(model, "predict") or hasattr(model, "classify")


def is_wrapper(value: Any) -> bool:
    """Whether an object that a library made from rows may hold them, as a data set does."""
    package = type(value).__module__.partition(".")[0]
    return form(value) == "other" and package not in KNOWN_PACKAGES and package != "__main__"
