"""Which of the rows that a script scores are its test set, as opposed to validation data."""

from dataclasses import dataclass, field

import numpy as np

from claimbench.leaks.adapters.values import Rows
from claimbench.leaks.tracking.trace import Evaluation, Trace

MOST_PARTS = 300
MOST_UNALTERED = 5


@dataclass(eq=False)
class Part:
    """Rows that were scored, by models that had been trained on the same rows."""

    rows: frozenset[int]
    trained: frozenset[int]
    evaluations: list[Evaluation] = field(default_factory=list)
    is_named_test: bool = False
    is_decided_on: bool = False

    @property
    def last(self) -> Evaluation:
        return self.evaluations[-1]

    @property
    def seen(self) -> frozenset[int]:
        return self.rows & self.trained

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        is_held_out = len(self.seen) < len(self.rows) / 2
        return is_held_out, self.is_named_test, not self.is_decided_on, self.last.time


def scored_parts(trace: Trace) -> list[Part]:
    """The outermost parts, one for each line that scores. A fold stands for its fellows."""
    parts = _parts(trace, trace.evaluations)
    if not any(part.rows - part.trained for part in parts):  # perhaps a test set has no labels
        parts += [one for one in _parts(trace, trace.predictions) if not one.seen]
    unseen = [part for part in parts if part.rows - part.trained]
    outer = [part for part in unseen if not any(_is_within(part, other) for other in unseen)]
    for part in parts:
        if part.rows < part.trained and (
            any(part.rows == one.rows for one in outer)
            or (part.is_named_test and not any(_is_within(part, one) for one in unseen))
            or (not unseen and len(part.rows) < 0.9 * len(part.trained))
        ):
            outer.append(part)
    by_line: dict[tuple[int, int, bool], Part] = {}
    for part in outer:
        by_line.setdefault((part.last.site, part.last.training.site, bool(part.seen)), part)
    return sorted(by_line.values(), key=lambda part: part.rank, reverse=True)


def declared_part(trace: Trace) -> list[Part]:
    """The part that ``--test`` names, as a test of the last model trained on anything else."""
    rows = {row for one in trace.sources.values() if one.is_test_file for row in one.rows.tolist()}
    trainings = [one for one in trace.trainings if one.samples and one.first_seen.keys() - rows]
    if not rows or not trainings:
        return []
    seen = [one for one in trace.evaluations + trace.predictions if not rows.isdisjoint(one.rows)]
    evaluations = seen or [Evaluation(trainings[-1], trainings[-1].site, 2**62, rows, [], ())]
    evaluations.sort(key=lambda one: one.time)
    trained = evaluations[-1].training.rows_before(evaluations[-1].time)
    return [Part(frozenset(rows), frozenset(trained), evaluations, is_named_test=True)]


def rows_to_alter(trace: Trace, parts: list[Part]) -> Rows:
    """The first few test rows stay as they are, to show whether the others affect them."""
    rows = parts[0].rows
    scored = [trace.samples[slot].rows for slot in parts[0].evaluations[0].inputs]
    order = [row for some in scored if some is not None for row in some.tolist() if row in rows]
    kept = order[: min(MOST_UNALTERED, len(rows) // 4)]
    kept += [row for part in parts for row in part.trained]
    tested, untouched = (np.array(one, np.int64) for one in (list(rows.difference(kept)), kept))
    return np.setdiff1d(trace.with_partners(tested), trace.with_partners(untouched))


def _parts(trace: Trace, evaluations: list[Evaluation]) -> list[Part]:
    if len(evaluations) > MOST_PARTS:
        evaluations = evaluations[: MOST_PARTS // 2] + evaluations[-MOST_PARTS // 2 :]
    named = {frozenset(np.unique(rows).tolist()) for rows in trace.named_test}
    parts: dict[tuple[frozenset[int], frozenset[int]], Part] = {}
    for one in evaluations:
        rows, trained = frozenset(one.rows), frozenset(one.training.rows_before(one.predicted_at))
        if rows and trained:
            part = parts.setdefault((rows, trained), Part(rows, trained))
            part.evaluations.append(one)
            part.is_named_test = rows in named
            part.is_decided_on = any(rows <= decision.rows for decision in trace.decisions)
    return list(parts.values())


def _is_within(part: Part, other: Part) -> bool:
    """Whether ``part`` only served on the way to ``other``, which is the real test."""
    if part is other or part.trained.isdisjoint(other.trained):
        return False
    if part.seen and not other.seen and other.rows < part.rows:  # a score on all the data
        return True
    if not other.rows.isdisjoint(part.rows) or not other.rows.isdisjoint(part.trained):
        # One model, trained further between the two: the later score is the one that counts.
        return (
            part.rows == other.rows
            and not other.seen
            and part.trained < other.trained
            and part.last.training is other.last.training
        )
    return not part.rows.isdisjoint(other.trained) or other.rank > part.rank
