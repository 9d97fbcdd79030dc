"""Decide a verdict from runs of the script."""

import time
from pathlib import Path
from typing import get_args

import numpy as np

from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.analysis.evidence import Comparison, Evidence, overlap, probes_of, selection
from claimbench.leaks.analysis.splits import Part, declared_part, rows_to_alter, scored_parts
from claimbench.leaks.report import FIXES, Finding, LeakReport, Verdict
from claimbench.leaks.runtime.scripts import Job
from claimbench.leaks.tracking.run import run
from claimbench.leaks.tracking.trace import UNKNOWN, Plan, Slot, Strength, Trace

MOST_SPLITS = 3
NEVER = 2**63

Probes = dict[Part, list[Slot]]


class Undecided(Exception):
    pass


class Inquiry:
    def __init__(self, job: Job, folder: Path) -> None:
        self.job, self.folder = job, folder
        started = time.monotonic()
        self.first, self.runs = run(job, folder), 1
        self.patience = round(60 + 10 * (time.monotonic() - started))
        self.evidence: list[Evidence] = []
        self.checked: list[str] = []
        self.doubts: list[str] = []
        self.repeatable_until = -1

    def report(self) -> LeakReport:
        try:
            self._examine_all()
        except Undecided as doubt:
            self.doubts.append(str(doubt))
        by_place = {(self._place(one.site), one.kind): one for one in self.evidence}
        findings = list(map(self._finding, by_place.values()))
        verdict: Verdict = "leak" if findings else "undecided" if self.doubts else "clean"
        reason = " ".join(self.doubts) if verdict == "undecided" else ""
        return LeakReport(verdict, findings, reason, self.checked, self.runs)

    def _examine_all(self) -> None:
        by_rows: dict[frozenset[int], list[Part]] = {}
        for part in self._parts():
            if found := overlap(self.first, part):
                self.evidence.append(found)
            else:
                by_rows.setdefault(part.rows, []).append(part)
        for parts in list(by_rows.values())[:MOST_SPLITS]:
            try:
                self._examine(parts)
            except Undecided as doubt:
                self.doubts.append(str(doubt))
        if len(by_rows) > MOST_SPLITS:
            raise Undecided(f"Only {MOST_SPLITS} of the {len(by_rows)} test sets were checked.")

    def _parts(self) -> list[Part]:
        trace = self.first
        if trace.crash:
            raise Undecided(f"The script failed{self._crash(trace)}")
        if trace.unfollowed:
            site, error = trace.unfollowed
            self.doubts.append(f"The step at {self._place(site)} could not be followed: {error}.")
        if not any(one.samples for one in trace.trainings):
            raise Undecided("No scikit-learn or torch model was seen to be trained.")
        if parts := declared_part(trace) if self.job.test else scored_parts(trace):
            return parts
        if self.job.test:
            raise Undecided(f"No table or image was read from {' or '.join(self.job.test)}.")
        searches = [one for one in trace.decisions if one.is_search]
        if trace.reads_best_score and searches:
            message = "The best score of this search is reported, and nothing tests the winner."
            self.evidence.append(Evidence("selection", searches[-1].site, message))
            return []
        why = "No split was seen: no model was applied to rows held out from its training"
        if lost := [one for one in trace.trainings if set(one.first_seen) == {UNKNOWN}]:
            why = f"The training rows at {self._place(lost[-1].site)} could not be traced"
        raise Undecided(f"{why}. If the test data has files of its own, name them with --test.")

    def _examine(self, parts: list[Part]) -> None:
        """Check parts that have the same test rows, with one replay."""
        probes: Probes = {}
        for part in parts:
            chosen = selection(self.first, part)
            self.evidence += [chosen[1]] if chosen else []
            if slots := probes_of(self.first, part, before=chosen[0].time if chosen else NEVER):
                probes[part] = slots
        if not probes:
            return
        results = self._altered_replay(probes, rows_to_alter(self.first, parts))
        if found := [evidence for one in results for evidence in one.findings()]:
            self._require_repeatable(probes)
            self.evidence += found
            return
        part, plan = results[0].part, results[0].plan
        sources = set(filter(None, map(self.first.source_of, part.rows)))
        if late := [one for one in sources if one.late]:
            raise Undecided(
                f"The rows could be traced back only to {self._place(late[0].site)}. Nothing "
                "leaks from there on, but the steps before were not checked."
            )
        if results[0].replay.changed.isdisjoint(one.first_row for one in sources):
            raise Undecided("The test data could not be altered where it enters the script.")
        self.checked += [
            f"{len(part.rows):,} test rows are scored at {self._place(part.last.site)}, by a "
            f"{part.last.training.name} trained on {len(part.trained):,} others.",
            "No row is in both parts, and no test score chooses a model or setting.",
            f"With the test {plan.strength} altered, nothing that goes into training changed.",
        ]

    def _altered_replay(self, probes: Probes, altered: Rows) -> list[Comparison]:
        """Alter the rows as strongly as the script will stand."""
        for strength in get_args(Strength):
            results = self._replay(probes, altered, strength)
            if all(one.is_valid() for one in results):
                return results
            self._require_repeatable(probes)
        replay = results[0].replay
        what = f"failed{self._crash(replay)}" if replay.crash else "chose other rows."
        raise Undecided(f"With its test data altered, the script {what}")

    def _replay(self, probes: Probes, altered: Rows, strength: Strength) -> list[Comparison]:
        self.runs += 1
        trace = self.first
        held = trace.pins, trace.label_columns, trace.join_keys
        plan = Plan(altered, strength, *held, self._last(probes))
        replay = run(self.job, self.folder, plan, self.patience)
        return [Comparison(trace, replay, plan, part, slots) for part, slots in probes.items()]

    def _last(self, probes: Probes) -> Slot:
        return max((one[-1] for one in probes.values()), key=lambda s: self.first.samples[s].time)

    def _require_repeatable(self, probes: Probes) -> None:
        """A difference means something only if an unaltered replay shows none."""
        until = self.first.samples[self._last(probes)].time
        if until <= self.repeatable_until:
            return
        for control in self._replay(probes, np.empty(0, np.int64), "inputs"):
            if control.replay.crash:
                raise Undecided(f"Run again, the script failed{self._crash(control.replay)}")
            found = list(control.findings())
            if found or not control.is_valid():
                where = f", from {self._place(found[0].site)} on" if found else ""
                raise Undecided(f"Two runs on the same data differ by themselves{where}.")
        self.repeatable_until = until

    def _finding(self, evidence: Evidence) -> Finding:
        site = self.first.sites[evidence.site]
        cell, line = self._cell_and_line(site.file, site.line)
        return Finding(evidence.kind, site.file, line, evidence.message, FIXES[evidence.kind], cell)

    def _cell_and_line(self, file: str, line: int) -> tuple[int | None, int]:
        return self.job.script.place(line) if file == str(self.job.script.path) else (None, line)

    def _place(self, site: int) -> str:
        return self._name(self.first.sites[site].file, self.first.sites[site].line)

    def _name(self, file: str, line: int) -> str:
        cell, line = self._cell_and_line(file, line)
        return f"cell {cell}, line {line}" if cell else f"{Path(file).name}:{line}"

    def _crash(self, trace: Trace) -> str:
        assert trace.crash
        error, file, line = trace.crash
        return f"{f' at {self._name(file, line)}' if file else ''}: {error:.500}"
