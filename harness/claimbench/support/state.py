"""The fitted state of any object, as a flat map from names to values."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from claimbench.support.arrays import as_array

# Clocks and a memory address, which scikit-learn keeps beside what it has learnt.
NOT_LEARNT = ("_fit_time", "_score_time", "refit_time_", "_stop_words_id")


def fitted_state(
    value: Any, name: str = "", _inside: tuple[int, ...] = ()
) -> Iterator[tuple[str, Any]]:
    """Yield ``("codebook.centres_", array)`` and the like, in the order of a pipeline's steps."""
    if value is None or id(value) in _inside or inspect.isclass(value) or inspect.ismodule(value):
        return
    if isinstance(value, str | bytes | int | float | np.generic):
        yield name, np.asarray(value)
    elif _is_array(value):
        yield name, as_array(value).copy()
    else:
        for label, part in _parts(value):
            if not str(label).endswith(NOT_LEARNT):
                path = f"{name}.{label}".strip(".")
                yield from fitted_state(part, path, (*_inside, id(value)))


def _is_array(value: Any) -> bool:
    is_table = hasattr(value, "iloc") and value.ndim == 2
    return hasattr(value, "__array__") and not is_table and as_array(value).dtype != object


def _parts(value: Any) -> list[tuple[object, Any]]:
    if hasattr(value, "named_steps"):
        return list(value.named_steps.items())
    if callable(getattr(value, "state_dict", None)):
        return list(value.state_dict().items())
    if hasattr(value, "get_arrays"):  # a neighbours tree, whose other state counts its queries
        return list(enumerate(value.get_arrays()))
    if hasattr(value, "tocsr"):
        matrix = value.tocsr().sorted_indices()
        return [("data", matrix.data), ("indices", matrix.indices), ("indptr", matrix.indptr)]
    if isinstance(value, Mapping) or (hasattr(value, "iloc") and value.ndim == 2):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return list(enumerate(sorted(value, key=repr)))
    if isinstance(value, list | tuple):
        return list(enumerate(value))
    if hasattr(value, "__array__"):
        return list(enumerate(as_array(value).ravel()))
    if inspect.ismethod(value):
        return [("", value.__self__)]
    if inspect.isfunction(value):
        return list(inspect.getclosurevars(value).nonlocals.items())
    return _pickled_parts(value)


def _pickled_parts(value: Any) -> list[tuple[object, Any]]:
    """What pickle would save: attributes, slots, or a compiled model's own serialised form."""
    try:
        reduced = value.__reduce_ex__(4)
    except TypeError:  # a lock or a file, say
        return []
    if isinstance(reduced, str):
        return []
    _, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
    return [("", state), ("arguments", arguments), *enumerate(items or ()), *(pairs or ())]
