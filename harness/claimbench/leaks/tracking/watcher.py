"""The object that an instrumented script reports to."""

import io
import os
import threading
import traceback
import types
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from claimbench.leaks.adapters import arrays, libraries, plots, scikit_learn
from claimbench.leaks.adapters.roles import MODEL_ROLES, Role
from claimbench.leaks.adapters.values import form, is_array, row_count, shape
from claimbench.leaks.runtime.calls import Call, module_of
from claimbench.leaks.runtime.instrument import SITE_BITS, SiteKind
from claimbench.leaks.runtime.sandbox import Sandbox
from claimbench.leaks.runtime.targets import IN_PLACE, Target
from claimbench.leaks.tracking.data_files import DataFiles
from claimbench.leaks.tracking.idling import Idling
from claimbench.leaks.tracking.observer import Observer
from claimbench.leaks.tracking.sources import Sources
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Tag

FIRST_FEW = 4
"""Executions of a site before which the random generators are held, or idle steps woken."""
PLAIN = {int, float, bool, str, type(None), types.ModuleType, types.FunctionType}
LONGEST_PATH = 1024


class ReplayFinished(BaseException):
    """The replay has all that was wanted of it."""


class Watcher:
    """Gathers each operation's callee and operands, and hands it to an `Observer` when it ends."""

    slice = slice

    def __init__(self, state: RunState, sandbox: Sandbox, test_files: Sequence[str]) -> None:
        self.state, self.sandbox, self.sites = state, sandbox, state.trace.sites
        self.files = DataFiles(state, sandbox)
        self.sources = Sources(state, self.files, test_files)
        self.observer = Observer(state, self.sources)
        self.containers = self.observer.flow.containers
        self.selections = self.observer.flow.placement.selections
        self.idling = Idling()
        self.idle = self.idling.idle
        self.users_files: set[str] = set()
        self._stack: list[Operation] = []
        self._counts: Counter[int] = Counter()
        self._thread: int | None = threading.get_ident()
        """The thread that is watched, or None during a pause."""

    def begin(self, site: int) -> Operation | None:
        known = self.sites[site]
        if threading.get_ident() != self._thread:
            if self._thread is None:  # a model's own code may as well run at full speed
                self.idling.no_data(known.step)
            return None
        self.state.time += 1
        operation = Operation(known, self._counts[site], self.state.time, known.name)
        self._counts[site] += 1
        self._stack.append(operation)
        return operation

    def callee(self, site: int, function: Any) -> Any:
        """The function to call: the script's own, or a wrapper round it."""
        operation = self._current(site)
        if operation is None:
            self._note_other_thread(site, function)
            return function
        operation.resolve(function)
        is_users = self._is_users(function)
        operation.role = libraries.role_of(operation, is_users)
        is_model = operation.role in MODEL_ROLES or libraries.runs_a_network(operation)
        operation.is_users = is_users and not is_model
        if operation.is_users:
            if operation.count < FIRST_FEW:
                self.idling.wake()
            return function
        if operation.count < FIRST_FEW or operation.role in (Role.FIT, Role.RESAMPLE):
            self.state.recorder.hold_global_generators(operation)
        if isinstance(operation.receiver, PurePath):
            self._open(operation, operation.receiver)
        elif arrays.READER.search(operation.name) and operation.package == "sklearn":
            self.files.read_back = None
        if is_model:
            return partial(self._run_model, function)
        if operation.role is Role.PLOT and self.state.plan:
            is_skipped = self.state.plan.skips_plots and plots.can_be_skipped(operation)
            return _do_nothing if is_skipped else partial(_forgiving, function)
        as_source = partial(self.observer.flow.as_source, operation)
        replacement = self.selections.replacement(operation, as_source)
        return replacement or self.observer.statistics.outvoting(operation) or function

    def operand(self, site: int, value: Any, keyword: str = "") -> Any:
        operation = self._current(site)
        if self.sites[site].is_call and isinstance(value, str | PurePath):
            value = self._path(self.sites[site].name, operation, value)
        if operation is None:
            return value
        if operation.name == "concat" and isinstance(value, Iterator):
            value = list(self.each(None, value))  # so that its pieces can be looked at
        if type(value) not in (int, float, types.ModuleType) or operation.site.kind == "index":
            value = self._guarded(self._admit, operation, value, keyword)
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
            self.idling.no_data(operation.site.step)
            return result
        self.state.time += 1
        parent = self._stack[-1] if self._stack else None
        result = self._guarded(self.observer.observe, operation, result, parent)
        if operation.paths:
            self.files.after_call(operation)
        self._weigh(operation, result)
        if self.state.plan and self.state.plan.last in self.state.trace.snapshots:
            raise ReplayFinished
        return result

    def each(self, loop: Operation | None, items: Any) -> Any:
        """What a ``for`` runs over. In a comprehension or a call, the operation is not over yet."""
        if threading.get_ident() != self._thread:
            return items
        operation = self._stack.pop() if loop else self._stack[-1]
        watched = self._guarded(self._iterate, operation, items)
        if watched is items:
            self.idling.no_data(operation.site.step)
        else:
            self.idling.vital(operation.site.step)
        return watched

    def target(self, owner: Any, *sites: int) -> Any:
        return Target(self, owner, *sites)

    def perform(self, site: int, function: Callable[..., Any], *operands: Any) -> Any:
        operation = self.begin(site)
        return self.end(operation, function(*(self.operand(site, value) for value in operands)))

    def update(self, site: int, current: Any, value: Any) -> Any:
        return self.perform(site, IN_PLACE[self.sites[site].name], current, value)

    def store(
        self, site: int, function: Callable[..., Any], owner: Any, key: Any, value: Any
    ) -> None:
        is_item = function is not setattr or (isinstance(owner, pd.DataFrame) and key in owner)
        operation = self.begin(site) if is_item else None
        if operation is None:
            if not is_item and self.state.tags.get(value) is None:
                self.idling.no_data(self.sites[site].step)
            function(owner, key, value)
            return
        operation.operands, operation.keywords = [owner, key, value], ["", "", ""]
        if is_array(value):  # its rows were held, so their places must be too
            operation.operands[1] = key = self._guarded(self.selections.hold_key, operation, key)
        self.end(operation, function(owner, key, value))

    def _current(self, site: int) -> Operation | None:
        if threading.get_ident() != self._thread:
            return None
        while self._stack[-1].site.id != site:  # an exception cut these short
            self._stack.pop()
        return self._stack[-1]

    def _is_users(self, function: Any) -> bool:
        target = function.__init__ if isinstance(function, type) else function  # type: ignore[misc]
        return getattr(getattr(target, "__code__", None), "co_filename", None) in self.users_files

    def _note_other_thread(self, site: int, function: Any) -> None:
        if self._thread is None:
            return
        call = Call(self.sites[site], 0, 0, self.sites[site].name)
        call.operands.append(getattr(function, "__self__", None))
        call.resolve(function)
        if libraries.role_of(call, self._is_users(function)) in MODEL_ROLES:
            self.state.trace.unfollowed[site] = "it runs in another thread"

    def _is_of_interest(self, operation: Operation, result: Any) -> bool:
        """Most steps only do arithmetic on counters, or look something up in a module."""
        if type(result) not in PLAIN or operation.site.kind == "store" or operation.ranked_by:
            return True
        get = self.state.tags.get
        return bool(operation.paths) or any(
            type(value) not in PLAIN or get(value) for value in operation.operands
        )

    def _weigh(self, operation: Operation, result: Any) -> None:
        """Tell `idling` how much this operation mattered."""
        tags = [tag for _, tag in operation.inputs]
        tags += filter(None, [self.state.tags.get(result)])
        step = operation.site.step
        places_rows = (operation.site.kind == "store" or operation.name == "append") and (
            self.state.loop or any(tag.row is not None for tag in tags)
        )
        is_scored = any(tag.model or tag.predictions or tag.scores for tag in tags)
        if operation.role or operation.paths or places_rows or is_scored:
            self.idling.vital(step)
        elif any(tag.basis or tag.has_rows for tag in tags):
            self.idling.arithmetic(step, max(self.sources.largest, len(self.state.trace.sources)))
        else:
            self.idling.no_data(step)

    def _run_model(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """What a model calls in the user's code is its own business, and may go idle meanwhile."""
        idle_before = set(self.idle)
        try:
            return self._paused(function, *arguments, **options)
        finally:
            self.idle &= idle_before

    def _paused(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        thread, self._thread = self._thread, None
        try:
            return function(*arguments, **options)
        finally:
            self._thread = thread

    def _guarded(self, step: Any, operation: Operation, value: Any, *more: Any) -> Any:
        """If a step cannot be followed, the script is not at fault, and goes on."""
        try:
            return self._paused(step, operation, value, *more)
        except Exception as error:
            traceback.print_exc()
            is_scored = any(tag.predictions or tag.scores for _, tag in operation.inputs)
            if operation.role in MODEL_ROLES or (is_scored and operation.role is not Role.PLOT):
                self.state.trace.unfollowed[operation.site.id] = repr(error)
            return value

    def _path(self, name: str, operation: Operation | None, value: str | PurePath) -> Any:
        """Point an operand that may be a path into the mirror."""
        if operation and operation.is_users:
            return value
        is_receiver = operation is not None and operation.callee is None
        name, module = (operation.name, operation.module) if operation else (name, "")
        if is_receiver:
            module = "builtins" if isinstance(value, str) else "pathlib"
        if module not in ("builtins", "re") or name == "open":
            value = self.sandbox.redirect(value)
            self.sandbox.prepare_call(name, module, value)
            if operation and not is_receiver:
                self._open(operation, value)
        return value

    def _open(self, operation: Operation, name: str | PurePath) -> None:
        text = str(name).removeprefix("sqlite:///")
        if len(text) < LONGEST_PATH and "\0" not in text and Path(text).suffix[1:].isalnum():
            path = Path(os.path.abspath(text))  # noqa: PTH100, as links must not be followed
            operation.paths += (path,)
            self._guarded(self.files.before_call, operation, path)

    def _iterate(self, operation: Operation, items: Any) -> Any:
        is_list = form(items) == "list"
        tag = self.containers.examine(operation, items) if is_list else self.state.tags.get(items)
        if isinstance(items, range) and self.state.measured:  # as in range(len(table))
            table, time = self.state.measured
            tag = (
                table
                if time > operation.time and items == range(row_count(table.rows) or 0)
                else None
            )
        if tag and tag.has_rows:
            is_by_column = form(items) in ("pandas", "frame") and len(shape(items)) == 2
            return items if is_by_column else self.containers.each(items, tag)
        if self.files.recent and isinstance(items, Iterator):
            return self.sources.each_record(operation, items)
        return items

    def _admit(self, operation: Operation, value: Any, keyword: str) -> Any:
        """Lists are examined before they are used, as a replay may have to alter them."""
        name = operation.name
        if operation.site.kind == "index" and operation.operands:
            if form(operation.receiver) == "list":
                self.containers.examine(operation, operation.receiver)
            return self.selections.hold_key(operation, value)
        if not operation.site.is_call or operation.is_users:
            return value
        if isinstance(value, io.IOBase) and isinstance(getattr(value, "name", None), str):
            self._open(operation, value.name)  # type: ignore[attr-defined]
        if operation.count < FIRST_FEW:
            self.state.recorder.hold_generator(operation, value)
        if operation.callee is None:  # the receiver of a method
            return value
        if form(value) in ("list", "other") and name != "len":
            self.containers.collect(operation, value)
            operation.inputs.clear()
        if not callable(value):
            return value
        if name in ("pipe", "assign") and isinstance(value, types.FunctionType):
            return partial(self._on_copy, operation.receiver, value)
        if keyword == "key" and (name in arrays.CHOOSERS or name in arrays.RANKERS):
            operation.ranked_by = []
            return partial(self._ranking_key, operation.ranked_by, value)
        return self._mapped(operation, value) if name in ("map", "apply") else value

    def _mapped(self, operation: Operation, function: Any) -> Any:
        """Make visible each call of a library function, as in ``map(pd.read_csv, files)``."""
        is_reader = arrays.READER.search(getattr(function, "__name__", ""))
        is_library = not self._is_users(function) and module_of(function) != "builtins"
        is_fit = scikit_learn.is_estimator(getattr(function, "__self__", None))
        if not is_library or not (is_reader or is_fit or operation.module == "builtins"):
            return function
        site = operation.site.id | 1 << SITE_BITS - 1
        kind: SiteKind = "method" if is_fit else "call"
        self.sites[site] = replace(
            operation.site, id=site, kind=kind, name=getattr(function, "__name__", "")
        )

        def call(*items: Any, **options: Any) -> Any:
            mapped = self.begin(site)
            if is_fit:
                self.operand(site, function.__self__)
            callee = self.callee(site, function)
            return self.end(
                mapped, callee(*(self.operand(site, item) for item in items), **options)
            )

        return call

    def _on_copy(self, table: Any, function: Any, copy: Any, /, *more: Any, **options: Any) -> Any:
        """pandas hands these callbacks a copy of the table."""
        if (tag := self.state.tags.get(table)) and shape(copy)[:1] == shape(table)[:1]:
            self.state.tags.set(copy, replace(tag))
        return function(copy, *more, **options)

    def _ranking_key(self, seen: list[Tag], key: Callable[[Any], Any], item: Any) -> Any:
        value = key(item)
        leading = value[0] if form(value) == "list" and value else value
        seen += filter(None, [self.state.tags.get(leading)])
        return value


def _do_nothing(*arguments: Any, **options: Any) -> None:
    pass


def _forgiving(plot: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """A plot that cannot stand altered data need not end the replay."""
    try:
        return plot(*arguments, **options)
    except Exception:
        return None
