"""Make the runs of one suite, reusing what may be reused."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from claimbench.errors import DataError
from claimbench.running.code import ProjectCode
from claimbench.running.dependencies import Dependencies
from claimbench.running.dispatch import Machines, carry_out
from claimbench.running.loading import describe_failure
from claimbench.running.modules import outdated_in_memory
from claimbench.running.plan import Plan, rounds
from claimbench.running.results import Results
from claimbench.running.reuse import Reuse, opened_store
from claimbench.running.runner import Runner, Setting, by_dataset
from claimbench.running.stages import StageCache
from claimbench.running.time_limit import TimeLimit
from claimbench.suite.experiment import Cell
from claimbench.suite.stage import using_stages
from claimbench.suite.suite import Suite

THIS_PROCESS, NO_LIMIT = Machines(), TimeLimit()


@dataclass
class Measurement:
    """The runs of a plan so far, and what they were made from."""

    plan: Plan
    results: Results
    code: dict[str, str | None]
    """The fingerprint of each table's code, or None where it is not known."""
    inputs: str
    reused: int = 0
    warnings: list[str] = field(default_factory=list)

    def runs_left(self) -> int:
        """How many runs of the plan were never started."""
        return sum(
            len(seeds) - len(self.results.runs.get(cell, ()))
            for cell, seeds in self.plan.items()
            if cell not in self.results.failures
        )

    def has_errors(self) -> bool:
        return bool(self.results.failures.keys() - self.results.unavailable)


@contextmanager
def measuring(
    suite: Suite,
    setting: Setting,
    plan: Plan,
    *,
    reuse: Reuse,
    machines: Machines = THIS_PROCESS,
    limit: TimeLimit = NO_LIMIT,
    on_run: Callable[[Measurement, Cell, float | None], None] = lambda *run: None,
) -> Iterator[Measurement]:
    """Carry out a plan. Until the block has ended well, ``--resume`` can still find its runs."""
    code = ProjectCode(suite.file)
    dependencies = Dependencies.of(suite, code)
    outdated = outdated_in_memory(suite, dependencies)
    tables = dict.fromkeys(suite.experiments) if outdated else code.tables(suite)
    selection = setting.profile, [(str(cell), list(seeds)) for cell, seeds in plan.items()]
    with opened_store(suite, dependencies, Reuse() if outdated else reuse, selection) as store:
        # One seed in one process finds its stages in memory, and no later command would read them.
        is_one_round = len(list(rounds(plan))) == 1 and len(by_dataset(plan)) == 1
        store.keeps_stages = store.keeps_runs or machines.uses_workers or not is_one_round
        runner = Runner(setting, store)
        measurement = Measurement(plan, runner.results, tables, dependencies.inputs_fingerprint)

        def note_run(cell: Cell, seconds: float | None) -> None:
            measurement.reused = runner.reused
            on_run(measurement, cell, seconds)

        runner.on_run = note_run
        _load_first_splits(runner, plan)
        carry_out(plan, suite, code, measurement.inputs, runner, machines, limit)

        if edited := dependencies.edited():
            measurement.warnings.append(
                f"{edited} changed while {suite.name} ran. Its later runs were not stored, and "
                "may have seen either version."
            )
        elif store.trouble:
            measurement.warnings.append(f"Some runs were not stored: {store.trouble}")
        elif outdated and reuse.folder and (suite.inputs is not None or reuse.resume):
            measurement.warnings.append(f"No run of {suite.name} was reused or stored. {outdated}")
        yield measurement
        is_finished = not (measurement.runs_left() or measurement.has_errors())
        if is_finished and suite.inputs is None:
            shutil.rmtree(store.folder, ignore_errors=True)


def _load_first_splits(runner: Runner, plan: Plan) -> None:
    """Fingerprint seed 0's split even if it is not run, so that pieces can be compared by it."""
    for dataset, cells in by_dataset(plan).items():
        if dataset and all(0 not in plan[cell] for cell in cells):
            try:
                with using_stages(StageCache(runner.store)):
                    runner.load(dataset, 0)
            except Exception as error:
                raise DataError(
                    f"{dataset.name} failed on seed 0: {describe_failure(error)}"
                ) from error
