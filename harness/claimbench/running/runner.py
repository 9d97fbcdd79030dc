"""Run the cells of a suite, one seed at a time."""

import bisect
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from claimbench.errors import ClaimbenchError, DataError, SuiteError
from claimbench.running.results import Results
from claimbench.running.runs import Failure, Trial, make_run
from claimbench.running.split_summary import SplitSummary
from claimbench.running.stages import StageCache
from claimbench.running.store import Run, Store
from claimbench.suite.experiment import PROFILES, Cell, Dataset
from claimbench.suite.split import DataSource, Split
from claimbench.suite.stage import using_stages
from claimbench.suite.suite import Suite
from claimbench.support.environment import Environment
from claimbench.support.fingerprint import digest
from claimbench.support.keys import cache_key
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
        datasets = [dataset for suite in suites for dataset in suite.datasets.values()]
        read = any("source" in dataset.wants for dataset in datasets)
        if data is not None and not read:
            raise DataError("--data has no effect here: no dataset function takes `source`.")
        given = data or (os.environ.get(DATA_VARIABLE) if read else None)
        path = Path(given).expanduser() if given else None
        if path is not None and not path.exists():
            raise DataError(
                f"{'--data' if data else DATA_VARIABLE} names {path}, which is missing."
            )
        arguments = [] if profile == PROFILES[0] else ["--profile", profile]
        if data is not None:
            arguments += ["--data", str(data)]
        return cls(profile, DataSource(path, sole_suite=len(suites) == 1), tuple(arguments))


class Runner:
    """Gathers runs into `results`. Without a store, it computes every one afresh.

    ``on_run`` hears of each cell and seed that is settled, with its seconds if it was computed.
    """

    def __init__(
        self,
        setting: Setting,
        store: Store | None = None,
        on_run: Callable[[Cell, float | None], None] = lambda cell, seconds: None,
    ) -> None:
        self.setting = setting
        self.store = store or Store.temporary()
        self.on_run = on_run
        self.results = Results()
        self.reused = 0
        self._environments: dict[str, Environment] = {}

    def run_seed(
        self,
        cells: Iterable[Cell],
        seed: int,
        may_start: Callable[[Cell], bool] = lambda cell: True,
    ) -> None:
        """Run cells in this process. Only one split, and its stages, is held at a time."""
        for dataset, group in by_dataset(cells).items():
            with using_stages(StageCache(self.store)):
                trial, missing = self.prepare(dataset, group, seed)
                for cell, key in missing.items():
                    if may_start(cell):
                        self.record(cell, make_run(cell, trial, self.store, key))
                del trial

    def prepare(
        self, dataset: Dataset | None, cells: list[Cell], seed: int
    ) -> tuple[Trial, dict[Cell, str]]:
        """Load a split and take what the store has. Returns the cells left, with their keys."""
        trial, content = Trial(self.setting.profile, seed), None
        if dataset and any(cell not in self.results.failures for cell in cells):
            try:
                split, summary = self.load(dataset, seed)
                trial = Trial(self.setting.profile, seed, split, summary.fingerprint)
                content = cache_key(split) if self.store.keeps_runs else None
            except DataError:
                raise
            except (Exception, SystemExit) as error:
                for cell in cells:
                    self._fail(cell, Failure.of(error, f"its data failed on seed {seed}"))
        missing = {}
        for cell in cells:
            key = self._key(cell, trial, content)
            if cell in self.results.failures:
                self.on_run(cell, None)
            elif self.store.keeps_runs and (run := self.store.load_run(key)):
                self.reused += 1
                self._add(cell, run)
                self.on_run(cell, None)
            else:
                missing[cell] = key
        return trial, missing

    def load(self, dataset: Dataset, seed: int) -> tuple[Split, SplitSummary]:
        offered = {"seed": seed, "profile": self.setting.profile, "source": self.setting.source}
        seed_globals(seed)
        split = dataset(**{name: offered[name] for name in dataset.wants})
        if not isinstance(split, Split):
            raise SuiteError(
                f"{dataset.name} must return a Split, not a {type(split).__name__} "
                f"({dataset.place})."
            )
        summary = SplitSummary.of(split, dataset.name)
        self.results.splits.setdefault(dataset, {})[seed, summary.fingerprint] = summary
        return split, summary

    def record(self, cell: Cell, outcome: Run | Failure) -> None:
        """Take the outcome of a run that was just made, here or by a worker."""
        if isinstance(outcome, Failure):
            self._fail(cell, outcome)
            self.on_run(cell, None)
        else:
            self._add(cell, outcome)
            self.on_run(cell, outcome.seconds)

    def _key(self, cell: Cell, trial: Trial, content: str | None) -> str:
        experiment = cell.experiment
        function = getattr(experiment.function, "__qualname__", None)
        profile = trial.profile if "profile" in experiment.wants else None
        return digest(
            self.store.scope, experiment.id, function, cell.params, trial.seed, profile, content
        )

    def _add(self, cell: Cell, run: Run) -> None:
        if cell in self.results.failures:
            return
        runs = self.results.runs.setdefault(cell, [])
        if runs and (odd := runs[0].outputs.metrics.keys() ^ run.outputs.metrics.keys()):
            names, place = ", ".join(sorted(odd)), cell.experiment.place
            self._fail(cell, Failure(f"Only some seeds return {names} ({place})."))
            return
        # Each loaded run lists every library again, and one copy serves them all.
        environment = run.environment
        run.environment = self._environments.setdefault(environment.fingerprint, environment)
        bisect.insort(runs, run, key=lambda other: other.seed)

    def _fail(self, cell: Cell, failure: Failure) -> None:
        self.results.runs.pop(cell, None)
        if cell not in self.results.failures:
            self.results.failures[cell] = failure.message
            if failure.unavailable:
                self.results.unavailable.add(cell)


def by_dataset(cells: Iterable[Cell]) -> dict[Dataset | None, list[Cell]]:
    groups: dict[Dataset | None, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(cell.experiment.dataset, []).append(cell)
    return groups
