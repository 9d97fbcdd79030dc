"""`claimbench leaks`."""

from pathlib import Path
from typing import Annotated

import typer

from claimbench.support.terminal import complain, say


def leaks(
    script: Annotated[
        Path, typer.Argument(help="A .py or .ipynb file as it is, or a folder of them.")
    ],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGS]", help="Passed to the script.")
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="The test set's files, if the split is not found."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Find test data that reaches a script's training."""
    if script.is_dir():
        from claimbench.leaks.folder import check_folder

        table = check_folder(script, arguments or (), test or ())
        say(table.to_json() if json else table)
        raise typer.Exit(table.status)

    from claimbench.leaks.check import find_leaks

    report = find_leaks(script, arguments or (), test or ())
    say(report.to_json() if json else report)
    if json and report.reason:
        complain(report.reason)
    raise typer.Exit(report.status)
