"""A table's rows as Markdown, with what they all share said once."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from claimbench.report.model import Row, Table
from claimbench.support import markup
from claimbench.support.markup import escape

Column = tuple[str, str]
"""Its kind and its name, since a parameter and a metric may share a name."""
METRIC_COLUMNS = ("cited", "result", "cited gain", "gain")


@dataclass(frozen=True)
class Grids:
    main: str
    subtables: dict[str, str]
    shared: dict[str, str]
    """The values that are the same in every row, by name."""


def lay_out(table: Table, only: Collection[str] | None = None) -> Grids:
    """Lay out all of a table, or ``only`` some metrics."""
    ran = [row for row in table.rows if row.seeds]
    percent = {name: value.percent for row in ran for name, value in row.metrics.items()}
    texts = [_texts(row, percent) for row in table.rows]
    names = [*percent, *(name for row in table.rows for name in row.article)]
    metrics = [name for name in dict.fromkeys(names) if only is None or name in only]
    remarks = list(dict.fromkeys(name for row in table.rows for name in row.remarks))
    apart = {name for names in table.subtables.values() for name in names}

    shared = {name: escape(ran[0].remarks[name]) for name in remarks if _is_shared(name, ran)}
    for name in metrics:
        if name not in apart and len(metrics) > 1 < len(ran) and _is_constant(name, table.rows):
            cited = texts[0].get(("cited", name))
            beside = f" ({escape(table.cites)}: {cited})" if cited else ""
            shared[name] = texts[0]["result", name] + beside

    noisy = {name for row in ran for name, value in row.metrics.items() if not value.is_exact}

    def grid(names: Sequence[str], more: Sequence[Column] = ()) -> str:
        columns = [(kind, name) for name in names for kind in METRIC_COLUMNS]
        columns += [*more, ("count", "Seeds")] if noisy.intersection(names) else more
        columns = [column for column in columns if any(column in row for row in texts)]
        if not columns:
            return ""
        parameters = [("parameter", name) for row in table.rows for name in row.params]
        headings = _headings(table, list(dict.fromkeys([*parameters, *columns])))
        return markup.table(
            [{heading: row.get(key, "") for key, heading in headings.items()} for row in texts]
        )

    more = [("result", name) for name in remarks if name not in shared]
    main = grid([n for n in metrics if n not in apart and n not in shared], [*more, ("error", "")])
    subtables = {
        title: grid([name for name in names if name in metrics])
        for title, names in table.subtables.items()
    }
    subtables = {title: text for title, text in subtables.items() if text}
    return Grids(main, subtables, shared)


def _is_shared(remark: str, rows: Sequence[Row]) -> bool:
    values = {row.remarks.get(remark) for row in rows}
    return len(values) == 1 and None not in values


def _is_constant(metric: str, rows: Sequence[Row]) -> bool:
    first = rows[0].metrics.get(metric), rows[0].article.get(metric)
    is_same = all((row.metrics.get(metric), row.article.get(metric)) == first for row in rows)
    return is_same and first[0] is not None and first[0].is_exact


def _texts(row: Row, percent: dict[str, bool]) -> dict[Column, str]:
    texts = {("parameter", name): escape(value) for name, value in row.params.items()}
    texts |= {("result", name): escape(value) for name, value in row.remarks.items()}
    texts |= {("result", name): value.text() for name, value in row.metrics.items()}
    texts |= {("gain", name): value.text() for name, value in row.gains.items()}
    for name, value in row.article.items():
        texts["cited", name] = f"{100 * value:g}%" if percent.get(name) else f"{value:,g}"
    for name, value in row.article_gains.items():
        in_points = f"{100 * value:+.1f} points"
        texts["cited gain", name] = in_points if percent.get(name) else f"{value:+,g}"
    texts["count", "Seeds"] = str(row.seeds)
    if row.error:
        texts["error", ""] = f"**error**: {escape(row.error)}"
    return texts


def _headings(table: Table, columns: Sequence[Column]) -> dict[Column, str]:
    """A heading for each column. Columns that would share one also show their kind."""
    plain = {}
    for kind, name in columns:
        if kind == "cited":
            plain[kind, name] = f"{name}, {table.cites}"
        elif kind == "cited gain":
            plain[kind, name] = f"change, {table.cites}"
        elif kind == "gain":
            plain[kind, name] = table.gain_label()
        else:
            plain[kind, name] = name or "Error"
    counts = Counter(plain.values())
    for (kind, name), heading in plain.items():
        if counts[heading] > 1:
            plain[kind, name] = f"{name}: {heading}" if "gain" in kind else f"{heading} ({kind})"
    return {column: escape(heading) for column, heading in plain.items()}
