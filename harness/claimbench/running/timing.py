"""Timing for experiments."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from claimbench.suite.metrics import Duration, Measured
from claimbench.suite.stage import using_stages

_is_shared = ContextVar("is_shared", default=False)


class NeedsQuiet(BaseException):
    """A timing was asked for beside other work. Its run is made again later, alone."""


@contextmanager
def sharing_the_machine() -> Iterator[None]:
    token = _is_shared.set(True)
    try:
        yield
    finally:
        _is_shared.reset(token)


def timed(action: Callable[[], object], *, repeats: int = 5, warmup: int = 1) -> Measured:
    """The median seconds that ``action`` takes after warming up, with the stage cache off.

    Parameters
    ----------
    action : callable
        Takes no arguments. On a GPU, it must wait for its own work to finish.
    repeats : int
        How many calls are timed.
    warmup : int
        How many calls come before those.

    Examples
    --------
    >>> timed(lambda: sorted(range(1000)), repeats=3) > 0
    True
    """
    if _is_shared.get():
        raise NeedsQuiet
    seconds = []
    with using_stages(None):
        for _ in range(warmup + repeats):
            started = time.perf_counter()
            action()
            seconds.append(time.perf_counter() - started)
    return Duration(statistics.median(seconds[warmup:]))
