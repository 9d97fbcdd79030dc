"""Run the cells of a suite, one seed at a time."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from claimbench.errors import ClaimbenchError, DataError, SuiteError, Unavailable
from claimbench.running.loading import describe_failure
from claimbench.running.results import Results
from claimbench.running.split_summary import SplitSummary
from claimbench.running.stage import StageCache, private_copy, using_stages
from claimbench.running.store import Run, Store, scratch
from claimbench.suite.experiment import PROFILES, Cell, Dataset
from claimbench.suite.metrics import read_outputs
from claimbench.suite.split import DataSource, Split
from claimbench.suite.suite import Suite
from claimbench.support.environment import current_environment
from claimbench.support.files import FORMAT
from claimbench.support.fingerprint import digest
from claimbench.support.seeding import seed_globals

DATA_VARIABLE = "CLAIMBENCH_DATA"


@dataclass(frozen=True)
class Setting:
    """The scale and the data that suites run at."""

    profile: str
    source: DataSource
    arguments: tuple[str, ...]
    """The command-line options that select this setting."""

    @classmethod
    def of(cls, suites: Sequence[Suite], profile: str, data: str | Path | None) -> "Setting":
        if profile not in PROFILES:
            raise ClaimbenchError(f"The profile is one of {', '.join(PROFILES)}, not {profile!r}.")
        read = any("source" in one.wants for suite in suites for one in suite.datasets.values())
        if data is not None and not read:
            raise DataError("--data has no effect here: no dataset function takes `source`.")
        given = data or (os.environ.get(DATA_VARIABLE) if read else None)
        path = Path(given).expanduser() if given else None
        if path is not None and not path.exists():
            raise DataError(
                f"{'--data' if data else DATA_VARIABLE} names {path}, which is missing."
            )
        arguments = ("--profile", profile) * (profile != PROFILES[0])
        arguments += ("--data", str(data)) * (data is not None)
        return cls(profile, DataSource(path, sole_suite=len(suites) == 1), arguments)


class Runner:
    """Fills `results`. Without a store, everything is computed afresh."""

    def __init__(
        self,
        setting: Setting,
        store: Store | None = None,
        on_run: Callable[[Cell, float | None], None] = lambda cell, seconds: None,
    ) -> None:
        self.setting = setting
        self.store = store
        self.on_run = on_run
        self.results = Results()
        self._received: dict[str, Run] = {}

    def run_seed(self, cells: Iterable[Cell], seed: int) -> None:
        """Run cells for their next seed. Only one split, and its stages, is held at a time."""
        for dataset, group in by_dataset(cells).items():
            with using_stages(StageCache(self.store)):
                self._run_group(dataset, group, seed)

    def _run_group(self, dataset: Dataset | None, cells: list[Cell], seed: int) -> None:
        split = summary = None
        try:
            if dataset and any(cell not in self.results.failures for cell in cells):
                split, summary = self.load(dataset, seed)
        except DataError:
            raise
        except (Exception, SystemExit) as error:
            for cell in cells:
                self._fail(cell, f"its data failed on seed {seed}", error)
        for cell in cells:
            key, seconds = self.key(cell, seed, summary), None
            is_counted = key in self._received
            try:
                if cell not in self.results.failures:
                    run = self._received.pop(key, None) or self.stored(key, cell)
                    if run is None:
                        profile = self.setting.profile
                        run = execute(cell, profile, seed, split, summary, self.store, key)
                        seconds = run.seconds
                    self._add(cell, run)
            except (Exception, SystemExit) as error:
                self._fail(cell, f"seed {seed} failed", error)
            if not is_counted:
                self.on_run(cell, seconds)

    def load(self, dataset: Dataset, seed: int) -> tuple[Split, SplitSummary]:
        offered = {"seed": seed, "profile": self.setting.profile, "source": self.setting.source}
        seed_globals(seed)
        with _watching(self.store, code_only=True):  # the fingerprint covers the data files
            split = dataset(**{name: offered[name] for name in dataset.wants})
        if not isinstance(split, Split):
            raise SuiteError(
                f"{dataset.name} must return a Split, not a {type(split).__name__} "
                f"({dataset.place})."
            )
        # A cache key must be exact; a fingerprint that no cache uses should hold on any CPU.
        summary = SplitSummary.of(split, dataset.name, portable=self.store is None)
        self.results.splits.setdefault(dataset, {})[seed] = summary
        return split, summary

    def key(self, cell: Cell, seed: int, summary: SplitSummary | None) -> str:
        experiment, data = cell.experiment, summary.fingerprint if summary else None
        profile = self.setting.profile if "profile" in experiment.wants else None
        made_by = experiment.code, current_environment().fingerprint
        return digest(experiment.id, cell.params, seed, profile, data, *made_by)

    def stored(self, key: str, cell: Cell) -> Run | None:
        return self.store.load_run(key) if self.store and cell.experiment.code else None

    def receive(self, key: str, cell: Cell, run: Run, inputs: Mapping[str, str]) -> None:
        """Take a run that a worker made, with the files that it read."""
        self._received[key] = run
        if self.store:
            self.store.inputs.adopt(inputs)
            self.store.save_run(key, run)
        self.on_run(cell, run.seconds)

    def _add(self, cell: Cell, run: Run) -> None:
        runs = self.results.runs.setdefault(cell, [])
        if runs and (odd := runs[0].outputs.metrics.keys() ^ run.outputs.metrics.keys()):
            names = ", ".join(sorted(odd))
            raise SuiteError(f"Only some seeds return {names} ({cell.experiment.place}).")
        self.results.hardware.add(run.environment.hardware)
        run.environment = current_environment()  # one copy serves all runs
        runs.append(run)

    def _fail(self, cell: Cell, what: str, error: BaseException) -> None:
        self.results.runs.pop(cell, None)
        if isinstance(error, Unavailable):
            self.results.unavailable.add(cell)
            self.results.failures.setdefault(cell, str(error))
        else:
            self.results.failures.setdefault(cell, f"{what}: {describe_failure(error)}")


def by_dataset(cells: Iterable[Cell]) -> dict[Dataset | None, list[Cell]]:
    groups: dict[Dataset | None, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(cell.experiment.dataset, []).append(cell)
    return groups


def execute(
    cell: Cell,
    profile: str,
    seed: int,
    split: Split | None,
    summary: SplitSummary | None,
    store: Store | None,
    key: str,
) -> Run:
    """Make one run, and store it under ``key``."""
    experiment = cell.experiment
    store = store if experiment.code else None
    offered: dict[str, object] = {"seed": seed, "profile": profile}
    with contextlib.ExitStack() as stack:
        if "workdir" in experiment.wants:
            offered["workdir"] = stack.enter_context(store.workdir(key) if store else scratch())
        arguments = {name: offered[name] for name in experiment.wants} | cell.params
        inputs = [private_copy(split)] if split else []
        seed_globals(seed)
        started = time.perf_counter()
        with _watching(store):
            returned = experiment(*inputs, **arguments)
        seconds = time.perf_counter() - started
        try:
            outputs = read_outputs(returned, split)
        except SuiteError as error:
            raise SuiteError(f"{error} ({experiment.place})") from None
        data = summary.fingerprint if summary else None
        made_by = experiment.id, cell.params, seed, data, experiment.code, current_environment()
        run = Run(*made_by, seconds, outputs, format=FORMAT)
        if store:
            store.save_run(key, run)
    return run


def _watching(store: Store | None, code_only: bool = False) -> AbstractContextManager[None]:
    return store.inputs.watching(code_only) if store else contextlib.nullcontext()
