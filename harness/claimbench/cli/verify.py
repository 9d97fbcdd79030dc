"""`claimbench verify`."""

from typing import Annotated

import typer

from claimbench.cli.options import Data, Profile, Suites
from claimbench.support.terminal import complain, say


def verify(
    suites: Suites = None,
    profile: Profile = "quick",
    data: Data = None,
    seeds: Annotated[int | None, typer.Option(help="Seeds for every table.")] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Rewrite the write-up's numbers with the runs' means.")
    ] = False,
) -> None:
    """Fail if a claim, or a number in the write-up, is refuted."""
    from claimbench.verify.run import run_verify

    result = run_verify(
        *suites or (), profile=profile, data=data, seeds=seeds, update=update, progress=True
    )
    say(result)
    for warning in result.warnings:
        complain(f"warning: {warning}")
    raise typer.Exit(result.status)
