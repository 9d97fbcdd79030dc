"""`claimbench bench` and `claimbench report`."""

import os
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimbench.cli.options import Data, Out, Profile, Suites
from claimbench.support.terminal import complain, say

if TYPE_CHECKING:
    from claimbench.bench.result import BenchResult


def bench(
    suites: Suites = None,
    profile: Profile = "quick",
    only: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Table ids to run. May be repeated.")
    ] = None,
    seeds: Annotated[int | None, typer.Option(help="Seeds for every table.")] = None,
    seed: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Run only this seed. May be repeated.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="M", help="Start no run that would end after this.")
    ] = None,
    data: Data = None,
    out: Out = Path("reports/latest"),
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue an interrupted bench.")
    ] = False,
    cache: Annotated[bool, typer.Option(help="Keep finished runs in .claimbench/.")] = True,
    jobs: Annotated[int, typer.Option(metavar="N", help="Worker processes.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop a run that takes longer.")
    ] = None,
) -> None:
    """Run experiments, judge claims and write reports."""
    from claimbench.bench.run import run_bench

    with _offering_to_resume() if cache else nullcontext():
        result = run_bench(
            *suites or (),
            profile=profile,
            only=only or (),
            seeds=seeds,
            seed=seed or (),
            minutes=minutes,
            data=data,
            out=out,
            resume=resume,
            cache=cache,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            progress=True,
        )
    _show_verdicts(result, out)


def report(
    suites: Suites = None,
    out: Out = Path("reports/latest"),
    merge: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Add the runs of another bench. May be repeated."),
    ] = None,
) -> None:
    """Rebuild reports from their recorded runs, running nothing."""
    from claimbench.bench.rebuild import rebuild_reports

    _show_verdicts(rebuild_reports(*suites or (), out=out, merge=merge or ()), out)


@contextmanager
def _offering_to_resume() -> Iterator[None]:
    """After Ctrl-C or a polite kill, end the workers and print the command that continues."""
    words = ["claimbench", *(word for word in sys.argv[1:] if word != "--resume"), "--resume"]
    before = signal.signal(signal.SIGTERM, partial(_terminate, os.getpid()))
    try:
        yield
    except KeyboardInterrupt as interruption:
        complain(f"Interrupted. To continue: {shlex.join(words)}")
        if isinstance(interruption, _Terminated):
            raise typer.Exit(128 + signal.SIGTERM) from None
        raise
    finally:
        signal.signal(signal.SIGTERM, before)


class _Terminated(KeyboardInterrupt):
    """SIGTERM, raised so that it unwinds a bench as Ctrl-C does."""


def _terminate(bench_pid: int, *_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a second one ends the bench at once
    if os.getpid() != bench_pid:  # a child that an experiment forked inherits this handler
        signal.raise_signal(signal.SIGTERM)
    raise _Terminated


def _show_verdicts(result: "BenchResult", out: Path) -> None:
    from claimbench.report.pages import tally

    for report in result.reports:
        names = ", ".join(dict.fromkeys(data.label for data in report.datasets))
        heading = f"{report.suite} on {names}" if names else report.suite
        say(f"{heading}: {tally(report)}")
        for claim in report.claims:
            if claim.verdict in ("supported", "refuted", "inconclusive"):
                scope = f" Holds {claim.scope}." if claim.scope else ""
                say(f"  {claim.verdict:<12} {claim.id}: {claim.text}{scope}")
        if report.reused:
            say(f"  {report.reused} of {report.run_count()} runs were reused.")
    if result.reports:
        say(f"Reports: {out / 'README.md'}")
    for warning in result.warnings:
        complain(f"warning: {warning}")
    for error in result.errors:
        complain(f"error: {error}")
    raise typer.Exit(result.status)
