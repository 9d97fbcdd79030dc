"""A process that makes runs for a bench, so that a crash or a hang costs only that run."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import psutil
from loky.backend import get_context

from claimbench.errors import ClaimbenchError
from claimbench.running.code import ProjectCode
from claimbench.running.dependencies import inputs_fingerprint
from claimbench.running.loading import load_suites
from claimbench.running.runs import Failure, make_run
from claimbench.running.stages import StageCache
from claimbench.running.store import Run, Store
from claimbench.running.timing import NeedsQuiet, sharing_the_machine
from claimbench.suite.stage import using_stages
from claimbench.suite.suite import Suite
from claimbench.support.environment import current_environment

POLL_SECONDS = 0.2

Outcome = Run | Failure | None
"""None stands for a run that asked for a timing while it shared the machine."""


@dataclass(frozen=True)
class SuiteVersion:
    """How a worker finds a suite, and what it must find."""

    target: str
    name: str
    code: tuple[tuple[str, str | None], ...]
    inputs: str
    libraries: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Order:
    experiment: str
    row: int
    key: str


@dataclass(frozen=True)
class Batch:
    """Runs that share a split and its stages."""

    suite: SuiteVersion
    seed: int
    trial: bytes
    """Pickled, since a split may hold classes that exist only once the suite is loaded."""
    orders: list[Order]
    store: Store | None
    """None on another machine."""


@dataclass(frozen=True)
class WorkerOptions:
    timeout: float | None = None
    is_alone: bool = False
    """Nothing else runs on the machine, so timings may be taken."""
    variables: Mapping[str, str] = field(default_factory=dict)
    folder: str = field(default_factory=os.getcwd)
    retries: int = 0
    """How often a run is tried again after its process has died."""


class Worker:
    """The bench's handle on one process, which is started again whenever it is lost."""

    def __init__(self, options: WorkerOptions) -> None:
        self._options = options
        self._process: BaseProcess | None = None
        self._connection: Connection
        self._is_closed = False
        self._lock = threading.Lock()  # another thread closes a worker that is still running

    def run(self, batch: Batch) -> Iterator[tuple[Order, Outcome]]:
        """The outcome of each order, as soon as it is known."""
        waiting, deaths = list(batch.orders), 0
        while waiting and not self._is_closed:
            try:
                self._send(replace(batch, orders=waiting))
                self._receive(timeout=None)  # starting and loading do not count as running
                while waiting:
                    outcome = self._receive(self._options.timeout)
                    deaths = 0
                    yield waiting.pop(0), outcome
            except TimeoutError:
                self._kill()
                limit = f"--timeout {self._options.timeout:g}"
                yield waiting.pop(0), Failure(f"seed {batch.seed} was stopped by {limit}.")
            except (EOFError, ConnectionError):
                how = _ending(self._kill(grace=1))
                deaths += 1
                if deaths > self._options.retries:
                    deaths = 0
                    yield waiting.pop(0), Failure(f"seed {batch.seed} failed: its worker {how}.")

    def close(self) -> None:
        self._is_closed = True
        self._kill()

    def _send(self, batch: Batch) -> None:
        with self._lock:
            if self._is_closed:
                raise EOFError
            if self._process is None:
                context = get_context("loky")  # unlike "spawn", it does not run __main__ again
                self._connection, other_end = context.Pipe()
                self._process = context.Process(
                    target=_serve,
                    args=(other_end, os.getpid(), self._options),
                    env=dict(self._options.variables),
                )
                self._process.start()
                other_end.close()
        self._connection.send(batch)

    def _receive(self, timeout: float | None) -> Any:
        started, process = time.monotonic(), self._process
        while not self._connection.poll(POLL_SECONDS):
            # A child of a dead worker can keep the pipe open.
            if process is None or not process.is_alive():
                raise EOFError
            if timeout is not None and time.monotonic() - started > timeout:
                raise TimeoutError
        return self._connection.recv()

    def _kill(self, grace: float = 0) -> int | None:
        """End the process and all that it started. Returns its exit code."""
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return None
        process.join(grace)
        if process.is_alive():
            _kill_tree(process.pid)
        process.join()
        return process.exitcode


def _ending(exit_code: int | None) -> str:
    if exit_code is None or exit_code >= 0:
        return f"ended with status {exit_code}"
    name = signal.Signals(-exit_code).name
    return f"was killed by {name}" + (", perhaps for lack of memory" if name == "SIGKILL" else "")


def _kill_tree(pid: int | None) -> None:
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


# What follows runs in the worker's process.


def _serve(connection: Connection, bench_pid: int, options: WorkerOptions) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the bench, which ends its workers
    threading.Thread(target=_end_with, args=(bench_pid,), daemon=True).start()
    with suppress(OSError):  # another machine need not have this folder
        os.chdir(options.folder)
    scratch = Store.temporary()
    with (
        suppress(EOFError, ConnectionError),
        nullcontext() if options.is_alone else sharing_the_machine(),
    ):
        while True:
            _work(connection, connection.recv(), scratch)


def _end_with(bench_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        bench = psutil.Process(bench_pid)
        while bench.is_running() and bench.status() != psutil.STATUS_ZOMBIE:
            time.sleep(POLL_SECONDS)
    _kill_tree(os.getpid())


def _work(connection: Connection, batch: Batch, scratch: Store) -> None:
    """Say when the batch is loaded, then send one outcome for each order."""
    try:
        suite, trial = _load(batch.suite), pickle.loads(batch.trial)
    except Exception as error:
        refusal = Failure.of(error, f"seed {batch.seed} could not start")
        for message in [None, *[refusal] * len(batch.orders)]:
            connection.send(message)
        return
    connection.send(None)
    store = batch.store or scratch
    with using_stages(StageCache(store)):
        for order in batch.orders:
            cell = suite.experiments[order.experiment].cells[order.row]
            try:
                outcome: Outcome = make_run(cell, trial, store, order.key)
            except NeedsQuiet:
                outcome = None
            sys.stdout.flush()  # a worker is ended without the chance to
            connection.send(outcome)


@cache
def _load(wanted: SuiteVersion) -> Suite:
    installed = current_environment().libraries
    for name, version in wanted.libraries:
        if installed.get(name, version) != version:
            raise ClaimbenchError(
                f"A worker has {name} {installed[name]}, and this bench has {version}."
            )
    suites = {suite.name: suite for suite in load_suites([wanted.target])}
    suite = suites.get(wanted.name)
    if suite is None or tuple(ProjectCode(suite.file).tables(suite).items()) != wanted.code:
        raise ClaimbenchError(f"A worker has other code for {wanted.name} than this bench.")
    if inputs_fingerprint(suite) != wanted.inputs:
        raise ClaimbenchError(f"A worker has other inputs for {wanted.name} than this bench.")
    return suite
