"""No leakage, as an experiment: what is fitted must not depend on the test set."""

import contextlib
import copy
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from claimbench.errors import CheckFailed, ClaimbenchError
from claimbench.leaks.adapters.values import take
from claimbench.leaks.replay.alter import alter_rows
from claimbench.leaks.replay.plan import Alteration, ColumnUses
from claimbench.suite.split import Split, length
from claimbench.suite.stage import using_stages
from claimbench.support.copies import private_copy
from claimbench.support.seeding import seed_globals
from claimbench.support.state import fitted_state

State = dict[str, Any]
NEVER_SEEN = Alteration(new_categories=True, is_harder=True)
REFUSALS = (ValueError, IndexError, KeyError)


def check_no_leakage(pipeline: Any, split: Split, *, rtol: float = 1e-5) -> None:
    """Replace the test inputs, then the test labels, and require the same fitted state.

    Parameters
    ----------
    pipeline : callable or estimator
        A function that takes a `Split` and returns what it fitted: an estimator, a torch module,
        an array, or a dict of them by stage. Or a scikit-learn estimator, which is fitted on the
        training part and then applied to the test part.
    split : Split
        The data to try it on.
    rtol : float
        Relative differences up to this are rounding.

    Raises
    ------
    CheckFailed
        If the fitted state depends on the test part. The message names the stage.

    Examples
    --------
    >>> split = Split(np.arange(20.0) ** 2, np.arange(5.0) ** 2, None, None)
    >>> check_no_leakage(lambda data: data.x_train.mean(), split)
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
        except REFUSALS:
            if may_refuse:
                continue
            raise
        if moved := _moved(original, state, rtol):
            stages = list(dict.fromkeys(name.partition(".")[0] for name in moved))
            others = f" So did {', '.join(stages[1:6])}." if len(stages) > 1 else ""
            raise CheckFailed(
                f"Leak in {stages[0] or 'the result'}: {moved[0] or 'it'} changed when the test "
                f"{part} were replaced.{others} Fit and select on training or validation data only."
            )
    with contextlib.suppress(*REFUSALS):  # to reject the data, it must have read it
        if not _moved(original, state_after(_other_training_part(split)), rtol):
            raise ClaimbenchError(
                "Nothing that was fitted changed with the training part, so nothing was checked. "
                "The pipeline must take its data from its argument."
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
    yield "inputs", dataclasses.replace(split, x_test=take(split.x_train, borrowed)), False
    # Training rows leave a vocabulary or a range as it was, so also try values never seen.
    yield "inputs", dataclasses.replace(split, x_test=_unseen(split.x_test)), True
    if split.y_test is not None:
        for rows, may_refuse in ((rng.permutation(size), False), (np.zeros(size, int), True)):
            yield "labels", dataclasses.replace(split, y_test=take(split.y_test, rows)), may_refuse


def _other_training_part(split: Split) -> Split:
    """The training rows drawn again with replacement, and with other inputs."""
    size = length(split.x_train)
    rows = np.random.default_rng(0).integers(size, size=size)
    y_train = None if split.y_train is None else take(split.y_train, rows)
    return dataclasses.replace(split, x_train=_unseen(take(split.x_train, rows)), y_train=y_train)


def _unseen(data: Any) -> Any:
    """Data of the same form, with values outside its range."""
    return alter_rows(data, np.arange(length(data)), NEVER_SEEN, ColumnUses())
