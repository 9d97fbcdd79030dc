"""`claimbench duplicates`."""

from pathlib import Path
from typing import Annotated

import typer

from claimbench.support.terminal import complain, say


def duplicates(
    train: Annotated[Path, typer.Argument(help="A folder, tar or zip of training images.")],
    test: Annotated[Path, typer.Argument(help="The same, of test images.")],
    top: Annotated[
        int | None, typer.Option(metavar="N", help="List the N best pairs, copies or not.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The least evidence of a copy, up to 1: the same pixels.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
    sheet: Annotated[Path, typer.Option(help="Where to write the contact sheet, a PNG.")] = Path(
        "reports/latest/duplicates.png"
    ),
) -> None:
    """Find test images that repeat training images."""
    from claimbench.duplicates import as_json, as_text, find_duplicates, write_contact_sheet
    from claimbench.duplicates.search import THRESHOLD

    found = find_duplicates(
        train, test, threshold=THRESHOLD if threshold is None else threshold, top=top
    )
    say(as_json(found) if json else as_text(found))
    try:
        write_contact_sheet(found, sheet)
    except OSError as error:  # the answer stands without it
        complain(f"warning: no contact sheet was written: {error}")
    else:
        if not json:
            say(f"Contact sheet: {sheet}")
    raise typer.Exit(found.status)
