"""`claimbench gate`."""

from pathlib import Path
from typing import Annotated

import typer

from claimbench.cli.options import Data, GoldenFolder, Profile, Suites, Update
from claimbench.support.terminal import say

Only = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GATE", help='Just these gates: "svm", "auc" or "svm C=1 auc". Repeatable.'
    ),
]
Summary = Annotated[Path, typer.Option(help="Where to write the Markdown summary.")]


def gate(
    suites: Suites = None,
    profile: Profile = "quick",
    data: Data = None,
    folder: GoldenFolder = Path("golden"),
    update: Update = False,
    only: Only = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Run this git commit on today's data, as the baseline."),
    ] = None,
    summary: Summary = Path("reports/latest/gate.md"),
) -> None:
    """Fail if a gated metric has really dropped below its baseline."""
    from claimbench.gate.run import run_gates
    from claimbench.gate.summary import SummaryFile, summarise

    file = SummaryFile(summary, "gate")
    with file.pending():
        result = run_gates(
            *suites or (),
            profile=profile,
            data=data,
            golden=folder,
            update=update,
            only=only or (),
            against=against,
            progress=True,
        )
        text = summarise(result)
    file.write(text)
    say(text, end="")
    raise typer.Exit(result.status)
