"""The experiment: alter most test rows, and see whether the other rows hold still."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.analysis.comparison import Comparison
from claimbench.leaks.analysis.evidence import Evidence, Undecided
from claimbench.leaks.analysis.held_out import END_OF_RUN, HeldOut, rows_to_alter
from claimbench.leaks.analysis.places import Places
from claimbench.leaks.analysis.selection import decisions_on
from claimbench.leaks.replay.plan import Alteration, Plan
from claimbench.leaks.runtime.calls import Address, Execution
from claimbench.leaks.runtime.scripts import Job
from claimbench.leaks.tracking.run import run
from claimbench.leaks.tracking.trace import Statistic, Trace

STRONGEST = Alteration()
ALTERATIONS = (
    STRONGEST,
    Alteration(labels=False),
    Alteration(out_of_range=False),
    Alteration(labels=False, out_of_range=False, categories=False),
)
"""Each is tried if the script could not stand those before it."""


class WitnessTest:
    """Runs the script once as it is, and then replays it for each test set."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.job, self.folder = job, folder
        started = time.monotonic()
        self.first, self.runs = run(job, folder), 1
        self._patience = round(60 + 10 * (time.monotonic() - started))
        if restart := _where_rows_were_lost(self.first):
            self.job = replace(job, restart=restart)
            self.first, self.runs = run(self.job, folder), 2
        self.places = Places(job.script, self.first)
        self.checked: list[str] = []
        self._repeatable_until = -1

    def examine_beside_overlap(self, parts: list[HeldOut]) -> list[Evidence]:
        """An overlap makes the witnesses move anyway, so only statistics can be blamed for more."""
        results = self._replay(parts, rows_to_alter(self.first, parts), Alteration(labels=False))
        return [found for result in results for found in result.blamed_statistics()]

    def examine(self, parts: list[HeldOut]) -> list[Evidence]:
        """Check test sets that can share a replay. With no evidence, they have earned `clean`."""
        altered = rows_to_alter(self.first, parts)
        if not len(altered):
            raise Undecided(f"None of the test rows at {self._place(parts[0])} could be altered.")
        results = self._as_strongly_as_possible(parts, altered)
        if found := self._confirmed(results):
            return found
        alteration = results[0].plan.alteration
        if any(result.suspects for result in results):
            with_gaps = any(any(map(result.passes_on, result.suspects)) for result in results)
            altered = rows_to_alter(self.first, parts, with_gaps)
            dates = any(
                _may_be_unaltered(suspect, results) for suspect in _unmoved_suspects(results)
            )
            harder = self._replay(parts, altered, replace(alteration, is_harder=True, dates=dates))
            if found := self._confirmed(harder):
                return found
            self._require_responses(results + harder)
        self._require_effect(results)
        self.checked += [self._summary(part) for part in parts]
        count = len(parts[0].rows.intersection(results[0].plan.altered.tolist()))
        self.checked.append(
            f"With the {alteration} of {count:,} of them altered, nothing that was computed for "
            "another row changed."
        )
        return []

    def _as_strongly_as_possible(self, parts: list[HeldOut], altered: Rows) -> list[Comparison]:
        untried = list(ALTERATIONS)
        while untried:
            results = self._replay(parts, altered, untried.pop(0))
            if any(self._findings(results)) or all(map(_is_usable, results)):
                return results
            if results[
                0
            ].replay.crash:  # likelier at a number than a label, so keep altering labels
                untried.sort(key=lambda alteration: not alteration.labels)
        self._require_repeatable(results)
        if crash := results[0].replay.crash:
            raise Undecided(
                f"With its test rows altered, the script failed{self.places.describe(crash)}. "
                "Make that step accept other values, or leave it out for the check."
            )
        site = next(filter(None, (result.artefact() for result in results)), None)
        where = f"at {self.places.name(site)}" if site else f"for {self._place(parts[0])}"
        raise Undecided(
            "With its test rows altered, the script chose, ordered or encoded its rows "
            f"differently {where}. Split the data before that step."
        )

    def _findings(self, results: list[Comparison]) -> Iterator[Evidence]:
        for result in results:
            yield from result.findings()
            yield from result.fitted_on_test_rows(result.part.probes(self.first))

    def _confirmed(self, results: list[Comparison]) -> list[Evidence]:
        if found := list(self._findings(results)):
            self._require_repeatable(results)
        return found

    def _replay(
        self, parts: list[HeldOut], altered: Rows, alteration: Alteration
    ) -> list[Comparison]:
        probes = {part: self._probes(part) for part in parts}
        everything = [address for part in parts for address in part.probes(self.first)]
        plan = self._plan(altered, alteration, everything)
        replay = self._run(plan)
        return [Comparison(self.first, replay, plan, part, probes[part]) for part in parts]

    def _probes(self, part: HeldOut) -> list[Address]:
        """After a choice by test scores, all that follows is bound to move."""
        end = min(
            (decision.time for decision in decisions_on(self.first, part)), default=END_OF_RUN
        )
        return [at for at in part.probes(self.first) if self.first.snapshots[at].time <= end]

    def _plan(self, altered: Rows, alteration: Alteration, needed: list[Address]) -> Plan:
        order = {address: at for at, address in enumerate(self.first.snapshots)}
        last = max(needed, key=order.__getitem__, default=None)
        skips_plots = alteration != ALTERATIONS[-1]
        return Plan(
            altered, alteration, self.first.recording, self.first.column_uses, last, skips_plots
        )

    def _run(self, plan: Plan) -> Trace:
        self.runs += 1
        return run(self.job, self.folder, plan, self._patience)

    def _require_repeatable(self, results: list[Comparison]) -> None:
        """A difference means something only if an unaltered replay shows none."""
        needed = {result.part: _up_to_last_blamed(result) for result in results}
        addresses = [address for probes in needed.values() for address in probes]
        until = max((self.first.snapshots[address].time for address in addresses), default=-1)
        if until <= self._repeatable_until:
            return
        plan = self._plan(np.empty(0, np.int64), results[0].plan.alteration, addresses)
        replay = self._run(plan)
        if replay.crash:
            raise Undecided(f"Run again, the script failed{self.places.describe(replay.crash)}.")
        for part, probes in needed.items():
            control = Comparison(self.first, replay, plan, part, probes)
            found = control.findings()
            if found or not _is_usable(control):
                where = f", from {self.places.name(found[0].site)} on" if found else ""
                raise Undecided(
                    f"Two runs on the same data differ by themselves{where}. Seed that step, and "
                    "keep the clock out of it."
                )
        self._repeatable_until = until

    def _require_responses(self, results: list[Comparison]) -> None:
        """A statistic of test rows that never moved has not been shown to be harmless."""
        is_gentle = results[0].plan.alteration != STRONGEST
        for statistic in _unmoved_suspects(results):
            if is_gentle or _may_be_unaltered(statistic, results):
                raise Undecided(
                    f"The step at {self.places.name(statistic.site)} pools test rows with others, "
                    "by a column that could not be altered. Compute it from the training rows."
                )

    def _require_effect(self, results: list[Comparison]) -> None:
        part = results[0].part
        for source in self.first.sources_of(np.array(list(part.rows | part.trained), np.int64)):
            if source.is_derived:
                raise Undecided(
                    f"The rows could be traced back only to {self.places.name(source.site)}. "
                    "Nothing leaks from there on. Split ahead of that step, or check by eye what "
                    "comes before it."
                )
        if not any(result.took_effect() for result in results):
            raise Undecided(
                f"The test rows at {self._place(part)} could not be altered where they enter. "
                "If they have files of their own, name those with --test."
            )

    def _place(self, part: HeldOut) -> str:
        return self.places.name(part.last.site)

    def _summary(self, part: HeldOut) -> str:
        if not part.is_scored:
            return f"{len(part.rows):,} rows are held out at {self._place(part)}, and not scored."
        return (
            f"{len(part.rows):,} test rows are scored at {self._place(part)}, by a "
            f"{part.last.training.name} trained on {len(part.trained):,} others."
        )


