"""A result as Markdown for a pull request, which also reads well in a terminal."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from claimbench.gate.findings import Finding, GateResult, SuiteFindings
from claimbench.support import markup
from claimbench.support.terminal import complain

HEADLINES = {0: "passed", 1: "failed", 2: "could not decide"}
COLUMNS = (
    "Gate",
    "Result",
    "Baseline",
    "Now",
    "Change (95% interval)",
    "Smallest visible drop",
    "Runs",
)
MOST_NAMED = 10
MOST_ROWS = 50
MOST_TITLES = 3


def summarise(result: GateResult, command: str = "gate") -> str:
    """The headline, then a table and notes for each suite."""
    outcomes = {finding.outcome for suite in result.suites for finding in suite.findings}
    headline = "recorded" if outcomes == {"recorded"} else HEADLINES[result.status]
    sections = [_section(suite) for suite in result.suites]
    return markup.render("gate.md", command=command, headline=headline, sections=sections)


class SummaryFile:
    """A file that never shows an earlier command's result. Failing to write it only warns."""

    def __init__(self, path: Path, command: str) -> None:
        self._path, self._command, self._is_writable = path, command, True

    def write(self, text: str) -> None:
        if not self._is_writable:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(text, encoding="utf-8")
        except OSError as error:
            self._is_writable = False
            complain(f"warning: the summary could not be written to {self._path}: {error}")
            if self._path.is_file():
                with contextlib.suppress(OSError):
                    self._path.unlink()

    @contextlib.contextmanager
    def pending(self) -> Iterator[None]:
        """Say that there is no result yet, which stays true if the process is killed."""
        if self._path.is_file():
            self.write(f"## claimbench {self._command}: did not finish\n")
        try:
            yield
        except Exception as error:
            self.write(f"## claimbench {self._command}: could not run\n\n{markup.escape(error)}\n")
            raise


def _section(suite: SuiteFindings) -> dict[str, object]:
    findings = sorted(suite.findings, key=_urgency)
    rows = [_row(finding) for finding in findings[:MOST_ROWS]]
    blocking = [finding for finding in findings if finding.outcome in ("regression", "undecided")]
    notes = [*_notes(findings[:MOST_ROWS]), *map(markup.escape, suite.notes)]
    outcomes = Counter(finding.outcome for finding in findings)
    if outcomes["too small"]:
        notes.append(
            f"Slices too small to decide: {outcomes['too small']}. They neither show a drop nor "
            "rule one out, and do not block the rest."
        )
    if outcomes["not gated"]:
        notes.append("A row that is not gated could not be decided, and does not block the rest.")
    advice = ""
    if suite.accept and blocking:
        if all(finding.acceptable and finding.new is not None for finding in blocking):
            advice = "If this is intended, accept it and commit the baseline:"
        elif all(finding.acceptable for finding in blocking):
            advice = "Record the baseline and commit it:"
    elif suite.accept and any(finding.gained for finding in findings):
        advice = "This is a real gain. Record it, or a later drop could hide in it:"
    return {
        "suite": suite,
        "table": markup.table(rows, [name for name in COLUMNS if any(name in r for r in rows)]),
        "omitted": max(len(findings) - MOST_ROWS, 0),
        "notes": notes,
        "advice": advice,
    }


def _urgency(finding: Finding) -> tuple[bool, ...]:
    return (
        finding.outcome != "regression",
        finding.outcome != "undecided",
        not finding.suspicious,
        finding.slice is not None,
        finding.outcome != "too small",
    )


def _amount(value: float, percent: bool) -> str:
    value += 0.0  # turns -0.0 into 0.0
    return f"{100 * value:.2f}" if percent else markup.number(value)


def _row(finding: Finding) -> dict[str, str]:
    percent = finding.percent
    sign, unit = ("%", " points") if percent else ("", "")
    row = {"Gate": markup.escape(finding.title), "Result": finding.outcome}
    for column, value in (("Baseline", finding.old), ("Now", finding.new)):
        if value is not None:
            row[column] = _amount(value, percent) + sign
    if (change := finding.change) is not None:
        text = f"{'+' if change > 0 else ''}{_amount(change, percent)}{unit}"
        if finding.interval:
            text += " ({} to {})".format(*(_amount(end, percent) for end in finding.interval))
        row["Change (95% interval)"] = "identical" if finding.identical else text
    if finding.visible is not None:
        row["Smallest visible drop"] = _amount(finding.visible, percent) + unit
    if finding.runs:
        row["Runs"] = " and ".join(map(str, dict.fromkeys(finding.runs)))
    return row


def _notes(findings: list[Finding]) -> list[str]:
    """Each note once, after the rows that it is about."""
    titles: dict[str, list[str]] = {}
    for finding in findings:
        notes = [markup.escape(note) for note in finding.notes]
        if finding.suspicious:
            notes.append("**This gain looks too good to be true.** Check for test-set leakage.")
        if finding.outcome in ("regression", "undecided") and (finding.broken or finding.mended):
            notes.append(f"Right to wrong: {_named(finding.broken)}.")
            notes.append(f"Wrong to right: {_named(finding.mended)}.")
        for note in notes:
            titles.setdefault(note, []).append(markup.code(finding.title))
    return [
        f"{_and_more(about[:MOST_TITLES], len(about))}: {note}" for note, about in titles.items()
    ]


def _named(flips: Counter[str]) -> str:
    names = [
        f"{markup.code(name)} ({runs} runs)" if runs > 1 else markup.code(name)
        for name, runs in flips.most_common(MOST_NAMED)
    ]
    return _and_more(names, len(flips)) or "none"


def _and_more(shown: list[str], total: int) -> str:
    listed = ", ".join(shown)
    return f"{listed} and {total - len(shown):,} more" if total > len(shown) else listed
