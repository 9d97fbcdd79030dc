"""One run of the script, in a process of its own."""

import ast
import builtins
import importlib.machinery
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import traceback
import types
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import joblib

from claimbench.leaks.replay.plan import Plan
from claimbench.leaks.runtime.instrument import WATCHER, compile_watched
from claimbench.leaks.runtime.sandbox import Sandbox
from claimbench.leaks.runtime.scripts import Job, Script
from claimbench.leaks.tracking.batches import follow_batches
from claimbench.leaks.tracking.profiles import profile_sources
from claimbench.leaks.tracking.state import RunState
from claimbench.leaks.tracking.trace import Crash, Trace
from claimbench.leaks.tracking.watcher import ReplayFinished, Watcher
from claimbench.support.environment import is_library
from claimbench.support.seeding import seed_globals


def run(job: Job, folder: Path, plan: Plan | None = None, seconds: int = 0) -> Trace:
    """Run the script in a fresh sandbox under ``folder``, for at most ``seconds`` if given."""
    box = folder / "sandbox"
    context: Any = multiprocessing.get_context(job.start_method)
    process = context.Process(target=_child, args=(job, box, plan, seconds))
    process.start()
    process.join()
    try:
        return pickle.loads((box / "trace").read_bytes())  # type: ignore[no-any-return]
    except FileNotFoundError:
        if process.exitcode < 0:
            name = signal.Signals(-process.exitcode).name
            return Trace(crash=Crash(f"its process was stopped by {name}"))
        return Trace(crash=Crash("its process ended abruptly"))
    finally:
        shutil.rmtree(box)


def _child(job: Job, box: Path, plan: Plan | None, seconds: int) -> None:
    signal.alarm(seconds)
    pid = os.getpid()
    watcher = Watcher(RunState(plan, job.restart), Sandbox(box), job.test_files)
    _execute(job, watcher)
    if os.getpid() == pid:
        try:
            result = pickle.dumps(_summary(watcher))
        except Exception as error:
            traceback.print_exc()
            result = pickle.dumps(Trace(crash=Crash(f"its data could not be studied ({error!r})")))
        (box / "trace").write_bytes(result)
    os._exit(0)  # without waiting for the script's threads


def _execute(job: Job, watcher: Watcher) -> None:
    sandbox = watcher.sandbox
    sandbox.enter(job.cwd)
    setattr(builtins, WATCHER, watcher)
    sys.meta_path.insert(0, _Importer(watcher))
    if "torch.utils.data" in sys.modules:
        follow_batches(watcher.containers)
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = str(sandbox.inside(job.script.path))
    vars(builtins).setdefault("display", print)  # a notebook expects it
    sys.argv, sys.path[:0] = [main.__file__, *job.arguments], [str(Path(main.__file__).parent)]
    multiprocessing.set_start_method("fork", force=True)  # so that workers stay in the sandbox
    warnings.simplefilter("ignore")
    seed_globals(0)
    try:
        with joblib.parallel_config(backend="sequential"):
            exec(_compile(job.script, watcher), vars(main))
    except ReplayFinished:
        pass
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            watcher.state.trace.crash = _crash(error, watcher)
            traceback.print_exc()


def _crash(error: BaseException, watcher: Watcher) -> Crash:
    message = watcher.sandbox.outside(f"{type(error).__name__}: {error}")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename in watcher.users_files:
            return Crash(message, frame.filename, frame.lineno or 0)
    return Crash(message)


def _summary(watcher: Watcher) -> Trace:
    """The part of the trace that the analysis needs."""
    state, trace = watcher.state, watcher.state.trace
    if state.plan:
        return Trace(snapshots=trace.snapshots, filters=trace.filters, crash=trace.crash)
    trace.has_forked = watcher.sandbox.has_forked
    trace.evaluations = [
        evaluation
        for evaluation in trace.evaluations
        if not (
            evaluation.origin.learnt_from
            or evaluation.origin.is_tentative
            or evaluation.merged_into
        )
    ]
    trace.predictions = [
        prediction for prediction in trace.predictions if not prediction.learnt_from
    ]
    sources, observer = watcher.sources, watcher.observer
    candidates = observer.made_up_labels.candidates
    profile_sources(state, sources.tables, observer.built_tables, sources.generated, candidates)
    for training in trace.trainings:
        training.labels.clear()  # they may be of classes that only this process has
    return trace


def _compile(script: Script, watcher: Watcher) -> types.CodeType:
    watcher.users_files.add(str(script.path))
    tree = script.parse()
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    watcher.state.tags.literals |= {
        word for word in constants if isinstance(word, str) and " " not in word
    }
    return compile_watched(tree, str(script.path), watcher.sites)


@dataclass
class _Importer:
    """Instruments the user's own modules as they are imported."""

    watcher: Watcher

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            return None
        file, loader = Path(self.watcher.sandbox.outside(spec.loader.path)), spec.loader
        if name == "torch.utils.data":
            vars(loader)["exec_module"] = partial(self._load_torch_data, loader.exec_module)
        elif is_library(file.resolve()):
            return None
        else:
            script = Script(file, Path(loader.path).read_bytes())
            vars(loader)["get_code"] = lambda _: _compile(script, self.watcher)
        return spec

    def _load_torch_data(self, execute: Any, module: types.ModuleType) -> None:
        execute(module)
        follow_batches(self.watcher.containers)
