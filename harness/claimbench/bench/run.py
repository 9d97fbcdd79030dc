"""Run suites, judge their claims and write their reports."""

import contextlib
import math
import shlex
import time
from collections.abc import Sequence
from pathlib import Path

from claimbench.bench.measuring import measuring
from claimbench.bench.recorder import Recorder
from claimbench.bench.result import BenchResult
from claimbench.errors import ClaimbenchError, DataError
from claimbench.report.records import Provenance
from claimbench.report.writing import require_writable
from claimbench.running.dispatch import Machines
from claimbench.running.loading import Target, load_suites
from claimbench.running.plan import Selection
from claimbench.running.progress import showing_progress
from claimbench.running.reuse import Reuse
from claimbench.running.runner import Setting
from claimbench.running.store import DEFAULT_FOLDER
from claimbench.running.time_limit import TimeLimit
from claimbench.suite.suite import Suite


def run_bench(
    *targets: Target,
    profile: str = "quick",
    only: str | Sequence[str] = (),
    seeds: int | None = None,
    seed: int | Sequence[int] = (),
    minutes: float | None = None,
    data: str | Path | None = None,
    out: str | Path = "reports/latest",
    resume: bool = False,
    cache: bool = True,
    store: str | Path = DEFAULT_FOLDER,
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> BenchResult:
    """Run experiments, judge claims and write reports, as ``claimbench bench`` does.

    Parameters
    ----------
    *targets : str, Path or Suite
        Suites, their files or their registered names. By default, the installed studies.
    profile : {"quick", "standard", "full"}
        The scale.
    only : str or list of str
        Run only the tables whose ids match these globs.
    seeds : int, optional
        The number of seeds in every table, in place of its own.
    seed : int or list of int
        Run only these seeds, to be merged with others later.
    minutes : float, optional
        Start no run that is expected to end after this time.
    data : str or Path, optional
        What data set functions get as ``source.path``. By default, ``$CLAIMBENCH_DATA``.
    out : str or Path
        Where the reports and their records are written.
    resume : bool
        Continue an interrupted bench, with its checkpoints.
    cache : bool
        If False, neither read nor write the store.
    store : str or Path
        The store's folder.
    jobs : int
        The number of worker processes.
    scheduler : str, optional
        The address of a Dask cluster to run on.
    timeout : float, optional
        The seconds after which a run is stopped, and its cell fails.
    progress : bool
        Show progress on standard error.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from claimbench import Exact, Suite, exactly
    >>> suite = Suite("sums")
    >>> @suite.experiment(seeds=1)
    ... def addition():
    ...     return {"total": Exact(2 + 2)}
    >>> suite.claim("four", "Two and two make four.", addition["total"], exactly(4))
    >>> with TemporaryDirectory() as folder:
    ...     run_bench(suite, out=folder, cache=False).reports[0].claims[0].verdict
    'supported'
    """
    if minutes is not None and not minutes > 0:
        raise ClaimbenchError(f"--minutes must be above 0, not {minutes}.")
    if resume and not cache:
        raise ClaimbenchError("--resume reads the store, so it cannot go with --no-cache.")
    deadline = math.inf if minutes is None else time.monotonic() + 60 * minutes
    machines = Machines(jobs, scheduler, timeout)
    if machines.uses_workers and any(isinstance(target, Suite) for target in targets):
        raise ClaimbenchError("Workers load suites themselves, so give each by its name or path.")
    selection = Selection(
        only=[only] if isinstance(only, str) else only,
        seed_count=seeds,
        seeds=[seed] if isinstance(seed, int) else seed,
    )
    suites = load_suites(targets)
    setting = Setting.of(suites, profile, data)
    require_writable(Path(out), suites)
    plans = selection.plans(suites, profile)

    reuse = Reuse(Path(store) if cache else None, resume)
    options = [*setting.arguments, *selection.arguments]
    counts = {cell: len(seeds) for plan in plans.values() for cell, seeds in plan.items()}
    result = BenchResult()
    # An interruption in a later suite must leave the earlier ones for --resume too.
    with showing_progress(counts, progress) as advance, contextlib.ExitStack() as unfinished:
        for suite, plan in plans.items():
            command = shlex.join(["claimbench", "bench", suite.target, *options])
            provenance = Provenance.now(suite, profile, command, str(data) if data else None)
            recorder = Recorder(
                suite,
                Path(out),
                provenance,
                advance,
                has_time_limit=minutes is not None,
            )
            limit = TimeLimit(deadline, recorder.earlier_runs())
            try:
                measurement = unfinished.enter_context(
                    measuring(
                        suite,
                        setting,
                        plan,
                        reuse=reuse,
                        machines=machines,
                        limit=limit,
                        on_run=recorder.note_run,
                    )
                )
            except DataError as error:
                result.errors.append(f"{suite.name}: {error}")
                continue
            result.warnings += measurement.warnings
            if left := measurement.runs_left():
                result.warnings.append(
                    f"{suite.name}: {left} of {sum(map(len, plan.values()))} runs did not fit into "
                    f"--minutes {minutes:g}. To go on, repeat the command with --resume."
                )
            result.publish(suite, [recorder.piece(measurement)], Path(out), measurement.code)
    return result
