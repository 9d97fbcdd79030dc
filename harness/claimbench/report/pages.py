"""Reports as Markdown: a page for each suite, and the index of a folder."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from claimbench.report.evidence import evidence_lines
from claimbench.report.grids import Grids, lay_out
from claimbench.report.model import Report, Table
from claimbench.report.scoreboard import STANDINGS, count_standings, standing
from claimbench.report.verdicts import Judgement
from claimbench.stats.intervals import ERROR_RATE
from claimbench.suite.experiment import ROLES
from claimbench.support import markup
from claimbench.support.markup import escape

MARKER = "<!-- Written by claimbench. Edits will be overwritten. -->"


class ClaimView(NamedTuple):
    claim: Judgement
    label: str
    evidence: list[str]


class TableView(NamedTuple):
    table: Table
    grids: Grids
    claims: list[ClaimView]


def suite_page(report: Report) -> str:
    tables = sorted(report.tables, key=lambda table: ROLES.index(table.role))
    ran = {table.id for table in tables}
    return markup.render(
        "report.md",
        marker=MARKER,
        report=report,
        profiles=_profiles(report),
        other_code=[table.id for table in report.tables if table.other_code],
        tables=[TableView(table, lay_out(table), _views(report, {table.id})) for table in tables],
        not_run=_views(report, {claim.table for claim in report.claims} - ran),
        **_scoreboard([report], linked=False),
    )


def index_page(reports: Sequence[Report]) -> str:
    """The lead tables, from the reports that have the most of them first, and the scoreboard."""
    reports = sorted(reports, key=lambda report: -sum(t.role == "lead" for t in report.tables))
    return markup.render(
        "index.md",
        marker=MARKER,
        reports=[
            (report, _profiles(report), _lead_tables(report), _further_claims(report))
            for report in reports
        ],
        **_scoreboard(reports, linked=True),
    )


def tally(report: Report) -> str:
    counts = [f"{count} {verdict}" for verdict, count in report.tally().items() if count]
    return ", ".join(counts) or "no claims"


def _lead_tables(report: Report) -> list[TableView]:
    views = []
    for table in [table for table in report.tables if table.role == "lead"] or report.tables[:1]:
        telling = {*table.plotted, *(name for row in table.rows for name in row.article)}
        grids = lay_out(table, only=telling if table.plotted else None)
        views.append(TableView(table, grids, _views(report, {table.id})))
    return views


def _further_claims(report: Report) -> list[ClaimView]:
    """Where no table is named to lead, the verdicts of all but the first are listed too."""
    if any(table.role == "lead" for table in report.tables):
        return []
    tables = {claim.table for claim in report.claims}
    return _views(report, tables - {table.id for table in report.tables[:1]})


def _profiles(report: Report) -> list[str]:
    profiles = [table.profile or report.profile for table in report.tables]
    return list(dict.fromkeys(profiles)) or [report.profile]


def _views(report: Report, tables: Collection[str]) -> list[ClaimView]:
    """The claims of these tables, in the scoreboard's order."""
    claims = [claim for claim in report.claims if claim.table in tables]
    claims.sort(key=lambda claim: (claim.own, list(STANDINGS).index(standing(claim))))
    marks_own = not all(claim.own for claim in report.claims)
    return [ClaimView(claim, _label(claim, marks_own), evidence_lines(claim)) for claim in claims]


def _label(claim: Judgement, marks_own: bool) -> str:
    label = f"Supported {claim.scope}" if claim.scope else standing(claim)
    if claim.verdict in ("supported", "refuted"):
        label = f"**{label}**"
    return f"{label} (our own claim)" if claim.own and marks_own else label


def _scoreboard(reports: Sequence[Report], *, linked: bool) -> dict[str, object]:
    """A row for each write-up's claims and for the suite's own, and what the columns mean."""
    counts = []
    for own in (False, True):
        for report in reports:
            if claims := [claim for claim in report.claims if claim.own == own]:
                counts.append((_row_title(report, own, linked), count_standings(claims)))
    used = [name for name in STANDINGS if any(row[name] for _, row in counts)]
    rows = [{"Claims": title} | {name: str(row[name]) for name in used} for title, row in counts]
    noisy = sum(claim.by_chance for report in reports for claim in report.claims)
    return {
        "scoreboard": markup.table(rows) if rows else "",
        "standings": {name: STANDINGS[name] for name in used},
        "noisy": noisy,
        "wrong_by_chance": f"{noisy * ERROR_RATE:.2g}",
    }


def _row_title(report: Report, own: bool, linked: bool) -> str:
    if not linked:
        return "Our own" if own else "The write-up's"
    link = f"[{escape(report.title)}]({report.suite}.md)"
    return f"Our own, in {link}" if own else link
