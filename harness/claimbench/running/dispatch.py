"""Carry out a plan, in this process or through workers."""

import itertools
import math
import os
import pickle
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from claimbench.errors import ClaimbenchError
from claimbench.running.code import ProjectCode
from claimbench.running.dependencies import imported_files
from claimbench.running.plan import Plan, rounds
from claimbench.running.pools import Outcomes, Pool, cluster_pool, local_pool
from claimbench.running.runner import Runner, by_dataset
from claimbench.running.runs import Failure, Trial
from claimbench.running.stages import StageCache
from claimbench.running.store import Run
from claimbench.running.time_limit import TimeLimit
from claimbench.running.worker import Batch, Order, SuiteVersion
from claimbench.suite.experiment import Cell
from claimbench.suite.stage import using_stages
from claimbench.suite.suite import Suite
from claimbench.support.environment import current_environment

BATCHES_PER_WORKER = 2


@dataclass(frozen=True)
class Machines:
    """Where runs are made: ``--jobs``, ``--scheduler`` and ``--timeout``."""

    jobs: int = 1
    scheduler: str | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.jobs < 1 or (self.jobs > 1 and self.scheduler):
            raise ClaimbenchError("Give --jobs a count of at least 1, or give --scheduler.")
        if self.timeout is not None and not self.timeout > 0:
            raise ClaimbenchError(f"--timeout is a number of seconds above 0, not {self.timeout}.")

    @property
    def uses_workers(self) -> bool:
        return self.jobs > 1 or bool(self.scheduler) or self.timeout is not None


def carry_out(
    plan: Plan,
    suite: Suite,
    code: ProjectCode,
    inputs: str,
    runner: Runner,
    machines: Machines,
    limit: TimeLimit,
) -> None:
    """Fill ``runner.results`` with as much of the plan as the time limit allows.

    Workers must find this ``code``, and declared inputs with the fingerprint ``inputs``.
    """
    if not machines.uses_workers:
        for seed, cells in _rounds_in_time(plan, limit):
            runner.run_seed(cells, seed, lambda cell: limit.allows(cell, runner.results.runs))
        return
    dispatcher = Dispatcher(_version(suite, code, inputs), runner, limit)
    with (
        cluster_pool(machines.scheduler, machines.timeout, _named_variables(suite, code))
        if machines.scheduler
        else local_pool(machines.jobs, machines.timeout)
    ) as pool:
        timings = dispatcher.run(plan, pool)
    with local_pool(1, machines.timeout) as pool:
        dispatcher.run(timings, pool)


class Dispatcher:
    """Sends the runs that the store lacks to a pool, and records what comes back."""

    def __init__(self, suite: SuiteVersion, runner: Runner, limit: TimeLimit) -> None:
        self._suite, self._runner, self._limit = suite, runner, limit
        self._pending: dict[Future[Outcomes], tuple[int, dict[Order, Cell]]] = {}
        self._timings: dict[Cell, list[int]] = {}

    def run(self, plan: Plan, pool: Pool) -> Plan:
        """Returns the runs that take a timing, which must wait until the machine is quiet."""
        self._timings = {}
        rows = {
            cell: row
            for experiment in {cell.experiment for cell in plan}
            for row, cell in enumerate(experiment.cells)
        }
        # A seed's cells stay together, to share stages, unless that would leave workers idle.
        seed_count = max(map(len, plan.values()), default=1)
        batches_per_seed = (
            math.ceil(BATCHES_PER_WORKER * pool.size / seed_count) if pool.size > 1 else 1
        )
        for seed, cells in _rounds_in_time(plan, self._limit):
            for dataset, group in by_dataset(cells).items():
                with using_stages(StageCache(self._runner.store)):
                    trial, missing = self._runner.prepare(dataset, group, seed)
                orders = [(Order(c.experiment.id, rows[c], key), c) for c, key in missing.items()]
                size = 1 if self._limit.is_set else math.ceil(len(orders) / batches_per_seed)
                for start in range(0, len(orders), max(size, 1)):
                    self._collect(pool, most_pending=pool.size - 1)  # each batch holds a split
                    self._submit(pool, trial, dict(orders[start : start + size]))
        self._collect(pool, most_pending=0)
        return {cell: sorted(seeds) for cell, seeds in self._timings.items()}

    def _submit(self, pool: Pool, trial: Trial, cells: dict[Order, Cell]) -> None:
        results, due = self._runner.results, {}
        for order, cell in cells.items():
            if cell in results.failures:
                self._runner.on_run(cell, None)
            elif cell in self._timings:
                self._timings[cell].append(trial.seed)
            elif self._limit.allows(cell, results.runs):
                due[order] = cell
        if not due:
            return
        try:
            packed = pickle.dumps(trial, protocol=5)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            for cell in due.values():
                self._runner.record(cell, Failure.of(error, "its data cannot be sent to a worker"))
            return
        store = self._runner.store if pool.is_local else None
        batch = Batch(self._suite, trial.seed, packed, list(due), store)
        self._pending[pool.submit(batch)] = trial.seed, due

    def _collect(self, pool: Pool, most_pending: int) -> None:
        while len(self._pending) > most_pending:
            for future in wait(self._pending, return_when=FIRST_COMPLETED).done:
                seed, cells = self._pending.pop(future)
                try:
                    outcomes = future.result()
                except Exception as error:  # Dask gives up on a task whose machines keep dying
                    outcomes = [
                        (order, Failure.of(error, f"seed {seed} was lost")) for order in cells
                    ]
                for order, outcome in outcomes:
                    if outcome is None:
                        self._timings.setdefault(cells[order], []).append(seed)
                        continue
                    if isinstance(outcome, Run) and not pool.is_local:
                        self._runner.store.save_run(order.key, outcome)
                    self._runner.record(cells[order], outcome)


def _rounds_in_time(plan: Plan, limit: TimeLimit) -> Iterator[tuple[int, list[Cell]]]:
    return itertools.takewhile(lambda _: not limit.has_passed(), rounds(plan))


def _version(suite: Suite, code: ProjectCode, inputs: str) -> SuiteVersion:
    return SuiteVersion(
        target=str(suite.file) if suite.target.endswith(".py") else suite.target,
        name=suite.name,
        code=tuple(code.tables(suite).items()),
        inputs=inputs,
        libraries=tuple(current_environment().libraries.items()),
    )


def _named_variables(suite: Suite, code: ProjectCode) -> dict[str, str]:
    """The environment variables that the suite's source names. Others may be secrets."""
    strings = {text for path in imported_files(suite, code) for text in code.module(path).strings}
    return {name: value for name, value in os.environ.items() if name in strings}
