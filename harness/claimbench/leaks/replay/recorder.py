"""What the first run records and a replay plays back, so that only the data differs."""

import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from claimbench.leaks.adapters.values import is_instance, shape
from claimbench.leaks.replay.plan import Plan
from claimbench.leaks.runtime.calls import Address, Call

MOST_RECORDED = 500
"""Executions of one site."""
Value = TypeVar("Value")


class Recorder:
    """Records when there is no plan, and plays back when there is one."""

    def __init__(self, plan: Plan | None) -> None:
        self.is_replay = plan is not None
        self.recording: dict[Address, Any] = plan.recording if plan else {}

    def hold(self, address: Address, compute: Callable[[], Value]) -> Value:
        """What ``compute`` gave in the first run."""
        if self.is_replay and address in self.recording:
            return self.recording[address]  # type: ignore[no-any-return]
        value = compute()
        (_, count), _ = address
        if not self.is_replay and count < MOST_RECORDED:
            self.recording[address] = value
        return value

    def restore(self, address: Address, value: Value) -> Value:
        """The pickled value that the first run left here, if any, in place of this one."""
        if not self.is_replay or address not in self.recording:
            return value
        held = pickle.loads(self.recording[address])
        return held if type(held) is type(value) and shape(held) == shape(value) else value

    def hold_global_generators(self, call: Call) -> None:
        _set_global_states(self.hold(call.next_address("random"), _global_states))

    def hold_generator(self, call: Call, value: Any) -> None:
        """If an operand is a random generator, put it in the state that it had in the first run."""
        if type(value) is np.random.Generator:
            bits = value.bit_generator
            bits.state = self.hold(call.next_address("generator"), lambda: bits.state)
        elif type(value) is random.Random:
            value.setstate(self.hold(call.next_address("generator"), value.getstate))
        elif type(value) is np.random.RandomState or is_instance(value, "torch", "Generator"):
            value.set_state(self.hold(call.next_address("generator"), value.get_state))


@contextmanager
def generators_untouched() -> Iterator[None]:
    """For a call that the script itself does not make."""
    states = _global_states()
    try:
        yield
    finally:
        _set_global_states(states)


def _global_states() -> tuple[Any, ...]:
    torch = sys.modules.get("torch")
    torch_state = torch.get_rng_state().numpy() if torch else None
    return random.getstate(), np.random.get_state(), torch_state  # noqa: NPY002


def _set_global_states(states: tuple[Any, ...]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002
    if (torch := sys.modules.get("torch")) and states[2] is not None:
        torch.set_rng_state(torch.from_numpy(states[2]))
