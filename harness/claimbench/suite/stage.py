"""Steps that several runs share, computed once."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, ParamSpec, Protocol, TypeVar

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Stage:
    function: Callable[..., Any]
    on_disk: bool


class StageValues(Protocol):
    def get(self, stage: Stage, arguments: Mapping[str, Any], compute: Callable[[], Any]) -> Any:
        """The stage's value for these arguments, from ``compute`` if it is not yet known."""


_active: ContextVar[StageValues | None] = ContextVar("stage_values", default=None)


@contextmanager
def using_stages(values: StageValues | None) -> Iterator[None]:
    """Take stages from ``values`` within this block. With None, every call computes."""
    token = _active.set(values)
    try:
        yield
    finally:
        _active.reset(token)


def stage(
    *, on_disk: bool = True
) -> Callable[[Callable[Parameters, Value]], Callable[Parameters, Value]]:
    """Compute a pure function once for each distinct content of its arguments.

    The runs of one command share the value, and each caller gets its own copy. Later commands
    share it too if the suite declares its ``inputs``. Outside a run, and inside `timed`, the
    function is simply called.

    Parameters
    ----------
    on_disk : bool
        Pass False for a value that is quicker to compute than to store. It is then kept only
        until its seed is done.

    Examples
    --------
    >>> @stage()
    ... def vocabulary(texts):
    ...     return sorted({word for text in texts for word in text.split()})
    >>> vocabulary(["b a", "a"])
    ['a', 'b']
    """

    def decorate(function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
        declared, signature = Stage(function, on_disk), inspect.signature(function)

        @functools.wraps(function)
        def shared(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Value:
            values = _active.get()
            if values is None:
                return function(*args, **kwargs)
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            value: Value = values.get(declared, call.arguments, lambda: function(*args, **kwargs))
            return value

        return shared

    return decorate
