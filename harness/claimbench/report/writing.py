"""Put a report, its figures and the index in a folder."""

import contextlib
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from msgspec.json import encode

from claimbench.errors import ClaimbenchError, FormatError, SuiteError
from claimbench.report.model import FigureEntry, Report, Table, read_report
from claimbench.report.pages import MARKER, index_page, suite_page
from claimbench.report.plots import as_png, plot_table
from claimbench.running.loading import describe_failure
from claimbench.running.results import Results
from claimbench.suite.suite import Suite
from claimbench.support.files import encode_document, write_atomically, write_together


def require_writable(out: Path, suites: Iterable[Suite]) -> None:
    """Refuse, before any work is done, to overwrite a file that claimbench did not write."""
    if out.is_file():
        raise ClaimbenchError(f"--out must be a folder, but {out} is a file.")
    names = ["README.md", *(f"{suite.name}.{kind}" for suite in suites for kind in ("md", "json"))]
    for path in (out / name for name in names):
        if path.exists() and not (MARKER.encode() in path.read_bytes() or _reports([path])):
            raise ClaimbenchError(
                f"{path} is not a claimbench report and would be lost. Choose another --out."
            )


def write_report(
    report: Report, suite: Suite, results: Results, out: Path, records: Mapping[Path, bytes | None]
) -> None:
    path = out / f"{suite.name}.json"
    earlier = _reports([path])
    drawn = {table.id: table for old in earlier for table in old.tables if table.figures}
    files = {**records, **dict(_draw_figures(report, suite, results, out, drawn))}
    files[path] = encode_document(report)
    files[path.with_suffix(".md")] = suite_page(report).encode()
    write_together(files)
    write_atomically(out / "README.md", index_page(_reports(sorted(out.glob("*.json")))).encode())
    for name in {name for old in earlier for name in _figure_paths(old)} - _figure_paths(report):
        (out / "figures" / suite.name / Path(name).name).unlink(missing_ok=True)


def _reports(paths: Iterable[Path]) -> list[Report]:
    reports = []
    for path in paths:
        with contextlib.suppress(FormatError, FileNotFoundError):
            reports.append(read_report(path))
    return reports


def _figure_paths(report: Report) -> set[str]:
    return {figure.path for table in report.tables for figure in table.figures}


def _figure_path(suite: Suite, name: str) -> str:
    return f"figures/{suite.name}/{name}.png"


def _draw_figures(
    report: Report, suite: Suite, results: Results, out: Path, drawn: Mapping[str, Table]
) -> Iterator[tuple[Path, bytes]]:
    for table in report.tables:
        if table.outgrown or not any(row.metrics for row in table.rows):
            continue
        experiment = suite.experiments[table.id]
        details = {
            cell: [run.outputs.details for run in results.runs[cell]]
            for cell in experiment.cells
            if cell in results.runs
        }
        drawings = []
        if table.plotted:
            plot = _figure_path(suite, table.id)
            is_same = table.id in drawn and _plotted(drawn[table.id]) == _plotted(table)
            if is_same and (out / plot).exists():  # plots are most of an unchanged rerun's time
                table.figures.append(FigureEntry(plot, ""))
            else:
                drawings.append((table.id, "", partial(plot_table, table=table)))
        for draw in experiment.figures:
            name, caption = f"{table.id}-{draw.__name__}", inspect.getdoc(draw) or ""
            drawings.append((name, caption, partial(_call, draw, details)))
        for name, caption, drawing in drawings:
            path = _figure_path(suite, name)
            try:
                yield out / path, as_png(drawing)
                table.figures.append(FigureEntry(path, caption))
            except Exception as error:
                if table.other_code and isinstance(error, KeyError | SuiteError):
                    lack = f"the runs, made by other code, lack what it shows ({error})"
                    report.notes.append(f"Figure {name} is not drawn: {lack}.")
                else:
                    report.errors.append(f"Figure {name}: {describe_failure(error)}")


def _plotted(table: Table) -> bytes:
    return encode([table.rows, table.subtables, table.plotted, table.x, table.cites])


def _call(draw: Callable[..., None], details: object, figure: object) -> None:
    draw(figure, details)
