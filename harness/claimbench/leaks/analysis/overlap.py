"""Test rows that were also trained on. The first run is enough to show this."""

from collections.abc import Iterator

import numpy as np

from claimbench.leaks.analysis.evidence import Evidence, Remark
from claimbench.leaks.analysis.held_out import HeldOut
from claimbench.leaks.tracking.trace import Copies, Trace

CHANCE_MARGIN = 1000
"""Columns are not really independent, so copies must be this much commoner than chance."""
STRAY_SHARE = 0.01
STRAY_COPIES_SHARE = 0.05
"""Many public tables repeat a few rows by themselves. These shares of a test set are a note."""


def find_overlap(trace: Trace, part: HeldOut) -> Iterator[Evidence | Remark]:
    """Rows that were made from test rows, rows in both parts, and rows with equal content."""
    training = part.last.training
    ancestors = trace.ancestors(training.site)
    for site, rows in trace.oversamplings:
        if site in ancestors and (used := part.rows & rows) and not rows.isdisjoint(part.trained):
            message = (
                f"This makes up rows from {_share(used, part)}, and the {training.name} is trained "
                "on the result."
            )
            yield Evidence("overlap", site, message)
            return
    if part.seen:
        site = _first_to_repeat(trace, part, ancestors) or training.site
        yield _weighed(
            part, part.seen, site, "are, or gave rise to, rows that trained", STRAY_SHARE
        )
    for copies in trace.copies:
        yield from _copied(trace, part, copies)


def _copied(trace: Trace, part: HeldOut, copies: Copies) -> Iterator[Evidence | Remark]:
    rows = copies.content.index
    is_trained, is_tested = rows.isin(part.trained), rows.isin(part.rows - part.seen)
    alike, same = (
        frozenset(rows[is_tested & hashes.isin(hashes[is_trained])])
        for hashes in (copies.content, copies.identity)
    )
    # A training row's own repeats give a test row no further chance of matching one.
    distinct = len(part.trained) - copies.content[is_trained].duplicated().sum()
    expected = copies.chance * len(part.rows) * distinct
    source = trace.source_of(min(alike)) if alike else None
    if source is None or len(alike) < CHANCE_MARGIN * expected:
        return
    if same:
        yield _weighed(
            part, same, source.site, "are copies of rows that trained", STRAY_COPIES_SHARE
        )
    if alike - same:
        message = (
            f"{_share(alike - same, part)} have the same inputs as a training row, but another id "
            "or date. Make sure that they are different examples."
        )
        yield Remark("look-alike-rows", source.site, message)


def _weighed(
    part: HeldOut, shared: frozenset[int], site: int, verb: str, stray_share: float
) -> Evidence | Remark:
    message = f"{_share(shared, part)} {verb} the {part.last.training.name}."
    message += _scores_with_and_without(part, shared)
    is_stray = len(shared) <= stray_share * len(part.rows) or (
        len(shared) == 1 and len(part.rows) > 5
    )
    return Remark("stray-repeat", site, message) if is_stray else Evidence("overlap", site, message)


def _share(rows: frozenset[int], part: HeldOut) -> str:
    return f"{len(rows):,} of the {len(part.rows):,} test rows ({len(rows) / len(part.rows):.1%})"


def _scores_with_and_without(part: HeldOut, shared: frozenset[int]) -> str:
    for evaluation in reversed(part.evaluations):
        answers = evaluation.answers
        if answers is None or not answers.predicted.size == answers.labels.size == len(
            answers.rows
        ):
            continue
        predicted, labels = answers.predicted.ravel(), answers.labels.ravel()
        is_unshared = ~np.isin(answers.rows, list(shared))
        if not is_unshared.any():
            return " No other test row is left to score."
        if predicted.dtype.kind == "f" and (predicted % 1).any():
            errors = np.abs(predicted - labels.astype(float))
            whole, rest = errors.mean(), errors[is_unshared].mean()
            return f" The mean absolute error is {whole:.4g} with them, and {rest:.4g} without."
        hits = predicted == labels
        whole, rest = hits.mean(), hits[is_unshared].mean()
        return f" Accuracy is {whole:.1%} with them, and {rest:.1%} without."
    return ""


def _first_to_repeat(trace: Trace, part: HeldOut, ancestors: set[int]) -> int | None:
    """The first step on the way to training whose result had one of the shared rows twice."""
    shared = np.array(list(part.seen))
    for ((site, _), _), snapshot in trace.snapshots.items():
        if site in ancestors and snapshot.rows is not None:
            found = snapshot.rows[np.isin(snapshot.rows, shared)]
            if len(np.unique(found)) < len(found):
                return site
    return None
