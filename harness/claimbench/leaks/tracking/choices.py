"""Where scores decide something: a maximum, a branch, a stop or the top of a ranking."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from claimbench.leaks.adapters.arrays import CHOOSERS, ORDERS, RANKERS
from claimbench.leaks.adapters.pytorch import is_scheduler_step
from claimbench.leaks.adapters.values import form, is_array
from claimbench.leaks.tracking.scores import evaluations_of
from claimbench.leaks.tracking.state import Operation, RunState
from claimbench.leaks.tracking.tags import Score, Tag
from claimbench.leaks.tracking.trace import Decision
from claimbench.support.arrays import as_array


class Choices:
    """Notes decisions. Witnesses alone would miss one whose winner stays the same."""

    def __init__(self, state: RunState) -> None:
        self.state, self.tags = state, state.tags

    def observe(self, operation: Operation, result: Any, tag: Tag | None) -> None:
        site, name, tags = operation.site, operation.name, [known for _, known in operation.inputs]
        scores = [score for known in operation.ranked_by or tags for score in known.scores]
        if not scores:
            return
        is_ranked = any(known.is_ranked for known in tags)
        if name in ORDERS and not is_array(result):
            if site.use in ("branch", "stop") or (site.use == "value" and operation.count > 0):
                self._choose(operation, scores, needs_rival=site.use != "stop")
        elif is_scheduler_step(operation) or (is_ranked and name in CHOOSERS):
            self._choose(operation, scores, needs_rival=False)  # the latter is a point on a curve
        elif name in CHOOSERS:
            self._choose(operation, self._compared(operation, scores))
        elif name in RANKERS and (ranking := tag or self.tags.get(operation.receiver)):
            ranking.scores, ranking.is_ranked = tuple(self._compared(operation, scores)), True
        elif is_ranked and site.kind == "index" and _is_an_end(operation.operands[1]):
            self._choose(operation, scores)
        elif is_ranked and tag and (is_array(result) or name == "iloc"):
            tag.is_ranked = True

    def _compared(self, operation: Operation, scores: Sequence[Score]) -> Sequence[Score]:
        """Records and tables may hold both validation and test scores. Which are compared?"""
        if operation.ranked_by:
            return scores
        first = operation.keyword("by") or next(iter(operation.arguments), operation.receiver)
        if form(first) == "list" and all(isinstance(record, tuple) and record for record in first):
            leading = filter(None, (self.tags.get(record[0]) for record in first))
            return [score for tag in leading for score in tag.scores]
        is_column = operation.name == "sort_values" and form(first) == "text"
        candidates = [operation.receiver[first]] if is_column else operation.operands
        array, groups = next(filter(is_array, candidates), None), _by_rows(scores)
        if array is None or len(groups) < 2:
            return scores
        values = set(np.ravel(as_array(array)).tolist())
        fitting = [group for group in groups.values() if values <= {score.value for score in group}]
        return fitting[0] if len(fitting) == 1 else []

    def _choose(
        self, operation: Operation, scores: Sequence[Score], needs_rival: bool = True
    ) -> None:
        """Note a choice between candidates that were scored on the same rows."""
        for rows, group in _by_rows(scores).items():
            rivals = {
                frozenset(evaluation.variant for evaluation in score.evaluations)
                for score in group
                if not any(evaluation.training.is_baseline for evaluation in score.evaluations)
            }
            if len(rivals) > 1 or not needs_rival:
                decision = Decision(operation.site.id, self.state.time, rows, evaluations_of(group))
                self.state.trace.decisions.append(decision)


def _is_an_end(key: Any) -> bool:
    return type(key) is int and key in (0, -1)


def _by_rows(scores: Iterable[Score]) -> dict[frozenset[int], list[Score]]:
    groups: dict[frozenset[int], list[Score]] = defaultdict(list)
    for score in scores:
        parts = [
            evaluation.all_folds or evaluation.rows
            for evaluation in evaluations_of([score])
            if not evaluation.origin.learnt_from
        ]
        if parts:
            groups[frozenset().union(*parts)].append(score)
    return groups
