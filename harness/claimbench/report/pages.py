"""Reports as Markdown."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from claimbench.report.model import DatasetEntry, Report, Row, Table
from claimbench.report.verdicts import Interval, Judgement, Measurement
from claimbench.stats.intervals import ERROR_RATE
from claimbench.support import markup
from claimbench.support.markup import escape

Column = tuple[str, str]
"""Its kind and its name, since a parameter and a metric may share a name."""

MARKER = "<!-- Written by claimbench. Edits will be overwritten. -->"
HOLDS = {True: " ✓", False: " ✗", None: " ?"}


def suite_page(report: Report) -> str:
    verdicts = {claim.id: claim.verdict for claim in report.claims}
    return markup.render(
        "report.md",
        marker=MARKER,
        report=report,
        tally=tally(report),
        profiles=_profiles(report),
        other_code=[table.id for table in report.tables if table.other_code],
        chance=_chance([report]),
        scoreboard=_scoreboard(report.claims),
        tables=[
            {
                "table": table,
                "grids": _grids(table, verdicts),
                "remarks": _common_remarks(table),
                "claims": _evidence([claim for claim in report.claims if claim.table == table.id]),
            }
            for table in report.tables
        ],
        not_run=_evidence(
            [c for c in report.claims if c.table not in {table.id for table in report.tables}]
        ),
    )


def index_page(reports: Sequence[Report]) -> str:
    overview = [
        {
            "Report": f"[{escape(report.title)}]({report.suite}.md)",
            "Data": ", ".join(dict.fromkeys(map(_data_name, report.datasets))),
            "Profile": ", ".join(_profiles(report)),
            **{verdict: str(count) for verdict, count in report.tally().items()},
        }
        for report in reports
    ]
    return markup.render(
        "index.md",
        marker=MARKER,
        reports=[(report, _scoreboard(report.claims)) for report in reports],
        overview=markup.table(overview),
        chance=_chance(reports),
    )


def tally(report: Report) -> str:
    counts = [f"{count} {verdict}" for verdict, count in report.tally().items() if count]
    return ", ".join(counts) or "no claims"


def _profiles(report: Report) -> list[str]:
    return list(dict.fromkeys(t.profile or report.profile for t in report.tables)) or [
        report.profile
    ]


def _data_name(data: DatasetEntry) -> str:
    return f"{escape(data.name)} (**stand-in**)" if data.stand_in else escape(data.name)


def _chance(reports: Sequence[Report]) -> str:
    count = sum(claim.by_chance for report in reports for claim in report.claims)
    return (
        f"Decided verdicts that rest on noisy measurements: {count}. Chance alone would make at "
        f"most about {count * ERROR_RATE:.2g} of them wrong."
    )


def _scoreboard(claims: Sequence[Judgement]) -> str:
    order = ["supported", "refuted", "inconclusive", "not-comparable", "not-run"]
    rows = [
        {"Verdict": _verdict(claim), "Claim": escape(claim.text), "Id": escape(claim.id)}
        for claim in sorted(claims, key=lambda claim: order.index(claim.verdict))
    ]
    return markup.table(rows) if rows else ""


def _verdict(claim: Judgement) -> str:
    decided = claim.verdict in ("supported", "refuted")
    return f"**{claim.verdict}** {claim.scope}".strip() if decided else claim.verdict


def _interval(value: Interval) -> str:
    return markup.interval(value.mean, value.low, value.high, value.percent)


def _allowed(part: Measurement) -> str:
    low, high = (
        None if end is None else _limit(end, part.measured.percent)
        for end in (part.allowed_low, part.allowed_high)
    )
    if low is None or high is None:
        return f"below {high}" if low is None else f"above {low}"
    return low if low == high else f"{low} to {high}"


def _limit(value: float, percent: bool) -> str:
    """A typed limit, such as 0.9999, keeps its digits. A computed one is rounded."""
    scaled, unit = (100 * value, "%") if percent else (value, "")
    is_typed = math.isclose(float(f"{scaled:.6g}"), scaled, rel_tol=1e-12)
    return f"{scaled:,.6g}{unit}" if is_typed else markup.with_unit(value, percent)


def _evidence(claims: Sequence[Judgement]) -> list[tuple[Judgement, str, list[str]]]:
    """Each claim with its verdict and a line for each of its parts."""
    return [(claim, _verdict(claim), _part_lines(claim)) for claim in claims]


def _part_lines(claim: Judgement) -> list[str]:
    has_marks = len(claim.parts) > 1 and claim.verdict != "not-comparable"
    return [
        f"{escape(part.quantity)} = {_interval(part.measured)}; claimed: {_allowed(part)}"
        + (HOLDS[part.holds] if has_marks else "")
        for part in claim.parts
    ]


def _common_remarks(table: Table) -> dict[str, str]:
    rows = [row for row in table.rows if row.seeds]
    first = rows[0].remarks if rows else {}
    return {k: v for k, v in first.items() if all(row.remarks.get(k) == v for row in rows)}


def _grids(table: Table, verdicts: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The main grid, and that of each subtable by its title."""
    percent = {name: value.percent for row in table.rows for name, value in row.metrics.items()}
    cited = dict.fromkeys(name for row in table.rows for name in row.article)
    rows = [_texts(row, percent, verdicts) for row in table.rows]
    parameters = [("parameter", name) for row in table.rows for name in row.params]

    def grid(metrics: Iterable[str], more: Sequence[Column] = ()) -> str:
        columns = list(parameters)
        for name in metrics:
            if name in cited:
                columns.append(("article", name))
            if name in percent:
                columns.append(("result", name))
        headings = _headings(list(dict.fromkeys([*columns, *more])))
        return markup.table(
            [{heading: row.get(column, "") for column, heading in headings.items()} for row in rows]
        )

    common = _common_remarks(table)
    remarks = [("result", name) for row in table.rows for name in row.remarks if name not in common]
    apart = {name for names in table.subtables.values() for name in names}
    main = grid(
        (name for name in percent | cited if name not in apart),
        [*remarks, ("count", "Seeds"), ("claims", "Verdict")],
    )
    return main, {
        title: grid(names) for title, names in table.subtables.items() if percent.keys() & names
    }


def _texts(row: Row, percent: Mapping[str, bool], verdicts: Mapping[str, str]) -> dict[Column, str]:
    texts = {("parameter", name): escape(value) for name, value in row.params.items()}
    texts |= {("result", name): escape(value) for name, value in row.remarks.items()}
    texts |= {("result", name): _interval(value) for name, value in row.metrics.items()}
    for name, value in row.article.items():
        texts["article", name] = f"{100 * value:g}%" if percent.get(name) else f"{value:g}"
    verdict = "<br>".join(f"{escape(claim)}: {verdicts[claim]}" for claim in row.claims)
    texts["count", "Seeds"] = str(row.seeds)
    texts["claims", "Verdict"] = f"**error**: {escape(row.error)}" if row.error else verdict
    return texts


def _headings(columns: Sequence[Column]) -> dict[Column, str]:
    """A heading for each column. Columns that would share one also show their kind."""
    plain = {
        (kind, name): f"{escape(name)}, article" if kind == "article" else escape(name)
        for kind, name in columns
    }
    counts = Counter(plain.values())
    return {
        (kind, name): f"{heading} ({kind})" if counts[heading] > 1 else heading
        for (kind, name), heading in plain.items()
    }
