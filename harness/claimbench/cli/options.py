"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Suites = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SUITE]...", help="Names or .py files. Default: the installed studies."
    ),
]
Profile = Annotated[str, typer.Option(metavar="NAME", help="quick, standard or full.")]
Data = Annotated[
    Path | None,
    typer.Option(help="A folder of known data sets, or your own data. Default: $CLAIMBENCH_DATA."),
]
Out = Annotated[Path, typer.Option(help="Where reports are written.")]
GoldenFolder = Annotated[Path, typer.Option("--golden", help="Where the records are kept.")]
Update = Annotated[bool, typer.Option("--update", help="Record the current results.")]
