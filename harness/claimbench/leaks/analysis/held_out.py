"""Which of the rows that a script scores are its test set, as opposed to validation data."""

from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.runtime.calls import Address
from claimbench.leaks.tracking.trace import Division, Evaluation, Trace, Training, row_set

MOST_EVALUATIONS = 300
WITNESS_SHARE = 0.25
END_OF_RUN = 2**62


@dataclass(eq=False)
class HeldOut:
    """Rows that were scored, by models that had been trained on the same rows."""

    rows: frozenset[int]
    trained: frozenset[int]
    evaluations: list[Evaluation] = field(default_factory=list)
    is_decided_on: bool = False
    is_final: bool = False
    """It was scored after the script's last decision."""
    is_scored: bool = True

    @property
    def last(self) -> Evaluation:
        return self.evaluations[-1]

    @cached_property
    def seen(self) -> frozenset[int]:
        return self.rows & self.trained

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """The higher, the more like a test set."""
        is_unseen = len(self.seen) < len(self.rows) / 2
        return is_unseen, self.is_final, not self.is_decided_on, self.last.time

    def probes(self, trace: Trace) -> list[Address]:
        """The snapshots of all that went into its models and came out, in the order taken."""
        addresses = {address for scoring in self.evaluations for address in scoring.snapshots}
        ends = {scoring.training: scoring.origin.time for scoring in self.evaluations}
        for training, end in ends.items():
            addresses |= {at for at in training.snapshots if trace.snapshots[at].time <= end}
        return sorted(addresses, key=lambda address: trace.snapshots[address].time)


def find_test_sets(trace: Trace) -> list[HeldOut]:
    """The outermost held-out parts, one for each line that scores. One fold stands for all."""
    parts = _parts(trace, trace.evaluations)
    if not any(part.rows - part.trained for part in parts):
        parts += _unscored_parts(trace)
    unseen = [part for part in parts if part.rows - part.trained]
    outer = [part for part in unseen if not any(_is_within(trace, part, other) for other in unseen)]
    outer += [part for part in parts if _was_trained_on(trace, part, outer)]
    by_line: dict[tuple[int, int, bool], HeldOut] = {}
    for part in outer:
        by_line.setdefault((part.last.site, part.last.training.site, bool(part.seen)), part)
    return sorted(by_line.values(), key=lambda part: part.rank, reverse=True)


def declared_test_set(trace: Trace) -> list[HeldOut]:
    """The part that ``--test`` names, as a test of the last model trained on anything else."""
    files = [source.rows for source in trace.sources.values() if source.is_test_file]
    rows = row_set(np.concatenate(files)) if files else frozenset()
    trainings = [fit for fit in trace.trainings if fit.snapshots and fit.first_seen.keys() - rows]
    uses = [use for use in trace.evaluations + trace.predictions if not rows.isdisjoint(use.rows)]
    if not rows or not (uses or trainings):
        return []
    uses = uses or [Evaluation(trainings[-1], trainings[-1].site, END_OF_RUN, set(rows), [], ())]
    uses.sort(key=lambda evaluation: evaluation.time)
    return [HeldOut(rows, uses[-1].training.rows_before(uses[-1].time), uses)]


def rows_to_alter(trace: Trace, parts: list[HeldOut], with_gaps: bool = False) -> Rows:
    """The test rows, except for the witnesses.

    The witnesses are those that are scored first. In a series, each of them is then made from
    untouched data alone, however far back its window reaches. ``with_gaps`` adds some rows with
    missing values, as only they would show how gaps are filled.
    """
    part = parts[0]
    snapshots = part.evaluations[0].snapshots or part.evaluations[0].training.snapshots[:1]
    scored = [trace.snapshots[address].rows for address in snapshots]
    in_order = [row for rows in scored if rows is not None for row in rows.tolist()]
    candidates = [row for row in dict.fromkeys(in_order) if row in part.rows]
    witnesses = set(candidates[: int(WITNESS_SHARE * len(part.rows))])
    for rows in trace.gaps if with_gaps else ():
        if len(witnesses) < len(part.rows) / 2:
            witnesses.update([row for row in rows.tolist() if row in part.rows][:2])
    # Cross-validations of one table get the same inputs, so any fold will do for all of them.
    untouched = witnesses.union(*(other.trained for other in parts if other.rows == part.rows))
    altered, kept = (np.array(list(rows), np.int64) for rows in (part.rows - untouched, untouched))
    return np.setdiff1d(trace.with_partners(altered), trace.with_partners(kept))


