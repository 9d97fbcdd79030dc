"""`claimbench data`."""

from typing import Annotated

import typer

from claimbench.support.terminal import complain, say


def fetch(
    name: Annotated[str, typer.Argument(help="A data set or weights file of a study.")],
    url: Annotated[str | None, typer.Option(help="A mirror of the same file.")] = None,
) -> None:
    """Download a data set into your cache, and verify it."""
    from claimbench.running.downloads import find_download

    complain(f"Fetching {name} ...")
    say(find_download(name).fetch(url, progress=True))
