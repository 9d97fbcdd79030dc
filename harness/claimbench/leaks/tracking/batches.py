"""Follow rows through torch's data loaders, whose insides are not instrumented."""

import sys
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np

from claimbench.leaks.tracking.containers import Containers
from claimbench.leaks.tracking.tags import Tag
from claimbench.leaks.tracking.trace import UNKNOWN


def follow_batches(containers: Containers) -> None:
    """Patch torch, once it is imported. Workers are turned off, as they could not be watched."""
    data = sys.modules["torch.utils.data"]
    get_item, initialise = data.TensorDataset.__getitem__, data.DataLoader.__init__

    @wraps(get_item)
    def tagged_item(dataset: Any, index: Any) -> Any:
        example = get_item(dataset, index)
        for tensor, part in zip(dataset.tensors, example, strict=True):
            tag = containers.tags.get(tensor)
            if tag and tag.rows is not None:
                rows = tag.rows[index]
                containers.tags.set(
                    part, tag.for_rows(rows) if rows.ndim else tag.for_row(int(rows))
                )
        return example

    @wraps(initialise)
    def in_one_process(loader: Any, *arguments: Any, **options: Any) -> None:
        options |= {"prefetch_factor": None, "persistent_workers": False, "pin_memory": False}
        initialise(loader, *arguments, **options)
        loader.num_workers = 0
        loader.collate_fn = partial(_collate, containers, loader.collate_fn)

    data.TensorDataset.__getitem__, data.DataLoader.__init__ = tagged_item, in_one_process


def _collate(containers: Containers, collate: Callable[[Any], Any], examples: Any) -> Any:
    batch, tags = collate(examples), containers.tags
    if isinstance(batch, dict):
        fields = {name: part for name, part in batch.items() if name in examples[0]}
    elif isinstance(batch, list | tuple) and len(batch) == len(examples[0]):
        fields = dict(enumerate(batch))
    else:
        fields = {None: batch}
    for name, part in fields.items():
        values = [example if name is None else example[name] for example in examples]
        rows = [_row(containers, value) for value in values]
        if max(rows) == UNKNOWN:
            rows = list(map(containers.row_of, examples))
        if max(rows) != UNKNOWN:
            first = tags.get(values[0])
            tags.set(part, (first or Tag(0)).for_rows(np.array(rows)))
    return batch


def _row(containers: Containers, value: Any) -> int:
    """An example's row. A window onto a series is named by its last."""
    tag = containers.tags.get(value)
    return int(tag.rows[-1]) if tag and tag.rows is not None else containers.row_of(value)
