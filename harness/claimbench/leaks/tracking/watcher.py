"""The object that an instrumented script reports to."""

import io
import operator
import threading
import traceback
import types
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

from claimbench.leaks.adapters.tables import separator_of
from claimbench.leaks.adapters.values import form, shape
from claimbench.leaks.runtime.sandbox import Sandbox
from claimbench.leaks.tracking.choices import CHOOSERS, RANKERS, Choices
from claimbench.leaks.tracking.containers import members_of
from claimbench.leaks.tracking.flow import Flow
from claimbench.leaks.tracking.models import Models
from claimbench.leaks.tracking.pins import MOST_SELECTIONS, Pins
from claimbench.leaks.tracking.scene import Operation, Scene
from claimbench.leaks.tracking.scores import Scores
from claimbench.leaks.tracking.sources import Sources
from claimbench.leaks.tracking.tags import Tag

MOST_SAMPLES = 8
"""Executions of one site whose results are kept, to find the line where a leak starts."""
PLAIN = {int, float, bool, str, type(None), types.ModuleType, types.FunctionType}
CSV_MODULES = ("csv", "_csv")
IN_PLACE = {
    "Add": "iadd", "Sub": "isub", "Mult": "imul", "Div": "itruediv", "FloorDiv": "ifloordiv",
    "Mod": "imod", "Pow": "ipow", "MatMult": "imatmul", "BitAnd": "iand", "BitOr": "ior",
    "BitXor": "ixor", "LShift": "ilshift", "RShift": "irshift",
}  # fmt: skip


class ReplayFinished(BaseException):
    """The replay has all that was wanted of it."""


