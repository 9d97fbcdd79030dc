"""`claimbench bench` and `claimbench report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimbench.cli.options import Data, Out, Profile, Suites
from claimbench.support.terminal import complain, say

if TYPE_CHECKING:
    from claimbench.bench.run import BenchResult


def bench(
    suites: Suites = None,
    profile: Profile = "quick",
    only: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Table ids to run. May be repeated.")
    ] = None,
    seeds: Annotated[int | None, typer.Option(help="Seeds for every table.")] = None,
    data: Data = None,
    out: Out = Path("reports/latest"),
    cache: Annotated[bool, typer.Option(help="Reuse and store finished runs.")] = True,
    jobs: Annotated[int, typer.Option(metavar="N", help="Worker processes.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Run experiments, judge claims and write reports."""
    from claimbench.bench.run import run_bench

    result = run_bench(
        *suites or (),
        profile=profile,
        only=only or (),
        seeds=seeds,
        data=data,
        out=out,
        cache=cache,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    _show_verdicts(result, out)


def report(suites: Suites = None, out: Out = Path("reports/latest")) -> None:
    """Rebuild reports from their recorded runs, running nothing."""
    from claimbench.bench.run import rebuild_reports

    _show_verdicts(rebuild_reports(*suites or (), out=out), out)


def _show_verdicts(result: "BenchResult", out: Path) -> None:
    from claimbench.report.pages import tally

    for report in result.reports:
        names = ", ".join(one.name + " (a stand-in)" * one.stand_in for one in report.datasets)
        say(f"{report.suite}{f' on {names}' * bool(names)}: {tally(report)}")
        for claim in report.claims:
            if claim.verdict in ("supported", "refuted", "inconclusive"):
                scope = f" Holds {claim.scope}." * bool(claim.scope)
                say(f"  {claim.verdict:<12} {claim.id}: {claim.text}{scope}")
    if result.reports:
        say(f"Reports: {out / 'README.md'}")
    for warning in result.warnings:
        complain(f"warning: {warning}")
    for error in result.errors:
        complain(f"error: {error}")
    raise typer.Exit(result.status)
