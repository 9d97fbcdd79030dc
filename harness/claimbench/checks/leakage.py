"""No leakage, as an experiment: what is fitted must not depend on the test set."""

import copy
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from claimbench.errors import CheckFailed, ClaimbenchError
from claimbench.suite.split import Split, length
from claimbench.suite.stage import using_stages
from claimbench.support.copies import private_copy
from claimbench.support.seeding import seed_globals
from claimbench.support.state import fitted_state

State = dict[str, Any]


def check_no_leakage(pipeline: Any, split: Split, *, rtol: float = 1e-5) -> None:
    """Replace the test inputs, then the test labels, and require the same fitted state.

    ``pipeline`` is a function that takes a `Split` and returns what it fitted: an estimator, a
    torch module, an array, or a dict of them by stage. It may also be a scikit-learn estimator,
    which is fitted on the training part and then applied to the test part.
    """
    fit = _fit_estimator(pipeline) if hasattr(pipeline, "fit") else pipeline

    def state_after(data: Split) -> State:
        seed_globals(0)
        with using_stages(None):
            return dict(fitted_state(fit(private_copy(data))))

    original = state_after(split)
    if not original:
        raise ClaimbenchError("The pipeline returned no fitted state, so nothing can be checked.")
    if moved := _moved(original, state_after(split), rtol):
        raise ClaimbenchError(
            f"{moved[0]} differs between two fits on the same data, which would hide a leak. "
            "Seed the pipeline."
        )
    for part, replaced, may_refuse in _replacements(split):
        try:
            state = state_after(replaced)
        except (ValueError, IndexError, KeyError):
            if may_refuse:
                continue
            raise
        if moved := _moved(original, state, rtol):
            stages = list(dict.fromkeys(name.partition(".")[0] for name in moved))
            others = f" So did {', '.join(stages[1:6])}." * (len(stages) > 1)
            raise CheckFailed(
                f"Leak in {stages[0] or 'the result'}: {moved[0] or 'it'} changed when the test "
                f"{part} were replaced.{others} Fit and select on training or validation data only."
            )


def _fit_estimator(estimator: Any) -> Callable[[Split], Any]:
    def fit(data: Split) -> Any:
        model = copy.deepcopy(estimator)
        model.fit(data.x_train, data.y_train)
        (model.predict if hasattr(model, "predict") else model.transform)(data.x_test)
        return model

    return fit


def _moved(before: State, after: State, rtol: float) -> list[str]:
    def same(old: Any, new: Any) -> bool:
        if old is None or new is None or old.shape != new.shape or old.dtype.kind != new.dtype.kind:
            return False
        if old.dtype.names:
            return all(same(old[field], new[field]) for field in old.dtype.names)
        if old.dtype.kind not in "fc":
            return bool(np.array_equal(old, new, equal_nan=old.dtype.kind in "mM"))
        sizes = np.abs(old[np.isfinite(old)])
        typical = np.median(sizes) if sizes.size else 0  # rounding noise near zero scales with it
        return bool(np.allclose(new, old, rtol=rtol, atol=rtol * typical + 1e-12, equal_nan=True))

    return [name for name in before | after if not same(before.get(name), after.get(name))]


def _replacements(split: Split) -> Iterator[tuple[str, Split, bool]]:
    """Other test parts, and whether a sound pipeline might reject each as invalid."""
    rng, size = np.random.default_rng(0), length(split.x_test)
    borrowed = rng.integers(length(split.x_train), size=size)
    yield "inputs", dataclasses.replace(split, x_test=_take(split.x_train, borrowed)), False
    # Training rows leave a vocabulary or a range as it was, so also try values never seen.
    yield "inputs", dataclasses.replace(split, x_test=_unseen(split.x_test)), True
    if split.y_test is not None:
        for rows, may_refuse in ((rng.permutation(size), False), (np.zeros(size, int), True)):
            yield "labels", dataclasses.replace(split, y_test=_take(split.y_test, rows)), may_refuse


def _take(data: Any, rows: Any) -> Any:
    if hasattr(data, "iloc"):
        return data.iloc[rows]
    if hasattr(data, "tocsr"):
        return data.tocsr()[rows]
    return data[rows] if hasattr(data, "shape") else [data[row] for row in rows]


def _unseen(data: Any) -> Any:
    """Data of the same form, with values outside its range."""
    if isinstance(data, str):
        return f"{data} qz"
    if isinstance(data, list | tuple):
        return [_unseen(item) for item in data]
    if isinstance(data, dict):
        return {key: _unseen(item) for key, item in data.items()}
    if hasattr(data, "iloc"):
        return data.map(_unseen)
    if isinstance(data, np.ndarray) and data.dtype.kind in "OU":
        return np.frompyfunc(_unseen, 1, 1)(data)
    if hasattr(data, "tocsr"):
        return data * 3
    try:
        return data * 3 + 1
    except TypeError:
        return data
