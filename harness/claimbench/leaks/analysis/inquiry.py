"""From a script to a report."""

from collections.abc import Iterable
from pathlib import Path

from claimbench.leaks.analysis.evidence import Evidence, Remark, Undecided
from claimbench.leaks.analysis.held_out import HeldOut, declared_test_set, find_test_sets
from claimbench.leaks.analysis.notes import find_notes
from claimbench.leaks.analysis.overlap import find_overlap
from claimbench.leaks.analysis.selection import decisions_on, selection_evidence
from claimbench.leaks.analysis.witness_test import WitnessTest
from claimbench.leaks.report import FIXES, Finding, LeakReport, Note, Verdict
from claimbench.leaks.runtime.scripts import Job
from claimbench.leaks.tracking.trace import UNKNOWN

MOST_TEST_SETS = 12


class Inquiry:
    """Gathers the evidence, the notes and the doubts about one script."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.job, self.test = job, WitnessTest(job, folder)
        self.trace, self.places = self.test.first, self.test.places
        self.evidence: list[Evidence] = []
        self.remarks: list[Remark] = []
        self.doubts: list[str] = []
        self.overlapping: set[HeldOut] = set()

    def report(self) -> LeakReport:
        self._doubt_what_was_not_followed()
        parts = declared_test_set(self.trace) if self.job.test_files else find_test_sets(self.trace)
        if not parts and not self.doubts:
            self.doubts.append(self._why_no_test_set())
        for part in parts:
            self._read_first_run(part)
        self._replay_each(parts)
        findings, notes = self._findings(), self._notes()
        verdict: Verdict = "leak" if findings else "undecided" if self.doubts else "clean"
        reason = " ".join(dict.fromkeys(self.doubts))
        return LeakReport(verdict, findings, reason, self.test.checked, self.test.runs, notes)

    def _doubt_what_was_not_followed(self) -> None:
        if self.trace.crash:
            self.doubts.append(f"The script failed{self.places.describe(self.trace.crash)}")
        for site, why in list(self.trace.unfollowed.items())[:3]:
            self.doubts.append(
                f"The step at {self.places.name(site)} could not be followed: {why}. Give it "
                "arrays or tables, in the main thread."
            )
        if self.trace.has_forked:
            self.doubts.append("The script starts other processes. Run it with one for the check.")

    def _why_no_test_set(self) -> str:
        if self.job.test_files:
            files = " or ".join(self.job.test_files)
            return f"No table or image was read from {files}, or no model was trained."
        why = "No split was seen: no model was applied to rows held out from its training"
        if lost := [fit for fit in self.trace.trainings if set(fit.first_seen) == {UNKNOWN}]:
            why = f"The training rows at {self.places.name(lost[-1].site)} could not be traced"
        return f"{why}. If the test data has files of its own, name them with --test."

    def _read_first_run(self, part: HeldOut) -> None:
        for found in (
            find_overlap(self.trace, part) if part.is_scored or self.job.test_files else ()
        ):
            if isinstance(found, Evidence):
                self.evidence.append(found)
                self.overlapping.add(part)
            else:
                self.remarks.append(found)
        for decision in decisions_on(self.trace, part):
            self.evidence.append(selection_evidence(part, decision))
        self.remarks += find_notes(self.trace, part)

    def _replay_each(self, parts: list[HeldOut]) -> None:
        """Test sets with the same rows share a replay, as do cross-validations of the same rows."""
        groups: dict[frozenset[int], list[HeldOut]] = {}
        for part in parts:
            if part.rows - part.trained:
                groups.setdefault(part.last.all_folds or part.rows, []).append(part)
        for number, group in enumerate(groups.values()):
            if number == MOST_TEST_SETS:
                self.doubts.append(
                    f"Only {number} of the {len(groups)} test sets were replayed. Check the script "
                    "in pieces."
                )
                return
            try:
                has_overlap = not self.overlapping.isdisjoint(group)
                examine = self.test.examine_beside_overlap if has_overlap else self.test.examine
                self.evidence += examine(group)
            except Undecided as doubt:
                self.doubts.append(str(doubt))

    def _findings(self) -> list[Finding]:
        """One for each line: the first that was found there."""
        findings: dict[tuple[str, int | None, int], Finding] = {}
        for found in self.evidence:
            if not self.places.is_accepted(found.site):
                file, cell, line = place = self.places.locate(found.site)
                finding = Finding(found.kind, file, line, found.message, FIXES[found.kind], cell)
                findings.setdefault(place, finding)
        return sorted(
            findings.values(), key=lambda found: (found.file, found.cell or 0, found.line)
        )

    def _notes(self) -> list[Note]:
        accepted: Iterable[Remark] = (
            Remark("accepted", found.site, f"Accepted as {found.kind}. {found.message}")
            for found in self.evidence
            if self.places.is_accepted(found.site)
        )
        notes: dict[object, Note] = {}
        for remark in [*accepted, *self.remarks]:
            file, cell, line = place = self.places.locate(remark.site)
            key = place if remark.kind == "accepted" else remark.kind
            notes.setdefault(key, Note(remark.kind, file, line, remark.message, cell))
        return list(notes.values())
