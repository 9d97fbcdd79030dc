"""The answer of a leak check."""

import json
import textwrap
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

LeakKind = Literal["preprocessing", "overlap", "selection"]
NoteKind = Literal[
    "accepted", "stray-repeat", "look-alike-rows", "shared-id", "shuffled-dates", "giveaway-column"
]
Verdict = Literal["leak", "clean", "undecided"]

FIXES: dict[LeakKind, str] = {
    "preprocessing": "Split first. Compute this from the training rows alone, and apply it to both "
    "parts. Under cross-validation, put it in a Pipeline.",
    "overlap": "Drop repeated rows, then split. Oversample, augment and fit on the training part "
    "only.",
    "selection": "Choose on a validation split, or by cross-validation within the training part. "
    "Score the test set once, at the end.",
}


@dataclass(frozen=True)
class Finding:
    """A leak.

    Attributes
    ----------
    kind : {"preprocessing", "overlap", "selection"}
    file, line : str, int
        Where the leak is made.
    message, fix : str
        The evidence, and what to do.
    cell : int or None
        In a notebook: the cell, counting all cells from 1. ``line`` then counts within it.
    """

    kind: LeakKind
    file: str
    line: int
    message: str
    fix: str
    cell: int | None = None


@dataclass(frozen=True)
class Note:
    """Something for a reviewer to know, which leaves the verdict alone. Placed like a `Finding`."""

    kind: NoteKind
    file: str
    line: int
    message: str
    cell: int | None = None


@dataclass(frozen=True)
class LeakReport:
    """What `find_leaks` returns. Print it for the text that the command gives.

    Attributes
    ----------
    verdict : {"leak", "clean", "undecided"}
    findings : list of Finding
        In the order of their lines.
    reason : str
        What could not be checked. This is why a verdict is ``undecided``.
    checked : list of str
        What was checked, and held still.
    runs : int
        How often the script was run.
    notes : list of Note
    """

    verdict: Verdict
    findings: list[Finding]
    reason: str
    checked: list[str]
    runs: int
    notes: list[Note] = field(default_factory=list)

    @property
    def status(self) -> int:
        """The command's exit status."""
        return {"clean": 0, "leak": 1, "undecided": 2}[self.verdict]

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        findings = [
            {
                "kind": finding.kind,
                "file": finding.file,
                "line": finding.line,
                "message": f"{finding.message} {finding.fix}",
                "cell": finding.cell,
            }
            for finding in self.findings
        ]
        return {
            "verdict": self.verdict,
            "findings": findings,
            "notes": list(map(asdict, self.notes)),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def __str__(self) -> str:
        lines = [f"{self.verdict} ({self.runs} {'run' if self.runs == 1 else 'runs'})"]
        if self.verdict != "leak":
            lines += map(_wrap, [self.reason] if self.reason else self.checked)
        for finding in self.findings:
            lines += ["", f"{_place(finding)}: {finding.kind}", _wrap(finding.message)]
            lines.append(_wrap(f"Fix: {finding.fix}"))
        if self.findings and self.reason:
            lines += ["", "There may be more:", _wrap(self.reason)]
        for note in self.notes:
            lines += ["", f"{_place(note)}: note, {note.kind}", _wrap(note.message)]
        return "\n".join(lines)


def _place(item: Finding | Note) -> str:
    return (
        f"{item.file}, cell {item.cell}, line {item.line}"
        if item.cell
        else f"{item.file}:{item.line}"
    )


def _wrap(text: str) -> str:
    return textwrap.fill(
        text,
        100,
        initial_indent="  ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
