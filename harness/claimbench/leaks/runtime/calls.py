"""One execution of an operation in the script, with its callee and operands."""

import types
from dataclasses import dataclass, field
from typing import Any

from claimbench.leaks.runtime.instrument import Site

Execution = tuple[int, int]
"""A site, and how often it had run before. This names the same moment in every run."""
Address = tuple[Execution, int | str]
"""Where a value that was noted during an execution is kept."""


@dataclass(slots=True)
class Call:
    """A call, or any other operation: an index, an attribute, an operator or a store."""

    site: Site
    count: int
    """How often the site had run before."""
    time: int
    name: str
    """The callee's own name, whatever it was imported as; or that of an attribute or operator."""
    operands: list[Any] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    callee: Any = None
    module: str = ""
    """Where the callee comes from."""
    addresses: int = 0

    def resolve(self, callee: Any) -> None:
        self.callee, self.module = callee, module_of(callee)
        if self.site.kind == "call":
            self.name = str(getattr(callee, "__name__", type(callee).__name__))

    @property
    def execution(self) -> Execution:
        return self.site.id, self.count

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    @property
    def receiver(self) -> Any:
        return None if self.site.kind == "call" or not self.operands else self.operands[0]

    @property
    def arguments(self) -> list[Any]:
        """The positional arguments."""
        values = [value for name, value in self._named_operands() if not name]
        return values[1:] if self.site.kind == "method" else values

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments."""
        return {name: value for name, value in self._named_operands() if name}

    def keyword(self, *names: str) -> Any:
        return next((value for name, value in self._named_operands() if name in names), None)

    def next_address(self, name: str) -> Address:
        self.addresses += 1
        return self.execution, f"{name} {self.addresses}"

    def _named_operands(self) -> "zip[tuple[str, Any]]":
        return zip(self.keywords, self.operands, strict=True)


def module_of(callee: Any) -> str:
    """The module that defines a callable. A compiled method has that of its owner's class."""
    if isinstance(module := getattr(callee, "__module__", None), str):
        return module
    owner = getattr(callee, "__self__", getattr(callee, "__objclass__", callee))
    if owner is None or isinstance(owner, types.ModuleType):
        return getattr(owner, "__name__", "")
    return (owner if isinstance(owner, type) else type(owner)).__module__
