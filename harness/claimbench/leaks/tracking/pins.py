"""What a replay holds still: random numbers, and which rows go where."""

import copy
import pickle
import random
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from claimbench.leaks.adapters.values import (
    Rows,
    form,
    index_of,
    is_array,
    is_instance,
    row_count,
    shape,
    take,
)
from claimbench.leaks.tracking.lineage import BY_POSITION, SELECTIONS, is_mask, select
from claimbench.leaks.tracking.scene import Operation, Scene
from claimbench.leaks.tracking.tags import Input, Tag
from claimbench.leaks.tracking.trace import Filter, Slot, Source

MOST_RANDOM, MOST_SELECTIONS = 4, 200
"""How many executions of one site are pinned."""
SPLITTERS = {"train_test_split", "shuffle", "resample"}
FILTERS = {"query", "drop", "delete", "compress"}


class Pins:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.offers: dict[Slot, tuple[bytes, Source]] = {}
        """Generated values, to be pinned if they turn out to be the data."""
        self.possible_labels: dict[Slot, tuple[Any, Rows]] = {}

    def hold(self, slot: Slot, compute: Callable[[], Any]) -> Any:
        """What ``compute`` gave in the first run."""
        plan = self.scene.plan
        if plan and slot in plan.pins:
            return plan.pins[slot]
        value = compute()
        if not plan and slot[0][1] < MOST_SELECTIONS:
            self.scene.trace.pins[slot] = value
        return value

    def offer(self, slot: Slot, value: Any, source: Source) -> None:
        self.offers[slot] = pickle.dumps(value), source  # only a run can load the user's classes

    def hold_labels(self, operation: Operation, value: Any, tag: Tag) -> Any:
        """A column computed from generated data, which may be where its classes are made up."""
        slot, source = (operation.key, "labels"), self.scene.source_of(tag)
        if self.scene.plan and slot in self.scene.plan.pins:
            value = self.restore(slot, value)
            self.scene.tags.set(value, tag)
        elif source and source.generated and tag.rows is not None and operation.inputs:
            is_column = is_array(value) and shape(value) == tag.rows.shape
            if is_column and not getattr(value, "requires_grad", False):
                self.possible_labels[slot] = copy.deepcopy(value), tag.rows
        return value

    def restore(self, slot: Slot, value: Any) -> Any:
        if not self.scene.plan or slot not in self.scene.plan.pins:
            return value
        held = pickle.loads(self.scene.plan.pins[slot])
        return held if type(held) is type(value) and shape(held) == shape(value) else value

    def hold_global_generators(self, operation: Operation) -> None:
        if operation.key[1] >= MOST_RANDOM:
            return
        slot = partial(operation.next_slot, "random")
        random.setstate(self.hold(slot(), random.getstate))
        np.random.set_state(self.hold(slot(), np.random.get_state))  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            torch.set_rng_state(self.hold(slot(), torch.get_rng_state))

    def hold_generator(self, operation: Operation, value: Any) -> None:
        if operation.key[1] >= MOST_RANDOM:
            return
        slot = partial(operation.next_slot, "generator")
        if type(value) is np.random.Generator:
            value.bit_generator.state = self.hold(slot(), lambda: value.bit_generator.state)
        elif type(value) is random.Random:
            value.setstate(self.hold(slot(), value.getstate))
        elif type(value) is np.random.RandomState or is_instance(value, "torch", "Generator"):
            value.set_state(self.hold(slot(), value.get_state))

    def hold_key(self, operation: Operation, key: Any) -> Any:
        """The key of ``data[key]``, if it picks rows."""
        data = operation.receiver
        tag = self.scene.tags.get(data)
        if tag is None or tag.rows is None or operation.key[1] >= MOST_SELECTIONS:
            return key
        first = key[0] if isinstance(key, tuple) and key else key
        if not (shape(first) or isinstance(first, slice)):
            return key
        if not shape(select(data, tag, key, tag.rows)):
            return key
        if is_mask(first):
            first = np.array(first)
            self.scene.trace.filters[operation.key] = Filter(tag.rows, first)
        choice = len(tag.rows), copy.copy(first)
        size, held = self.hold((operation.key, "key"), lambda: choice)
        if not self.scene.plan or size != len(tag.rows):
            return key
        if shape(held) == shape(key):
            self.scene.tags.set(held, self.scene.tags.get(key))
        return (held, *key[1:]) if isinstance(key, tuple) else held

    def hold_selection(
        self, operation: Operation, table: Input, result: Any, rows: Rows
    ) -> tuple[Any, Rows]:
        """The rows that a call such as ``df.sample`` or ``df.query`` picked from its input."""
        name, (data, tag) = operation.site.name, table
        if name == "duplicated":  # altering a row must not bring back its copies
            return self.hold((operation.key, name), result.copy), rows
        data = data.obj if tag.hidden and name == "sample" else data  # the table behind a groupby
        picks = name in SELECTIONS or name in BY_POSITION
        if not picks or tag.rows is None or rows is tag.rows or not is_array(data):
            return result, rows
        if name in FILTERS:
            self.scene.trace.filters[operation.key] = Filter(tag.rows, np.isin(tag.rows, rows))
        held, labels = self.hold((operation.key, "rows"), lambda: (rows, index_of(result)))
        places = dict(zip(tag.rows.tolist(), range(len(tag.rows)), strict=True))
        is_plain = type(data) is type(result) and shape(data)[1:] == shape(result)[1:]
        if np.array_equal(held, rows) or not is_plain or not places.keys() >= set(held.tolist()):
            return result, rows
        result = take(data, np.array([places[row] for row in held.tolist()], np.int64))
        return (result if labels is None else result.set_axis(labels)), held

    def divider(
        self, operation: Operation, as_source: Callable[[Any], Any]
    ) -> Callable[..., Any] | None:
        """A stand-in for a function that splits or shuffles. It works on positions."""
        name, module, function = operation.site.name, operation.module, operation.callee
        if module.startswith("sklearn") and getattr(function, "__name__", "") in SPLITTERS:
            return partial(self._divide, operation, as_source)
        if module.startswith("sklearn") and name == "split":
            return partial(self._folds, operation)
        if name == "shuffle" and "random" in module:
            return partial(self._shuffle, operation)
        return None

    def _divide(self, operation: Operation, as_source: Any, *arrays: Any, **options: Any) -> Any:
        function, sizes = operation.callee, {row_count(one) or 0 for one in arrays}
        if len(sizes) != 1 or 0 in sizes:
            return function(*arrays, **options)
        slot = operation.key, f"positions of {sizes}"
        parts = self.hold(slot, lambda: function(np.arange(max(sizes)), **options))
        operation.parts = parts if isinstance(parts, list) else [parts]
        operation.divided = [as_source(one) for one in arrays]
        pieces = [take(array, part) for array in operation.divided for part in operation.parts]
        return pieces if len(pieces) > 1 else pieces[0]

    def _folds(self, operation: Operation, *data: Any, **more: Any) -> Any:
        split = partial(operation.callee, *data, **more)
        return iter(self.hold((operation.key, "folds"), lambda: list(split())))

    def _shuffle(self, operation: Operation, data: Any, **options: Any) -> None:
        shuffle, tag = operation.callee, self.scene.tags.get(data)
        if tag is None or tag.rows is None or options or form(data) not in ("list", "array"):
            shuffle(data, **options)
            return

        def permutation() -> Rows:
            positions = np.arange(len(data))
            shuffle(positions)
            return positions

        order = self.hold((operation.key, f"order of {len(data)}"), permutation)
        data[:], tag.rows, tag.appended = take(data, order), tag.rows[order], None