def _was_trained_on(trace: Trace, part: HeldOut, tests: list[HeldOut]) -> bool:
    """Whether a score on training rows passes for a test score."""
    if not part.rows <= part.trained:
        return False
    scored = [test for test in tests if test.is_scored]
    is_held_out = any(part.rows == division.held_out for division in trace.divisions)
    if is_held_out and not any(part.rows <= test.trained for test in scored):
        return True
    if any(part.rows == test.rows for test in tests):
        return part.rows != part.trained
    return not scored and len(part.rows) < len(part.trained) / 2


def _unscored_parts(trace: Trace) -> list[HeldOut]:
    """With no score on unseen rows, the next best sign of what the test set is."""
    reported = [
        validation
        for validation in trace.validations
        if trace.reads_best_score or not validation.training.is_search
    ]
    if parts := _parts(trace, reported):
        return parts
    parts = [
        HeldOut(part.rows - part.trained, part.trained, part.evaluations)
        for part in _parts(trace, trace.predictions)
        if are_examples(trace, part.rows - part.trained, part.trained)
    ]
    parts = parts or [part for division in trace.divisions for part in _set_aside(trace, division)]
    for part in parts:
        part.is_scored = False
    return parts or _parts(trace, trace.validations)


def are_examples(trace: Trace, predicted: Set[int], trained: Set[int]) -> bool:
    """Whether predicted rows are data, as opposed to a grid that was made up for a picture."""
    training_sources = trace.sources_of(np.array(list(trained), np.int64))
    # A script that generates its training data and never splits it may generate its test data too.
    may_be_generated = not trace.divisions and all(
        source.is_generated for source in training_sources
    )
    return any(
        source in training_sources or not source.is_generated or may_be_generated
        for source in trace.sources_of(np.array(list(predicted), np.int64))
    )


def _set_aside(trace: Trace, division: Division) -> list[HeldOut]:
    """The part that a split held out. With no model, all that is computed after it is compared."""
    trainings = [fit for fit in trace.trainings if fit.rows_before(END_OF_RUN) <= division.kept]
    if not trace.trainings:
        after = [
            address
            for address, snapshot in trace.snapshots.items()
            if snapshot.time >= division.time
            and snapshot.rows is not None
            and row_set(snapshot.rows) in (division.kept, division.held_out)
        ]
        trainings = [Training(division.site, "script", snapshots=after)]
    evaluations = [
        Evaluation(fit, division.site, END_OF_RUN, set(division.held_out), fit.snapshots, ())
        for fit in trainings
        if fit.snapshots
    ]
    return [HeldOut(division.held_out, division.kept, evaluations)] if evaluations else []


def _parts(trace: Trace, evaluations: list[Evaluation]) -> list[HeldOut]:
    if len(evaluations) > MOST_EVALUATIONS:  # the first and the last at each site stand for all
        ends = {evaluation.site: evaluation for evaluation in reversed(evaluations)}
        half = MOST_EVALUATIONS // 2
        kept = {*ends.values(), *evaluations[:half], *evaluations[-half:]}
        evaluations = [evaluation for evaluation in evaluations if evaluation in kept]
    decided = {decision.rows: decision.time for decision in trace.decisions}
    parts: dict[tuple[frozenset[int], frozenset[int]], HeldOut] = {}
    for evaluation in evaluations:
        rows = frozenset(evaluation.rows)
        trained = evaluation.training.rows_before(evaluation.origin.time)
        if rows and evaluation.training.first_seen:
            parts.setdefault((rows, trained), HeldOut(rows, trained)).evaluations.append(evaluation)
    for part in parts.values():
        part.is_decided_on = any(part.rows <= rows for rows in decided)
        part.is_final = part.last.time > max(decided.values(), default=0)
    return list(parts.values())


def _is_within(trace: Trace, part: HeldOut, other: HeldOut) -> bool:
    """Whether ``part`` only served on the way to ``other``, which is the real test."""
    if part is other or part.trained.isdisjoint(other.trained):
        return False
    if part.seen and not other.seen and other.rows < part.rows:  # a score on all the data
        return True
    if not other.rows.isdisjoint(part.rows) or not other.rows.isdisjoint(part.trained):
        # One model, trained further between the two: the later score is the one that counts.
        is_same_model = part.last.training is other.last.training
        return (
            part.rows == other.rows
            and not other.seen
            and part.trained < other.trained
            and is_same_model
        )
    if not part.rows.isdisjoint(other.trained) or _was_split_later(trace, part, other):
        return True
    return other.rank > part.rank and not _was_split_later(trace, other, part)


def _was_split_later(trace: Trace, part: HeldOut, other: HeldOut) -> bool:
    """Whether ``part`` was taken from the training rows when ``other`` had already gone."""
    return any(
        part.rows <= division.held_out
        and not division.kept.isdisjoint(part.trained)
        and other.rows.isdisjoint(division.kept | division.held_out)
        for division in trace.divisions
    )
