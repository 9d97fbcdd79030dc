"""Spread runs over this machine's cores, or over a Dask cluster.

The bench keeps the data and the store. A worker is sent a split and the names of some cells, and
sends their runs back, so it needs only the suite's code.
"""

import contextlib
import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import loky

from claimbench.errors import ClaimbenchError
from claimbench.running.loading import load_suites
from claimbench.running.runner import Runner, by_dataset, execute
from claimbench.running.split_summary import SplitSummary
from claimbench.running.stage import StageCache, using_stages
from claimbench.running.store import Run, Store
from claimbench.running.timing import NeedsQuiet, sharing_the_machine
from claimbench.suite.experiment import Cell
from claimbench.suite.split import Split
from claimbench.suite.suite import Suite
from claimbench.support.environment import Environment, current_environment

THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_one_at_a_time = threading.Lock()  # runs seed the global generators


@dataclass(frozen=True)
class Pool:
    executor: Executor
    size: int
    is_local: bool


@contextlib.contextmanager
def worker_pool(jobs: int, scheduler: str | None) -> Iterator[Pool | None]:
    if jobs < 1 or (jobs > 1 and scheduler):
        raise ClaimbenchError("Give --jobs a count of at least 1, or give --scheduler.")
    if scheduler:
        with _cluster(scheduler) as pool:
            yield pool
    elif jobs > 1:
        threads = dict.fromkeys(THREAD_SETTINGS, str(max(loky.cpu_count() // jobs, 1)))
        executor = loky.ProcessPoolExecutor(jobs, env=threads)
        try:
            yield Pool(executor, jobs, is_local=True)
        finally:
            executor.shutdown(kill_workers=True)
    else:
        yield None


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise ClaimbenchError('--scheduler needs Dask: pip install ".[cluster]"') from None
    with Client(address, set_as_default=False) as client:
        if not (workers := len(client.nthreads())):
            raise ClaimbenchError(f"The scheduler at {address} has no workers.")
        yield Pool(client.get_executor(pure=False), workers, is_local=False)


@dataclass(frozen=True)
class Task:
    target: str
    suite: str
    profile: str
    seed: int
    split: Split | None
    summary: SplitSummary | None
    cells: dict[str, tuple[str, int, str | None]]
    """By the run's key: its experiment, its place in the grid, and the code it must have."""
    environment: Environment
    store: Path | None


@dataclass
class Answer:
    runs: dict[str, Run] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)


def run_ahead(pool: Pool, suite: Suite, runner: Runner, plan: Mapping[Cell, int]) -> None:
    """Have the pool do what it can. Timings and failures are left for the runner itself."""
    pending: dict[Future[Answer], dict[str, Cell]] = {}

    def collect(most_pending: int) -> None:
        while len(pending) > most_pending:
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                answer, cells = future.result(), pending.pop(future)
                for key, run in answer.runs.items():
                    runner.receive(key, cells[key], run, answer.inputs)

    for task, cells in _tasks(pool, suite, runner, plan):
        pending[pool.executor.submit(work, task)] = cells
        collect(most_pending=pool.size)  # each holds a split, so few may wait
    collect(most_pending=0)


def _tasks(
    pool: Pool, suite: Suite, runner: Runner, plan: Mapping[Cell, int]
) -> Iterator[tuple[Task, dict[str, Cell]]]:
    """A seed's cells stay together, to share stages, unless there are too few seeds to go round."""
    seeds = max(plan.values(), default=0)
    places = {cell: at for one in suite.experiments.values() for at, cell in enumerate(one.cells)}
    store = runner.store.folder if runner.store and pool.is_local else None
    target = str(suite.file) if suite.target.endswith(".py") else suite.target
    for seed in range(seeds):
        for dataset, group in by_dataset(c for c, count in plan.items() if seed < count).items():
            try:
                with using_stages(StageCache(runner.store)):
                    split, summary = runner.load(dataset, seed) if dataset else (None, None)
            except (Exception, SystemExit):  # the runner will meet it again, and report it
                continue
            keys = {runner.key(cell, seed, summary): cell for cell in group}
            missing = [key for key, cell in keys.items() if not runner.stored(key, cell)]
            shares: dict[int, dict[str, Cell]] = defaultdict(dict)
            for at, key in enumerate(missing):
                shares[at * -(-2 * pool.size // seeds) // len(missing)][key] = keys[key]
            for cells in shares.values():
                named = {
                    k: (c.experiment.id, places[c], c.experiment.code) for k, c in cells.items()
                }
                setting = target, suite.name, runner.setting.profile, seed
                yield Task(*setting, split, summary, named, current_environment(), store), cells


def work(task: Task) -> Answer:
    with _one_at_a_time, sharing_the_machine():
        _require_same_libraries(task.environment)
        answer, codes = Answer(), frozenset(code for _, _, code in task.cells.values())
        suite = _suite(task.target, task.suite, codes)
        store = Store(task.store or Path(os.devnull), is_writable=task.store is not None)
        with using_stages(StageCache(store if task.store else None)):
            for key, (name, place, code) in task.cells.items():
                experiment = suite.experiments.get(name)
                if experiment is None or experiment.code != code:
                    raise ClaimbenchError(f"A worker has other code for {task.suite} {name}.")
                with contextlib.suppress(Exception, SystemExit, NeedsQuiet):
                    inputs = task.profile, task.seed, task.split, task.summary
                    answer.runs[key] = execute(experiment.cells[place], *inputs, store, key)
        answer.inputs = store.inputs.stamps
        return answer


@lru_cache(maxsize=1)
def _suite(target: str, name: str, codes: frozenset[str | None]) -> Suite:
    return next(suite for suite in load_suites([target]) if suite.name == name)


def _require_same_libraries(expected: Environment) -> None:
    for name, version in current_environment().libraries.items():
        if (wanted := expected.libraries.get(name, version)) != version:
            raise ClaimbenchError(f"A worker has {name} {version}, and this bench has {wanted}.")
