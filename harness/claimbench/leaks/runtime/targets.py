"""The proxy through which an instrumented script assigns to an item or an attribute."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

IN_PLACE = {
    "Add": operator.iadd, "Sub": operator.isub, "Mult": operator.imul, "Div": operator.itruediv,
    "FloorDiv": operator.ifloordiv, "Mod": operator.imod, "Pow": operator.ipow,
    "MatMult": operator.imatmul, "BitAnd": operator.iand, "BitOr": operator.ior,
    "BitXor": operator.ixor, "LShift": operator.ilshift, "RShift": operator.irshift,
}  # fmt: skip


class Performer(Protocol):
    """Carries out an operation on the script's behalf, and watches it."""

    def perform(self, site: int, function: Callable[..., Any], *operands: Any) -> Any: ...
    def update(self, site: int, current: Any, value: Any) -> Any: ...
    def store(
        self, site: int, function: Callable[..., Any], owner: Any, key: Any, value: Any
    ) -> None: ...


@dataclass
class _Current:
    """What a target holds, on the way to ``+=`` or another augmented assignment."""

    update: Callable[[Any], Any]

    def __iadd__(self, value: Any) -> Any:
        return self.update(value)


class Target:
    """Stands for ``owner`` in ``owner[key] = value`` and ``owner.name += value``."""

    def __init__(
        self, performer: Performer, owner: Any, store: int, load: int = 0, update: int = 0
    ) -> None:
        def read(function: Callable[..., Any], *key: Any) -> _Current:
            current = performer.perform(load, function, owner, *key)
            return _Current(partial(performer.update, update, current))

        def write(function: Callable[..., Any], key: Any, value: Any) -> None:
            performer.store(store, function, owner, key, value)

        object.__setattr__(self, "read", read)
        object.__setattr__(self, "write", write)

    def __getitem__(self, key: Any) -> Any:
        return object.__getattribute__(self, "read")(operator.getitem, key)

    def __getattribute__(self, name: str) -> Any:
        return object.__getattribute__(self, "read")(operator.attrgetter(name))

    def __setitem__(self, key: Any, value: Any) -> None:
        object.__getattribute__(self, "write")(operator.setitem, key, value)

    def __setattr__(self, name: str, value: Any) -> None:
        object.__getattribute__(self, "write")(setattr, name, value)
