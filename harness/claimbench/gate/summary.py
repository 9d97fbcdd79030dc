"""A gate's result as Markdown, which also reads well in a terminal."""

from collections import Counter

from claimbench.gate.check import Finding
from claimbench.gate.run import GateResult
from claimbench.support import markup

HEADLINES = {0: "passed", 1: "failed", 2: "could not decide"}
MOST_NAMED = 10
MOST_ROWS = 50


def summarise(result: GateResult) -> str:
    sections = []
    for suite in result.suites:
        findings = sorted(suite.findings, key=_urgency)
        sections.append(
            {
                "suite": suite,
                "table": markup.table([_row(finding) for finding in findings[:MOST_ROWS]]),
                "omitted": max(len(findings) - MOST_ROWS, 0),
                "notes": [note for finding in findings[:MOST_ROWS] for note in _notes(finding)],
                "failed": any(one.outcome in ("regression", "undecided") for one in findings),
            }
        )
    recorded = all(one.outcome == "recorded" for suite in result.suites for one in suite.findings)
    headline = "recorded" if recorded else HEADLINES[result.status]
    return markup.render("gate.md", headline=headline, sections=sections)


def _urgency(finding: Finding) -> tuple[bool, ...]:
    return finding.outcome != "regression", finding.outcome != "undecided", not finding.suspicious


def _amount(value: float, percent: bool) -> str:
    return f"{100 * value + 0:.2f}" if percent else markup.number(value + 0)


def _row(finding: Finding) -> dict[str, str]:
    percent, comparison = finding.percent, finding.comparison
    row = {"Gate": markup.escape(finding.name), "Result": finding.outcome}
    for column, value in (("Baseline", finding.before), ("Now", finding.after)):
        if value is not None:
            row[column] = _amount(value, percent) + "%" * percent
    if comparison:
        drop, low, high, visible = (
            _amount(value, percent)
            for value in (comparison.drop, comparison.low, comparison.high, comparison.visible)
        )
        unit = " points" * percent
        same = comparison.decision == "identical"
        row["Drop (95% interval)"] = "identical" if same else f"{drop}{unit} ({low} to {high})"
        row["Smallest visible drop"] = visible + unit
        row["Seeds"] = str(comparison.seeds)
    return row


def _notes(finding: Finding) -> list[str]:
    notes = [markup.escape(finding.message)] if finding.message else []
    if finding.suspicious:
        notes.append("**This gain looks too good to be true.** Check for test-set leakage.")
    if finding.outcome != "pass" and (finding.broken or finding.mended):
        notes.append(f"Right to wrong: {_named(finding.broken)}.")
        notes.append(f"Wrong to right: {_named(finding.mended)}.")
    return [f"{markup.code(finding.name)}: {note}" for note in notes]


def _named(flips: Counter[str]) -> str:
    names = [
        markup.code(name) + f" ({seeds} seeds)" * (seeds > 1)
        for name, seeds in flips.most_common(MOST_NAMED)
    ]
    rest = len(flips) - len(names)
    return (", ".join(names) or "none") + f" and {rest} more" * (rest > 0)
