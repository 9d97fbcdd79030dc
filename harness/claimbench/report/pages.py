"""Reports as Markdown."""

from collections.abc import Mapping, Sequence

from claimbench.report.model import Report, Row, Table
from claimbench.report.verdicts import Interval, Judgement, Part
from claimbench.stats.intervals import ERROR_RATE
from claimbench.support import markup
from claimbench.support.markup import escape

MARKER = "<!-- Written by claimbench. Edits will be overwritten. -->"
HOLDS = {True: " ✓", False: " ✗", None: " ?"}


def suite_page(report: Report) -> str:
    verdicts = {claim.id: claim.verdict for claim in report.claims}
    return markup.render(
        "report.md",
        marker=MARKER,
        report=report,
        tally=tally(report),
        chance=_chance([report]),
        scoreboard=_scoreboard(report.claims),
        tables=[
            {
                "table": table,
                "grid": _grid(table, verdicts),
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
            "Data": ", ".join(
                escape(data.name) + " (**stand-in**)" * data.stand_in for data in report.datasets
            ),
            "Profile": report.profile,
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


def _allowed(part: Part) -> str:
    percent = part.measured.percent
    low, high = (
        None if end is None else markup.number(end, percent) + "%" * percent
        for end in (part.allowed_low, part.allowed_high)
    )
    if low is None or high is None:
        return f"below {high}" if low is None else f"above {low}"
    return low if low == high else f"{low} to {high}"


def _evidence(claims: Sequence[Judgement]) -> list[tuple[Judgement, str, list[str]]]:
    """Each claim with its verdict and a line for each of its parts."""
    return [
        (
            claim,
            _verdict(claim),
            [
                f"{escape(part.quantity)} = {_interval(part.measured)}; claimed: {_allowed(part)}"
                + HOLDS[part.holds] * (len(claim.parts) > 1 and claim.verdict != "not-comparable")
                for part in claim.parts
            ],
        )
        for claim in claims
    ]


def _common_remarks(table: Table) -> dict[str, str]:
    rows = [row for row in table.rows if row.seeds]
    first = rows[0].remarks if rows else {}
    return {k: v for k, v in first.items() if all(row.remarks.get(k) == v for row in rows)}


def _grid(table: Table, verdicts: Mapping[str, str]) -> str:
    common = _common_remarks(table)
    percent = {name: one.percent for row in table.rows for name, one in row.metrics.items()}
    cited = dict.fromkeys(name for row in table.rows for name in row.article)
    columns = [escape(name) for row in table.rows for name in row.params]
    for name in percent | cited:
        columns += [f"{escape(name)}, article"] * (name in cited) + [escape(name)] * (
            name in percent
        )
    columns += [escape(name) for row in table.rows for name in row.remarks if name not in common]
    columns += ["Seeds", "Verdict"]

    def cells(row: Row) -> dict[str, str]:
        verdict = "<br>".join(f"{escape(claim)}: {verdicts[claim]}" for claim in row.claims)
        return {
            **{escape(name): escape(value) for name, value in (row.params | row.remarks).items()},
            **{escape(name): _interval(value) for name, value in row.metrics.items()},
            **{
                f"{escape(name)}, article": f"{100 * value:g}%"
                if percent.get(name)
                else f"{value:g}"
                for name, value in row.article.items()
            },
            "Seeds": str(row.seeds),
            "Verdict": f"**error**: {escape(row.error)}" if row.error else verdict,
        }

    return markup.table([cells(row) for row in table.rows], list(dict.fromkeys(columns)))
