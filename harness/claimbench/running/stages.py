"""The values of stages: in memory for one seed, and in the store for longer."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from claimbench.running.dependencies import label
from claimbench.running.store import Store
from claimbench.suite.stage import Stage
from claimbench.support.copies import private_copy
from claimbench.support.fingerprint import digest
from claimbench.support.keys import cache_key


class StageCache:
    """The stages of one seed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._memory: dict[tuple[Stage, str], Any] = {}

    def get(self, stage: Stage, arguments: Mapping[str, Any], compute: Callable[[], Any]) -> Any:
        content = cache_key(dict(arguments))
        if (stage, content) not in self._memory:
            self._memory[stage, content] = self._fetch(stage, content, compute)
        return private_copy(self._memory[stage, content])

    def _fetch(self, stage: Stage, content: str, compute: Callable[[], Any]) -> Any:
        name = _lasting_name(stage) if stage.on_disk and self._store.keeps_stages else None
        if name is None:
            return compute()
        key = digest(self._store.scope, name, content)
        try:
            return self._store.load_stage(key)
        except KeyError:
            pass
        value = compute()
        self._store.save_stage(key, value)
        return value


def _lasting_name(stage: Stage) -> tuple[str, str] | None:
    """What tells this stage from all others in any process: its file and its text.

    A closure, a lambda or a partial has no such name, since its text does not fix what it does.
    """
    function = stage.function
    if not inspect.isfunction(function) or function.__closure__ or "<" in function.__qualname__:
        return None
    try:
        return label(Path(function.__code__.co_filename)), inspect.getsource(function)
    except OSError:  # typed at a prompt
        return None
