"""`claimbench init`."""

from pathlib import Path
from typing import Annotated

import typer

from claimbench.support.terminal import say


def init(folder: Annotated[Path, typer.Argument(help="Your project.")] = Path()) -> None:
    """Write a working suite and a GitHub Actions job."""
    from claimbench.cli.scaffold import SUITE_FILE, write_starter

    for path in write_starter(folder):
        say(f"Wrote {path}")
    say(
        f"Next, in {folder.resolve()}:\n"
        f"  claimbench gate {SUITE_FILE} --update\n"
        f"  claimbench golden {SUITE_FILE} --update\n"
        "Then commit golden/, and list claimbench's git URL or wheel in requirements.txt."
    )
