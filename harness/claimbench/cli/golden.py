"""`claimbench golden`."""

from pathlib import Path

import typer

from claimbench.cli.options import GoldenFolder, Suites, Update
from claimbench.support.terminal import say


def golden(
    suites: Suites = None, folder: GoldenFolder = Path("golden"), update: Update = False
) -> None:
    """Fail if an output differs from its golden file."""
    from claimbench.golden.run import run_goldens

    result = run_goldens(*suites or (), golden=folder, update=update)
    say(result)
    raise typer.Exit(result.status)
