"""Run suites, judge their claims and write their reports."""

import fnmatch
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from claimbench.errors import ClaimbenchError, DataError
from claimbench.report.model import Report, build_report
from claimbench.report.records import Provenance, read_records, record_files, records_path
from claimbench.report.writing import require_writable, write_report
from claimbench.running.loading import Target, load_suites
from claimbench.running.progress import showing_progress
from claimbench.running.results import Results
from claimbench.running.runner import Runner, Setting
from claimbench.running.store import DEFAULT_FOLDER, Store
from claimbench.running.workers import run_ahead, worker_pool
from claimbench.suite.experiment import Cell
from claimbench.suite.sources import imported_by
from claimbench.suite.suite import Suite


@dataclass
class BenchResult:
    reports: list[Report] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def status(self) -> int:
        return 2 if self.errors else 0

    def publish(self, suite: Suite, results: Results, provenance: Provenance, out: Path) -> None:
        report = build_report(suite, results, provenance)
        records = record_files(records_path(out, suite), results, provenance)
        write_report(report, suite, results, out, records)
        self.reports.append(report)
        self.errors += [f"{suite.name}: {error}" for error in report.errors]


def run_bench(
    *targets: Target,
    profile: str = "quick",
    only: str | Sequence[str] = (),
    seeds: int | None = None,
    data: str | Path | None = None,
    out: str | Path = "reports/latest",
    cache: bool = True,
    store: str | Path = DEFAULT_FOLDER,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> BenchResult:
    """Do what ``claimbench bench`` does."""
    if seeds is not None and seeds < 1:
        raise ClaimbenchError(f"--seeds must be at least 1, not {seeds}.")
    if (jobs > 1 or scheduler) and any(isinstance(target, Suite) for target in targets):
        raise ClaimbenchError("Workers load suites themselves, so give each by its name or path.")
    only = [only] if isinstance(only, str) else only
    finished = Store(Path(store))
    with finished.inputs.watching():
        suites = load_suites(targets)
    finished.inputs.forget(imported_by(suite.file for suite in suites))  # the code hash has these
    setting = Setting.of(suites, profile, data)
    require_writable(Path(out), suites)
    plans = _plan(suites, profile, only, seeds)

    options = [*setting.arguments, *(word for glob in only for word in ("--only", glob))]
    options += ["--seeds", str(seeds)] * (seeds is not None)
    result = BenchResult()
    everything = {cell: count for plan in plans.values() for cell, count in plan.items()}
    with showing_progress(everything, progress) as advance, worker_pool(jobs, scheduler) as pool:
        for suite, plan in plans.items():
            runner = Runner(setting, finished if cache else None, advance)
            if pool:
                run_ahead(pool, suite, runner, plan)
            try:
                for seed in range(max(plan.values(), default=0)):
                    runner.run_seed((cell for cell, count in plan.items() if seed < count), seed)
            except DataError as error:
                result.errors.append(f"{suite.name}: {error}")
                continue
            command = shlex.join(["claimbench", "bench", suite.target, *options])
            provenance = Provenance.now(suite, profile, command, str(data) if data else None)
            provenance.workers = sorted(runner.results.hardware - {provenance.environment.hardware})
            result.publish(suite, runner.results, provenance, Path(out))
    if finished.trouble:
        result.warnings.append(
            f"Some runs were not stored, and will be made again: {finished.trouble}"
        )
    return result


def rebuild_reports(*targets: Target, out: str | Path = "reports/latest") -> BenchResult:
    """Do what ``claimbench report`` does: judge the runs recorded in ``out`` again."""
    suites, result = load_suites(targets), BenchResult()
    require_writable(Path(out), suites)
    for suite in suites:
        result.publish(suite, *read_records(records_path(Path(out), suite), suite), Path(out))
    return result


def _plan(
    suites: list[Suite], profile: str, only: Sequence[str], seeds: int | None
) -> dict[Suite, dict[Cell, int]]:
    """How many seeds each cell gets. A suite that ``only`` leaves empty keeps its old report."""
    available = [
        (suite, experiment)
        for suite in suites
        for experiment in suite.experiments.values()
        if experiment.seeds_in(profile)
    ]
    names = [experiment.id for _, experiment in available]
    for glob in only or ["*"]:
        if not fnmatch.filter(names, glob):
            raise ClaimbenchError(
                f"No table matches {glob!r} in the {profile} profile, which has: "
                f"{', '.join(names) or 'none'}."
            )
    plans: dict[Suite, dict[Cell, int]] = {} if only else {suite: {} for suite in suites}
    for suite, experiment in available:
        if not only or any(fnmatch.fnmatch(experiment.id, glob) for glob in only):
            count = seeds or experiment.seeds_in(profile)
            plans.setdefault(suite, {}).update(dict.fromkeys(experiment.cells, count))
    return plans
