"""Which finished work a bench may use.

What an experiment depends on cannot be guessed. So runs outlive their bench only if the suite
declares its inputs. Any other suite gets a store of its own for one bench, which is left behind if
the bench is interrupted, and is read again only by ``--resume``.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from claimbench.running.dependencies import Dependencies
from claimbench.running.store import Store
from claimbench.suite.suite import Suite
from claimbench.support.environment import current_environment
from claimbench.support.files import locked, write_atomically
from claimbench.support.fingerprint import digest


@dataclass(frozen=True)
class Reuse:
    """What the user allowed: the store's folder (None for ``--no-cache``), and ``--resume``."""

    folder: Path | None = None
    resume: bool = False


@contextmanager
def opened_store(
    suite: Suite, dependencies: Dependencies, reuse: Reuse, selection: object
) -> Iterator[Store]:
    """The store for one bench of a suite. ``selection`` tells this bench from others."""
    if reuse.folder is None:
        yield Store.temporary()
        return
    if trouble := _prepare(reuse.folder):
        store = Store.temporary()
        store.trouble = trouble
        yield store
        return

    place = os.path.relpath(suite.file) if suite.target.endswith(".py") else suite.target
    identity = suite.name, place
    content = dependencies.source_fingerprint, dependencies.inputs_fingerprint
    scope = digest(identity, content, current_environment().fingerprint)
    if suite.inputs is not None:
        yield Store(reuse.folder.resolve(), scope, dependencies.edited)
        return

    folder = reuse.folder.resolve() / "unfinished" / digest(identity, selection)
    with locked(folder.with_suffix(".lock"), f"another bench of {suite.name} with these options"):
        if folder.exists() and not reuse.resume:
            shutil.rmtree(folder)
        yield Store(folder, scope, dependencies.edited)


def _prepare(folder: Path) -> str | None:
    """Make the store's folder, or say why that cannot be done."""
    try:
        write_atomically(folder / ".gitignore", b"*\n")
    except OSError as error:
        return str(error)
    return None
