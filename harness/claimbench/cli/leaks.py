"""`claimbench leaks`."""

from pathlib import Path
from typing import Annotated

import typer

from claimbench.support.terminal import complain, say


def leaks(
    script: Annotated[Path, typer.Argument(help="A .py or .ipynb file, as it is.")],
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
    from claimbench.leaks.check import find_leaks

    result = find_leaks(script, arguments or (), test or ())
    say(result.to_json() if json else result)
    if json and result.reason:
        complain(result.reason)
    raise typer.Exit(result.status)
