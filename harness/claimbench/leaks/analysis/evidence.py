"""Findings: from the first run alone, and from comparing a replay with it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.analysis.splits import Part
from claimbench.leaks.report import Kind
from claimbench.leaks.tracking.trace import UNKNOWN, Decision, Plan, Slot, Trace

CHANCE_MARGIN = 1000
"""Columns are not really independent, so copies must be this much commoner than chance."""
MOST_ORIGINS = 3


@dataclass(frozen=True)
class Evidence:
    kind: Kind
    site: int
    message: str


def overlap(trace: Trace, part: Part) -> Evidence | None:
    training, size = part.last.training, len(part.rows)
    model = f"the {training.name} of line {trace.sites[training.site].line}"
    if part.seen:
        site = _first_to_repeat(trace, part) or training.site
        shared = f"{len(part.seen):,} of the {size:,} test rows, or rows made from them,"
        return Evidence("overlap", site, f"{shared} also trained {model}.")
    copied = [
        (len(tested), chance, min(tested))
        for rows, chance in trace.copies
        if (tested := part.rows.intersection(rows.tolist()))
        and not part.trained.isdisjoint(rows.tolist())
    ]
    count = sum(one for one, _, _ in copied)
    if count and count >= CHANCE_MARGIN * copied[0][1] * size * len(part.trained):
        source = trace.source_of(copied[0][2])
        message = f"{count:,} of the {size:,} test rows are copies of rows that trained {model}."
        return Evidence("overlap", source.site if source else training.site, message)
    return None


def _first_to_repeat(trace: Trace, part: Part) -> int | None:
    """The first step on the way to training whose result had one of the shared rows twice."""
    sites, shared = trace.ancestors(part.last.training.site), np.array(list(part.seen))
    for (key, _), sample in trace.samples.items():
        if key[0] in sites and sample.rows is not None:
            found = sample.rows[np.isin(sample.rows, shared)]
            if len(np.unique(found)) < len(found):
                return key[0]
    return None


def selection(trace: Trace, part: Part) -> tuple[Decision, Evidence] | None:
    for decision in trace.decisions:
        shared = len(part.rows & decision.rows)
        is_candidate = not decision.among.isdisjoint(part.evaluations)
        is_earlier = decision.time < part.last.predicted_at
        is_nested = decision.is_search and part.last.training.is_search and not part.seen
        if 2 * shared >= len(part.rows) and (is_candidate or is_earlier) and not is_nested:
            rows = (
                f"{shared:,} of the {len(part.rows):,}"
                if shared < len(part.rows)
                else f"the {shared:,}"
            )
            message = (
                f"This chooses a model or setting by scores on {rows} test rows, which also give "
                f"the result on line {trace.sites[part.last.site].line}."
            )
            return decision, Evidence("selection", decision.site, message)
    return None


@dataclass
class Comparison:
    """A replay beside the first run, as far as one part's models go."""

    first: Trace
    replay: Trace
    plan: Plan
    part: Part
    probes: list[Slot]

    def is_valid(self) -> bool:
        """Whether the replay got as far, with the same rows in the same places."""
        pairs = ((self.first.samples[slot], self.replay.samples.get(slot)) for slot in self.probes)
        return all(new and _same_rows(old.rows, new.rows) for old, new in pairs)

    def moved(self, slot: Slot) -> int:
        """How many of a sample's rows changed though they were not altered."""
        old, new = self.first.samples[slot], self.replay.samples.get(slot)
        if new is None:
            return 0
        differs = old.sketch.differs(new.sketch)
        if old.rows is None or len(differs) != len(old.rows):
            return int(differs.sum())
        is_scored = not self.part.rows.isdisjoint(old.rows.tolist())
        if old.sketch.layout != new.sketch.layout and self.part.trained.isdisjoint(
            old.rows.tolist()
        ):
            return 0  # a test batch is padded to its longest row
        return int(
            (
                differs
                & ~np.isin(old.rows, self.plan.altered)
                & ~(is_scored & (old.rows == UNKNOWN))
            ).sum()
        )

    def findings(self) -> Iterator[Evidence]:
        yield from self._filters()
        moved = [slot for slot in self.probes if self.moved(slot)]
        if moved:
            slot = min(moved, key=lambda one: self.first.samples[one].time)
            effect = f"With only test rows altered, {self._effect(slot)}"
            for site in self._origins(slot):
                yield Evidence("preprocessing", site, f"This depends on the test set. {effect}.")
            return
        fits = dict.fromkeys(
            fit for slot in self.probes for fit in self.first.fitted_by.get(slot, ())
        )
        for fit in fits:
            count = len(self.part.rows.intersection(self.first.fits[fit].tolist()))
            if count and self.moved(fit):
                message = (
                    f"This is fitted on {count:,} test rows, and shapes the model's input. With "
                    "only test rows altered, what it learnt changed."
                )
                yield Evidence("preprocessing", fit[0][0], message)

    def _effect(self, slot: Slot) -> str:
        sample, line = self.first.samples[slot], self.first.sites[slot[0][0]].line
        if sample.rows is None:
            what = {"settings": "the model's settings", "loss": "the training loss"}
            return f"{what.get(str(slot[1]), 'the training data')} on line {line} changed"
        is_test = self.part.rows.issuperset(sample.rows.tolist())
        kind = "other test rows" if is_test else "training rows"
        return f"the model on line {line} got different values for {self.moved(slot):,} {kind}"

    def _origins(self, probe: Slot) -> list[int]:
        """The steps before a probe that moved, though nothing before them had."""
        sites, end = self.first.ancestors(probe[0][0]), self.first.samples[probe].time
        origins: list[int] = []
        moved: set[int] = set()
        for slot, sample in self.first.samples.items():
            site = slot[0][0]
            if site in sites and site not in moved and sample.time <= end and self.moved(slot):
                if moved.isdisjoint(self.first.ancestors(site)) and not (
                    origins and slot in self.probes
                ):
                    origins.append(site)
                moved.add(site)
        return origins[:MOST_ORIGINS]

    def _filters(self) -> Iterator[Evidence]:
        """A mask that throws rows away altogether is no split, so it must not move."""
        scored = {row for one in self.first.evaluations for row in one.rows}
        used = np.array(list(scored | self.part.trained | self.part.rows))
        sites = self.first.ancestors(self.part.last.training.site)
        for key, old in self.first.filters.items():
            new = self.replay.filters.get(key)
            if key[0] not in sites or new is None or not np.array_equal(old.rows, new.rows):
                continue
            is_filter = not np.isin(old.rows[~old.kept], used).any()
            count = ((old.kept != new.kept) & ~np.isin(old.rows, self.plan.altered)).sum()
            if count and is_filter and not self.part.trained.isdisjoint(old.rows.tolist()):
                message = (
                    "Which training rows this keeps depends on the test set. With only test rows "
                    f"altered, it changed for {count:,} others."
                )
                yield Evidence("preprocessing", key[0], message)


def _same_rows(old: Rows | None, new: Rows | None) -> bool:
    if old is None or new is None or len(old) != len(new):
        return old is new
    return bool(((old == new) | (old == UNKNOWN) | (new == UNKNOWN)).all())


def probes_of(trace: Trace, part: Part, before: int) -> list[Slot]:
    """The samples of all that went into a part's models, in the order they were taken."""
    ends = {one.training: one.predicted_at for one in part.evaluations}
    slots = {slot for one in part.evaluations for slot in one.inputs}
    slots |= {
        s
        for training, end in ends.items()
        for s in training.samples
        if trace.samples[s].time <= end
    }
    samples = trace.samples
    return sorted((s for s in slots if samples[s].time < before), key=lambda s: samples[s].time)
