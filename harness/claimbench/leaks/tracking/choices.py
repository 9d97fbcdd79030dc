"""Where scores decide something: a maximum, a branch, a stop or the top of a ranking."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from claimbench.leaks.adapters.values import form, is_array
from claimbench.leaks.tracking.scene import Operation, Scene
from claimbench.leaks.tracking.scores import ORDERS, evaluations_of
from claimbench.leaks.tracking.tags import Score, Tag
from claimbench.leaks.tracking.trace import Decision
from claimbench.support.arrays import as_array

CHOOSERS = {"max", "min", "argmax", "argmin", "nanargmax", "nanargmin", "idxmax", "idxmin"}
RANKERS = {"sorted", "sort", "argsort", "sort_values", "nlargest", "nsmallest"}


class Choices:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.tags = scene, scene.tags

    def observe(self, operation: Operation, result: Any, tag: Tag | None) -> None:
        site, tags = operation.site, [one for _, one in operation.inputs]
        scores = [score for one in operation.ranked_by or tags for score in one.scores]
        if not scores:
            return
        is_ranked = any(one.ranked for one in tags)
        if site.name in ORDERS and not is_array(result):
            is_repeated = operation.key[1] > 0
            if site.use in ("branch", "stop") or (site.use == "value" and is_repeated):
                self._choose(operation, scores, alone=site.use == "stop")
        elif site.name == "step" or (is_ranked and site.name in CHOOSERS):
            self._choose(operation, scores, alone=True)  # a scheduler, or a point on a curve
        elif site.name in CHOOSERS:
            self._choose(operation, self._compared(operation, scores))
        elif site.name in RANKERS and (ranking := tag or self.tags.get(operation.receiver)):
            ranking.scores, ranking.ranked = tuple(self._compared(operation, scores)), True
        elif is_ranked and site.kind == "index" and _is_an_end(operation.operands[1]):
            self._choose(operation, scores)
        elif is_ranked and tag and (is_array(result) or site.name == "iloc"):
            tag.ranked = True

    def _compared(self, operation: Operation, scores: Sequence[Score]) -> Sequence[Score]:
        """Records and tables may hold both validation and test scores. Which are compared?"""
        if operation.ranked_by:
            return scores
        first = operation.keyword("by") or next(iter(operation.arguments), operation.receiver)
        if form(first) == "list" and all(isinstance(one, tuple) and one for one in first):
            leading = filter(None, (self.tags.get(one[0]) for one in first))
            return [score for tag in leading for score in tag.scores]
        is_column = operation.site.name == "sort_values" and form(first) == "text"
        candidates = [operation.receiver[first]] if is_column else operation.operands
        array, groups = next(filter(is_array, candidates), None), _by_rows(scores)
        if array is None or len(groups) < 2:
            return scores
        values = set(np.ravel(as_array(array)).tolist())
        fitting = [one for one in groups.values() if values <= {score.value for score in one}]
        return fitting[0] if len(fitting) == 1 else []

    def _choose(self, operation: Operation, scores: Sequence[Score], alone: bool = False) -> None:
        """Note a choice between candidates that were scored on the same rows."""
        for rows, group in _by_rows(scores).items():
            rivals = {
                frozenset(one.variant for one in score.evaluations)
                for score in group
                if not any(one.training.name.startswith("Dummy") for one in score.evaluations)
            }
            if len(rivals) > 1 or alone:
                decision = Decision(operation.site.id, self.scene.time, rows, evaluations_of(group))
                self.scene.trace.decisions.append(decision)


def _is_an_end(key: Any) -> bool:
    return type(key) is int and key in (0, -1)


def _by_rows(scores: Iterable[Score]) -> dict[frozenset[int], list[Score]]:
    groups: dict[frozenset[int], list[Score]] = defaultdict(list)
    for score in scores:
        if parts := [one.pool or one.rows for one in evaluations_of([score]) if not one.is_loss]:
            groups[frozenset().union(*parts)].append(score)
    return groups