class Watcher:
    slice = slice
    store = operator.setitem

    def __init__(self, scene: Scene, sandbox: Sandbox, test_files: Sequence[str]) -> None:
        self.scene, self.sandbox, self.sites = scene, sandbox, scene.trace.sites
        self.pins = Pins(scene)
        self.sources = Sources(scene, self.pins, test_files)
        self.flow = Flow(scene, self.sources, self.pins)
        self.models, self.scores, self.choices = Models(scene), Scores(scene), Choices(scene)
        self.files: set[str] = set()
        self._stack: list[Operation] = []
        self._counts: Counter[int] = Counter()
        self._thread: int | None = threading.get_ident()

    def begin(self, site: int) -> Operation | None:
        if threading.get_ident() != self._thread:
            return None
        self.scene.time += 1
        operation = Operation(self.sites[site], (site, self._counts[site]), self.scene.time)
        self._counts[site] += 1
        self._stack.append(operation)
        return operation

    def callee(self, site: int, function: Any) -> Any:
        operation = self._current(site)
        if operation is None:
            return function
        operation.callee = function
        is_model = self.models.is_at_work(operation)
        target = function.__init__ if isinstance(function, type) else function  # type: ignore[misc]
        file = getattr(getattr(target, "__code__", None), "co_filename", None)
        operation.is_users = file in self.files and not is_model
        if operation.is_users:
            return function
        self.pins.hold_global_generators(operation)
        if is_model:
            return partial(self._unwatched, function)
        return self.pins.divider(operation, partial(self.flow.as_source, operation)) or function

    def operand(self, site: int, value: Any, keyword: str = "", is_named_test: bool = False) -> Any:
        operation = self._current(site)
        if self.sites[site].is_call and isinstance(value, str | PurePath):
            value = self._path(self.sites[site].name, operation, value)
        if operation is None:
            return value
        if type(value) not in (int, float, types.ModuleType) or operation.site.kind == "index":
            value = self._guarded(self._admit, operation, value, keyword)
        tag = self.scene.tags.get(value) if is_named_test else None
        if tag and tag.rows is not None and operation.key[1] < MOST_SELECTIONS:
            self.scene.trace.named_test.append(tag.rows)
        operation.operands.append(value)
        operation.keywords.append(keyword)
        return value

    def spread(self, site: int, values: Iterable[Any]) -> list[Any]:
        return [self.operand(site, value) for value in self.each(None, values)]

    def spread_keywords(self, site: int, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.operand(site, value, name) for name, value in {**values}.items()}

    def end(self, operation: Operation | None, result: Any) -> Any:
        if operation is None:
            return result
        while self._stack.pop() is not operation:
            pass
        if not self._is_of_interest(operation, result):
            return result
        self.scene.time += 1
        result = self._guarded(self._observe, operation, result)
        if self.scene.plan and self.scene.plan.last in self.scene.trace.samples:
            raise ReplayFinished
        return result

    def each(self, loop: Operation | None, items: Any) -> Any:
        """What a ``for`` runs over. In a comprehension or a call, the operation is not over yet."""
        if threading.get_ident() != self._thread:
            return items
        operation = self._stack.pop() if loop else self._stack[-1]
        return self._guarded(self._iterate, operation, items)

    def _iterate(self, operation: Operation, items: Any) -> Any:
        containers = self.flow.containers
        # Statistics are often gathered while a file is read, so its rows must be known by then.
        if type(items).__module__ in CSV_MODULES:
            items = list(items)
        elif isinstance(items, io.TextIOWrapper) and not separator_of(items := list(items)):
            return items
        is_list = form(items) == "list"
        tag = containers.examine(operation, items) if is_list else self.scene.tags.get(items)
        is_by_column = form(items) == "pandas" and len(shape(items)) == 2
        return containers.each(items, tag) if tag and tag.has_rows and not is_by_column else items

    @staticmethod
    def update(name: str, current: Any, value: Any) -> Any:
        return getattr(operator, IN_PLACE[name])(current, value)

    def _is_of_interest(self, operation: Operation, result: Any) -> bool:
        """Most steps only do arithmetic on counters, or look something up in a module."""
        if type(result) not in PLAIN or operation.site.kind == "store" or operation.ranked_by:
            return True
        tags = self.scene.tags
        return any(type(one) not in PLAIN or tags.get(one) for one in operation.operands)

    def _current(self, site: int) -> Operation | None:
        if threading.get_ident() != self._thread:
            return None
        while self._stack[-1].site.id != site:  # an exception cut these short
            self._stack.pop()
        return self._stack[-1]

    def _unwatched(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """Run a model. What it calls in the user's code is its own business."""
        thread, self._thread = self._thread, None
        try:
            return function(*arguments, **options)
        finally:
            self._thread = thread

    def _guarded(self, step: Any, operation: Operation, value: Any, *more: Any) -> Any:
        """If a step cannot be followed, the script is not at fault, and goes on."""
        try:
            return step(operation, value, *more)
        except Exception as error:
            traceback.print_exc()
            is_vital = any(one.predictions or one.scores for _, one in operation.inputs)
            if is_vital or self.models.is_at_work(operation):
                self.scene.trace.unfollowed = operation.site.id, repr(error)
            return value

    def _path(self, name: str, operation: Operation | None, value: str | PurePath) -> Any:
        module = operation.module if operation else ""
        if operation and operation.callee is None:  # the receiver of a method
            module = "builtins" if isinstance(value, str) else "pathlib"
        if operation and operation.is_users:
            return value
        if module not in ("builtins", "re") or name == "open":
            value = self.sandbox.redirect(value)
        self.sandbox.prepare_call(name, module, value)
        return value

    def _admit(self, operation: Operation, value: Any, keyword: str) -> Any:
        """Lists are examined before they are used, as a replay may have to alter them."""
        site, examine = operation.site, partial(self.flow.containers.examine, operation)
        if site.kind == "index" and operation.operands:
            if form(operation.receiver) == "list":
                examine(operation.receiver)
            return self.pins.hold_key(operation, value)
        if not site.is_call or operation.is_users:
            return value
        is_reader = site.name in ("enumerate", "zip") and type(value).__module__ in CSV_MODULES
        if is_reader or (site.name == "concat" and isinstance(value, Iterator)):
            value = list(value)
        if form(value) in ("list", "other") and operation.callee and site.name != "len":
            self.flow.containers.collect(operation, value)
            operation.inputs.clear()
        self.pins.hold_generator(operation, value)
        if site.name in ("pipe", "assign") and isinstance(value, types.FunctionType):
            return partial(self._on_copy, operation.receiver, value)
        if keyword == "key" and value and (site.name in CHOOSERS or site.name in RANKERS):
            operation.ranked_by = []
            return partial(self._ranking_key, operation.ranked_by, value)
        return value

    def _on_copy(self, table: Any, function: Any, copy: Any, /, *more: Any, **options: Any) -> Any:
        """pandas hands these callbacks a copy of the table."""
        if (tag := self.scene.tags.get(table)) and shape(copy)[:1] == shape(table)[:1]:
            self.scene.tags.set(copy, replace(tag))
        return function(copy, *more, **options)

    def _ranking_key(self, seen: list[Tag], key: Callable[[Any], Any], item: Any) -> Any:
        value = key(item)
        leading = value[0] if form(value) == "list" and value else value
        seen += filter(None, [self.scene.tags.get(leading)])
        return value

    def _observe(self, operation: Operation, result: Any) -> Any:
        self.flow.gather_inputs(operation)
        result, tag = self.flow.follow(operation, result)
        self.models.observe(operation, result, tag)
        if not (tag or operation.inputs or operation.ranked_by):
            return result
        parent = self._stack[-1] if self._stack else None
        if not operation.is_users:
            self.scores.match(operation, result, tag)
            if not (parent and parent.module.startswith(("matplotlib", "seaborn"))):
                self.choices.observe(operation, result, tag)
            result = self.scores.settle(operation, result, tag)
        if parent and _takes_in_steps(parent):
            self.scene.trace.feeds.setdefault(parent.site.id, set()).add(operation.site.id)
        if operation.key[1] < MOST_SAMPLES:
            result = self.pins.hold_labels(operation, result, tag) if tag else result
            self._sample(operation, result)
        return result

    def _sample(self, operation: Operation, result: Any) -> None:
        """Keep the tables and statistics that this operation made."""
        for at, value in enumerate(result[:MOST_SAMPLES] if type(result) is tuple else [result]):
            tag = self.scene.tags.get(value)
            if tag is None or tag.site != operation.site.id or tag.row is not None or tag.hidden:
                continue
            first = self.scene.tags.get(next(iter(members_of(value)), None))
            holds_data = tag.rows is None and first is not None and first.has_rows
            if not holds_data and (form(value) != "other" or isinstance(value, dict | set)):
                self.scene.sample((operation.key, at), value, tag.rows)


def _takes_in_steps(operation: Operation) -> bool:
    """Whether the steps made during it, in a callback or a constructor, flow into its result."""
    is_function = operation.is_users and not isinstance(operation.callee, type)
    return operation.site.kind == "gather" or (operation.site.is_call and not is_function)
