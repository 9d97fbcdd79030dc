"""`claimbench gate`."""

from pathlib import Path
from typing import Annotated

import typer

from claimbench.cli.options import Data, GoldenFolder, Profile, Suites, Update
from claimbench.support.terminal import say


def gate(
    suites: Suites = None,
    profile: Profile = "quick",
    data: Data = None,
    folder: GoldenFolder = Path("golden"),
    update: Update = False,
    summary: Annotated[Path, typer.Option(help="Where to write the Markdown summary.")] = Path(
        "reports/latest/gate.md"
    ),
) -> None:
    """Fail if a gated metric has really dropped below its baseline."""
    from claimbench.gate.run import run_gates
    from claimbench.gate.summary import summarise

    result = run_gates(
        *suites or (), profile=profile, data=data, golden=folder, update=update, progress=True
    )
    text = summarise(result)
    say(text, end="")
    summary.parent.mkdir(parents=True, exist_ok=True)
    summary.write_text(text, encoding="utf-8")
    raise typer.Exit(result.status)