def _where_rows_were_lost(trace: Trace) -> Execution | None:
    """The step that made a model's rows out of others, such as totals for each day."""
    if trace.lost is None:
        return None
    site, size = trace.lost
    ancestors = trace.ancestors(site)
    for (execution, name), snapshot in trace.snapshots.items():
        is_long = snapshot.rows is None and len(snapshot.sketch.numbers) >= size
        if execution[0] in ancestors and name == 0 and is_long and snapshot.is_table:
            return execution
    return None


def _unmoved_suspects(results: list[Comparison]) -> list[Statistic]:
    suspects = dict.fromkeys(suspect for result in results for suspect in result.suspects)
    return [
        suspect for suspect in suspects if not any(result.responds(suspect) for result in results)
    ]


def _may_be_unaltered(statistic: Statistic, results: list[Comparison]) -> bool:
    """Whether a statistic may have held still only because its column or its groups did."""
    column = statistic.column
    is_unaltered = column is not None and not any(result.has_changed(column) for result in results)
    return is_unaltered or statistic.is_grouped


def _is_usable(result: Comparison) -> bool:
    """With no findings: whether the witnesses were all seen, and held still."""
    return result.is_complete and not result.moved_probes


def _up_to_last_blamed(result: Comparison) -> list[Address]:
    """The probes that an unaltered replay must reach. What follows a leak adds nothing."""
    blamed = result.probes_to_blame()
    return result.probes[: result.probes.index(blamed[-1]) + 1] if blamed else result.probes
