"""Workers on this machine's cores, or on a Dask cluster.

The bench keeps the data and the store. A worker is sent a split and the names of some cells, and
sends their runs back, so it needs only the suite's code. Every bench starts its workers afresh.
"""

import multiprocessing
import queue
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import loky

from claimbench.errors import ClaimbenchError
from claimbench.running.worker import Batch, Order, Outcome, Worker, WorkerOptions

THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
MACHINE_SETTINGS = ("PATH", "HOME", "USER", "PWD", "TMPDIR", "PYTHONPATH", "CUDA_VISIBLE_DEVICES")

Outcomes = list[tuple[Order, Outcome]]


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Batch], Future[Outcomes]]
    size: int
    is_local: bool


@contextmanager
def local_pool(jobs: int, timeout: float | None) -> Iterator[Pool]:
    """``jobs`` workers that divide the cores among them. A single one may take timings."""
    threads = str(max(loky.cpu_count() // jobs, 1))
    variables = dict.fromkeys(THREAD_SETTINGS, threads) if jobs > 1 else {}
    workers = [Worker(WorkerOptions(timeout, jobs == 1, variables)) for _ in range(jobs)]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(batch: Batch) -> Outcomes:
        worker = idle.get()
        try:
            return list(worker.run(batch))
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(jobs) as executor:
        try:
            yield Pool(lambda batch: executor.submit(run, batch), jobs, is_local=True)
        finally:
            for worker in workers:
                worker.close()


@contextmanager
def cluster_pool(
    address: str, timeout: float | None, variables: Mapping[str, str]
) -> Iterator[Pool]:
    """A worker under each of Dask's, with these environment variables."""
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise ClaimbenchError('--scheduler needs Dask: pip install ".[cluster]"') from None
    shared = {k: v for k, v in variables.items() if k not in (*MACHINE_SETTINGS, *THREAD_SETTINGS)}
    # Machines of a cluster come and go, so one death is not held against a run.
    bench, options = uuid.uuid4().hex, WorkerOptions(timeout, variables=shared, retries=1)
    with Client(address, set_as_default=False) as client:
        if not (size := len(client.nthreads())):
            raise ClaimbenchError(f"The scheduler at {address} has no workers.")
        executor = client.get_executor(pure=False)
        try:
            yield Pool(lambda batch: executor.submit(_run, bench, options, batch), size, False)
        finally:
            client.run(_close, bench, on_error="ignore")


# What follows runs in Dask's worker, which outlives the bench and so must never load a suite.

_workers: dict[str, Worker] = {}
_one_at_a_time = threading.Lock()


def _run(bench: str, options: WorkerOptions, batch: Batch) -> Outcomes:
    with _one_at_a_time:
        # Dask starts its workers as daemons, and a daemon may have no children.
        multiprocessing.current_process().daemon = False
        for earlier in set(_workers) - {bench}:
            _close(earlier)
        return list(_workers.setdefault(bench, Worker(options)).run(batch))


def _close(bench: str) -> None:
    if worker := _workers.pop(bench, None):
        worker.close()
