"""Make one run."""

import contextlib
import time
from dataclasses import dataclass

from claimbench.errors import SuiteError, Unavailable
from claimbench.running.loading import describe_failure
from claimbench.running.store import Run, Store
from claimbench.suite.experiment import Cell
from claimbench.suite.metrics import read_outputs
from claimbench.suite.split import Split
from claimbench.support.copies import private_copy
from claimbench.support.environment import current_environment
from claimbench.support.files import FORMAT
from claimbench.support.seeding import seed_globals


@dataclass(frozen=True)
class Trial:
    """What the runs of one seed on one data set have in common."""

    profile: str
    seed: int
    split: Split | None = None
    fingerprint: str | None = None


@dataclass(frozen=True)
class Failure:
    message: str
    unavailable: bool = False
    """The cell lacks something optional, which is no error."""

    @classmethod
    def of(cls, error: BaseException, context: str) -> "Failure":
        if isinstance(error, Unavailable):
            return cls(str(error), unavailable=True)
        return cls(f"{context}: {describe_failure(error)}")


def make_run(cell: Cell, trial: Trial, store: Store, key: str) -> Run | Failure:
    """Run a cell, and store the run under ``key``."""
    try:
        return _execute(cell, trial, store, key)
    except (Exception, SystemExit) as error:
        return Failure.of(error, f"seed {trial.seed} failed")


def _execute(cell: Cell, trial: Trial, store: Store, key: str) -> Run:
    experiment = cell.experiment
    offered: dict[str, object] = {"seed": trial.seed, "profile": trial.profile}
    with contextlib.ExitStack() as stack:
        if "workdir" in experiment.wants:
            offered["workdir"] = stack.enter_context(store.workdir(key))
        arguments = {name: offered[name] for name in experiment.wants} | cell.params
        data = [private_copy(trial.split)] if trial.split else []
        seed_globals(trial.seed)
        started = time.perf_counter()
        returned = experiment(*data, **arguments)
        seconds = time.perf_counter() - started
        try:
            outputs = read_outputs(returned, trial.split)
        except SuiteError as error:
            raise SuiteError(f"{error} ({experiment.place})") from None
        run = Run(
            format=FORMAT,
            experiment=experiment.id,
            params=cell.params,
            seed=trial.seed,
            data=trial.fingerprint,
            environment=current_environment(),
            seconds=seconds,
            outputs=outputs,
        )
        store.save_run(key, run)
    return run
