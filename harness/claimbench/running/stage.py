"""Steps that several runs share, computed once."""

import copy
import dataclasses
import functools
import inspect
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

import numpy as np

from claimbench.running.store import Store
from claimbench.suite.sources import calling_file, code_hash
from claimbench.support.environment import current_environment
from claimbench.support.fingerprint import digest

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")


@dataclasses.dataclass
class StageCache:
    store: Store | None
    memory: dict[str, Any] = dataclasses.field(default_factory=dict)

    def get(self, key: str, compute: Callable[[], Value], on_disk: bool) -> Value:
        if key not in self.memory:
            self.memory[key] = self._fetch(key, compute) if on_disk else compute()
        return private_copy(self.memory[key])  # type: ignore[no-any-return]

    def _fetch(self, key: str, compute: Callable[[], Value]) -> Any:
        if self.store is None:
            return compute()
        try:
            return self.store.load_stage(key)
        except KeyError:
            pass
        with self.store.inputs.watching():
            value = compute()
        self.store.save_stage(key, value)
        return value


_active: ContextVar[StageCache | None] = ContextVar("stage_cache", default=None)


@contextmanager
def using_stages(cache: StageCache | None) -> Iterator[None]:
    token = _active.set(cache)
    try:
        yield
    finally:
        _active.reset(token)


def stage(
    *, on_disk: bool = True
) -> Callable[[Callable[Parameters, Value]], Callable[Parameters, Value]]:
    """Compute a pure function once for each distinct content of its arguments.

    A value stays in memory until its seed is done. Pass ``on_disk=False`` for one that is quicker
    to compute than to store. Outside a run, and inside `timed`, the function is simply called.
    """
    declared_in = calling_file()

    def decorate(function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
        code, signature = code_hash(function, declared_in), inspect.signature(function)

        @functools.wraps(function)
        def cached(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Value:
            cache = _active.get()
            if cache is None:
                return function(*args, **kwargs)
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            # A nested function may close over anything, so only its own calls can share a value.
            lasting = code is not None and "<locals>" not in function.__qualname__
            identity = (code, function.__qualname__) if lasting else str(token)
            key = digest(identity, call.arguments, current_environment().fingerprint)
            return cache.get(key, lambda: function(*args, **kwargs), on_disk and lasting)

        token = uuid.uuid4()
        return cached

    return decorate


def private_copy(value: Any) -> Any:
    """A copy that one run may change without affecting the next. Read-only arrays are shared."""
    if isinstance(value, np.ndarray):
        return value.copy(order="K") if value.flags.writeable else value
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value) in (list, tuple):
        return type(value)(map(private_copy, value))
    if dataclasses.is_dataclass(value) and hasattr(value, "__dict__"):
        clone = copy.copy(value)
        if clone is not value:
            vars(clone).update({name: private_copy(item) for name, item in vars(value).items()})
        return clone
    return copy.deepcopy(value)
