"""`claimbench compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from claimbench.cli.gate import Summary
from claimbench.support.terminal import complain, say

Predictions = Annotated[Path, typer.Argument(help="A file of predictions, or a folder of runs.")]
Column = Annotated[str, typer.Option(metavar="COLUMN", help="The column's name in the files.")]
Metrics = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Say so of this metric. Repeatable.")
]


def compare(
    old: Predictions,
    new: Predictions,
    id: Column = "id",
    label: Column = "label",
    prediction: Column = "prediction",
    score: Column = "score",
    labels: Annotated[Path | None, typer.Option(help="A file of ids and their labels.")] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Default: the class that sorts last.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A metric, or a column to average. Repeatable."),
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Compare each slice too. Repeatable.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Marks rows that are not independent.")
    ] = None,
    min_drop: Annotated[
        list[str] | None,
        typer.Option(metavar="X", help="The drop to rule out: 0.02, 5% or rmse=5%. Repeatable."),
    ] = None,
    lower_is_better: Metrics = None,
    higher_is_better: Metrics = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not Markdown.")] = False,
    summary: Summary = Path("reports/latest/compare.md"),
) -> None:
    """Fail if NEW's predictions are really worse than OLD's."""
    from claimbench.compare.run import compare_files
    from claimbench.gate.summary import SummaryFile, summarise

    drops = [option.rpartition("=") for option in min_drop or ()]
    file = SummaryFile(summary, "compare")
    with file.pending():
        result = compare_files(
            old,
            new,
            id=id,
            label=label,
            prediction=prediction,
            score=score,
            labels=labels,
            positive=positive,
            metrics=metric or (),
            by=by or (),
            group=group,
            min_drop={name or None: amount for name, _, amount in drops},
            lower_is_better=lower_is_better or (),
            higher_is_better=higher_is_better or (),
        )
        text = summarise(result, "compare")
    file.write(text)
    if as_json:
        say(json.dumps(result.as_json()))
        report = result.suites[0]
        notes = [note for finding in report.findings for note in finding.notes] + report.notes
        for note in dict.fromkeys(notes):
            complain(f"note: {note}")
    else:
        say(text, end="")
    raise typer.Exit(result.status)
