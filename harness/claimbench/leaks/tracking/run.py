"""One run of the script, in a process of its own."""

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

from claimbench.leaks.runtime.instrument import WATCHER, compile_watched
from claimbench.leaks.runtime.sandbox import Sandbox
from claimbench.leaks.runtime.scripts import Job, Script
from claimbench.leaks.tracking.batches import follow_batches
from claimbench.leaks.tracking.contents import study_sources
from claimbench.leaks.tracking.scene import Scene
from claimbench.leaks.tracking.trace import Plan, Trace
from claimbench.leaks.tracking.watcher import ReplayFinished, Watcher
from claimbench.support.environment import is_library
from claimbench.support.seeding import seed_globals


def run(job: Job, folder: Path, plan: Plan | None = None, seconds: int = 0) -> Trace:
    """Run the script in a fresh sandbox under ``folder``, for at most ``seconds`` if given."""
    box, result = folder / "sandbox", folder / "sandbox" / "trace"
    if (child := os.fork()) == 0:
        try:
            signal.alarm(seconds)
            result.write_bytes(pickle.dumps(_watch(job, Sandbox(box), plan)))
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        return pickle.loads(result.read_bytes())  # type: ignore[no-any-return]
    except FileNotFoundError:
        ending = (
            f"was stopped by {signal.Signals(-status).name}" if status < 0 else "ended abruptly"
        )
        return Trace(crash=(f"its process {ending}", "", 0))
    finally:
        shutil.rmtree(box)


def _watch(job: Job, sandbox: Sandbox, plan: Plan | None) -> Trace:
    trace = Trace()
    sandbox.enter(job.cwd)
    watcher = Watcher(Scene(trace, plan), sandbox, job.test)
    setattr(builtins, WATCHER, watcher)
    sys.meta_path.insert(0, _Importer(watcher))
    if "torch.utils.data" in sys.modules:
        follow_batches(watcher.flow.containers)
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
            frames = [
                one
                for one in traceback.extract_tb(error.__traceback__)
                if one.filename in watcher.files
            ]
            place = (frames[-1].filename, frames[-1].lineno or 0) if frames else ("", 0)
            trace.crash = sandbox.outside(f"{type(error).__name__}: {error}"), *place
            traceback.print_exc()
    if plan:
        return Trace(
            samples=trace.samples, filters=trace.filters, changed=trace.changed, crash=trace.crash
        )
    trace.evaluations = [one for one in trace.evaluations if not (one.is_loss or one.merged_into)]
    trace.predictions = [one for one in trace.predictions if not one.is_loss]
    if not trace.crash:
        study_sources(trace, watcher.sources.tables, watcher.pins)
    for training in trace.trainings:
        training.labels.clear()  # they may be of classes that only this process has
    return trace


def _compile(script: Script, watcher: Watcher) -> types.CodeType:
    watcher.files.add(str(script.path))
    return compile_watched(script.parse(), str(script.path), watcher.sites)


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
        follow_batches(self.watcher.flow.containers)
