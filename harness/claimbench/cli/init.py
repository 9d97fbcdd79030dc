"""`claimbench init`."""

from pathlib import Path
from typing import Annotated

import typer

from claimbench.errors import ClaimbenchError
from claimbench.support.terminal import say


def init(
    folder: Annotated[Path, typer.Argument(help="Your project.")] = Path(),
    write_up: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Start from a table of this Markdown file."),
    ] = None,
    under: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The heading above that table.")
    ] = None,
) -> None:
    """Write a working suite and a GitHub Actions job, or a suite for a table of results."""
    from claimbench.cli.scaffold import SUITE_FILE, write_starter, write_table_suite

    if write_up is not None:
        place = write_table_suite(folder, write_up, under)
        say(
            f"Wrote {folder / SUITE_FILE}, for the table at {place}.\n"
            "Next, put your data and your models in it, and run:\n"
            f"  claimbench verify {folder / SUITE_FILE}"
        )
        return
    if under is not None:
        raise ClaimbenchError("--under names a heading of the file that --from gives.")
    for path in write_starter(folder):
        say(f"Wrote {path}")
    say(
        f"Next, in {folder.resolve()}:\n"
        f"  claimbench gate {SUITE_FILE} --update\n"
        f"  claimbench golden {SUITE_FILE} --update\n"
        "Then commit golden/, and list claimbench's git URL or wheel in requirements.txt."
    )
