"""A table's rows as Markdown, with what they all share said once."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from claimbench.report.model import Row, Table
from claimbench.suite.experiment import params_key
from claimbench.support import markup
from claimbench.support.markup import escape

Column = tuple[str, str]
"""Its kind and its name, since a parameter and a metric may share a name."""
METRIC_COLUMNS = ("cited", "result", "cited gain", "gain")
SEEDS, ERROR = ("count", "Seeds"), ("error", "Error")


@dataclass(frozen=True)
class Grids:
    main: list[str]
    subtables: dict[str, str]
    shared: dict[str, str]
    """The values that are the same in every row, by name."""


def lay_out(table: Table, only: Collection[str] | None = None) -> Grids:
    """Lay out all of a table, or ``only`` some metrics."""
    ran = [row for row in table.rows if row.seeds]
    texts = _texts(table)
    names = dict.fromkeys(name for row in table.rows for name in [*row.metrics, *row.article])
    metrics = [name for name in names if only is None or name in only]
    remarks = list(dict.fromkeys(name for row in table.rows for name in row.remarks))
    apart = {name for names in table.subtables.values() for name in names}
    noisy = {name for row in ran for name, value in row.metrics.items() if not value.is_exact}

    shared = {name: escape(ran[0].remarks[name]) for name in remarks if _is_shared(name, ran)}
    if len(metrics) > 1 and len(ran) > 1:
        for name in metrics:
            if name not in apart and _is_constant(name, table.rows):
                cited = texts[0].get(("cited", name))
                beside = f" ({escape(table.cites)}: {cited})" if cited else ""
                shared[name] = texts[0]["result", name] + beside

    def grid(names: Sequence[str], more: Sequence[Column] = ()) -> str:
        columns = [(kind, name) for name in names for kind in METRIC_COLUMNS]
        columns += [*more, SEEDS] if noisy.intersection(names) else more
        return _grid(table, texts, columns)

    main = [name for name in metrics if name not in apart and name not in shared]
    # Gains take several columns, so a grid holds those of one metric only.
    further = [name for name in main if any(name in row.gains for row in ran)][1:]
    more = [("result", name) for name in remarks if name not in shared]
    grids = [grid([name for name in main if name not in further], [*more, ERROR])]
    grids += [grid([name]) for name in further]
    subtables = {
        title: text
        for title, names in table.subtables.items()
        if (text := grid([name for name in names if name in metrics]))
    }
    return Grids(list(filter(None, grids)), subtables, shared)


def _grid(table: Table, texts: Sequence[dict[Column, str]], columns: Sequence[Column]) -> str:
    """The parameters and those of ``columns`` that some row fills; nothing if none is filled."""
    filled = [column for column in columns if any(column in row for row in texts)]
    if not filled:
        return ""
    parameters = [("parameter", name) for row in table.rows for name in row.params]
    headings = _headings(table, list(dict.fromkeys([*parameters, *filled])))
    return markup.table(
        [{heading: row.get(column, "") for column, heading in headings.items()} for row in texts]
    )


def _is_shared(remark: str, rows: Sequence[Row]) -> bool:
    values = {row.remarks.get(remark) for row in rows}
    return len(values) == 1 and None not in values


def _is_constant(metric: str, rows: Sequence[Row]) -> bool:
    first = rows[0].metrics.get(metric), rows[0].article.get(metric)
    is_same = all((row.metrics.get(metric), row.article.get(metric)) == first for row in rows)
    return is_same and first[0] is not None and first[0].is_exact


def _texts(table: Table) -> list[dict[Column, str]]:
    percent = {name for row in table.rows for name, value in row.metrics.items() if value.percent}
    texts = [_row_texts(row, percent) for row in table.rows]
    by_params = {params_key(row.params): text for row, text in zip(table.rows, texts, strict=True)}
    for row in table.rows:
        for name in row.gains:
            by_params[params_key(row.baseline or {})].setdefault(("gain", name), "baseline")
    return texts


def _row_texts(row: Row, percent: Collection[str]) -> dict[Column, str]:
    texts = {("parameter", name): escape(value) for name, value in row.params.items()}
    texts |= {("result", name): escape(value) for name, value in row.remarks.items()}
    texts |= {("result", name): value.text() for name, value in row.metrics.items()}
    texts |= {("gain", name): value.text() for name, value in row.gains.items()}
    for name, value in row.article.items():
        texts["cited", name] = f"{100 * value:g}%" if name in percent else f"{value:,g}"
    for name, value in row.article_gains.items():
        in_points = f"{100 * value:+.1f} points"
        texts["cited gain", name] = in_points if name in percent else f"{value:+,g}"
    texts[SEEDS] = str(row.seeds)
    if row.error:
        texts[ERROR] = f"**error**: {escape(row.error)}"
    return texts


def _headings(table: Table, columns: Sequence[Column]) -> dict[Column, str]:
    """A heading for each column. Columns that would share one also show their kind or metric."""
    plain = {}
    for kind, name in columns:
        heading = "difference" if "gain" in kind else name
        plain[kind, name] = f"{heading}, {table.cites}" if "cited" in kind else heading
    counts = Counter(plain.values())
    for (kind, name), heading in plain.items():
        if counts[heading] > 1:
            plain[kind, name] = f"{heading} ({name if 'gain' in kind else kind})"
    return {column: escape(heading) for column, heading in plain.items()}
