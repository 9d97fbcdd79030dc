"""Line a baseline's runs up with today's, on the test examples that both have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from claimbench.gate.samples import LEAST_SHARED, Examples, Sample, Sides
from claimbench.gate.snapshots import Snapshot, TestSet, locate
from claimbench.stats.scores import Answers, Rows
from claimbench.suite.predictions import Slicing
from claimbench.support.fingerprint import Hashes, digest

USE_AGAINST = "To compare both versions on today's data, use --against with the baseline's commit."
ROWS_CHANGED = "The data changed: the rows that this metric scores are not the baseline's."


class NotComparable(Exception):
    """The two sides did not measure the same thing. The message says how."""


@dataclass(frozen=True)
class Today:
    """One of today's runs."""

    snapshot: Snapshot
    test: TestSet | None
    slicings: Mapping[str, Slicing]


def match(old: Sequence[Snapshot], new: Sequence[Today]) -> tuple[Sides, list[str]]:
    """The two sides on their shared examples, and notes on how the data changed."""
    old = [_upgrade(before, now.snapshot) for before, now in zip(old, new, strict=True)]
    places = [_places(before, now) for before, now in zip(old, new, strict=True)]
    came = went = 0
    shared_keys = []
    for found, now in zip(places, new, strict=True):
        if now.test:
            kept = found[found >= 0]
            came, went = came + now.test.size - len(kept), went + len(found) - len(kept)
            shared_keys.append(now.test.identity.keys[kept])

    notes = []
    if came or went:
        shared = len(np.unique(np.concatenate(shared_keys)))
        seeds = len(new)
        changes = (
            f"{round(came / seeds):,} examples came and {round(went / seeds):,} went"
            f"{' in an average seed' if seeds > 1 else ''}"
        )
        if shared < LEAST_SHARED * len(places[0]) or not all(map(len, shared_keys)):
            raise NotComparable(
                f"The data changed: {changes}, and the {shared:,} that both sides share are too "
                "few. An example is known by its label and its test_ids, or else its inputs. "
                + USE_AGAINST
            )
        notes.append(f"The test set changed: {changes}. Compared on the {shared:,} shared ones.")
    elif any(before.data != now.snapshot.data for before, now in zip(old, new, strict=True)):
        notes.append("The data changed, but the test examples are the same.")

    runs = [*old, *(now.snapshot for now in new)]
    if len({type(run.evidence) for run in runs}) == 1 and runs[0].evidence is not None:
        has_one_test_set = len({id(now.test) for now in new}) == 1
        pairs = [
            _pair(old[seed], now, places[seed], "" if has_one_test_set else f" of seed {seed}")
            for seed, now in enumerate(new)
        ]
        return Sides([before for before, _ in pairs], [after for _, after in pairs]), notes
    if came or went:
        raise NotComparable(
            f"The data changed: {changes}, and a plain number cannot be narrowed to the shared "
            f"ones. Return Predictions, or a value for each example. {USE_AGAINST}"
        )
    samples = [Sample(run.value) for run in runs]
    size = new[0].test.size if new[0].test else 0
    return Sides(samples[: len(old)], samples[len(old) :], size), notes


def _upgrade(old: Snapshot, new: Snapshot) -> Snapshot:
    """Format 1 names no examples, but on unchanged data they are today's."""
    is_format_1 = old.test is None and old.others is None and (old.data or old.evidence is not None)
    if not is_format_1:
        return old
    if old.data != new.data:
        raise NotComparable(
            "The data changed, and this baseline is of format 1, which does not name its test "
            f"examples. {USE_AGAINST}"
        )
    evidence = None
    if isinstance(new.evidence, np.ndarray):
        count = len(new.evidence)
        if isinstance(old.evidence, np.ndarray):  # bits, padded to whole bytes
            evidence = old.evidence[:count]
            if not 0 <= len(old.evidence) - count < 8 or not np.isclose(evidence.mean(), old.value):
                raise NotComparable(ROWS_CHANGED)
        elif old.format_1_hash == digest(new.evidence.astype(np.float64), portable=True):
            evidence = new.evidence
    return replace(new, value=old.value, evidence=evidence)


def _places(old: Snapshot, new: Today) -> Rows:
    """The row that each of the baseline's test examples has today, or -1."""
    if new.test is None or old.test is None:
        if old.data != new.snapshot.data:
            raise NotComparable("The data changed: only one side has a data set.")
        return np.empty(0, np.intp)
    return np.arange(new.test.size) if old.data == new.snapshot.data else new.test.find(old.test)


def _pair(old: Snapshot, today: Today, places: Rows, of_seed: str) -> tuple[Sample, Sample]:
    new, test = today.snapshot, today.test
    assert old.evidence is not None
    assert new.evidence is not None
    if test is None or old.others is not None or new.others is not None:
        old_rows, keys = _same_others(old.others, new.others)
        examples = Examples(np.arange(len(keys)), keys, name_format="example {}" + of_seed)
        return Sample(old.evidence[old_rows], examples), Sample(new.evidence, examples)

    old_scored = places if old.rows is None else places[old.rows]
    new_scored = np.arange(test.size) if new.rows is None else new.rows
    old_rows = np.flatnonzero(old_scored >= 0)
    rows = old_scored[old_rows]
    new_rows = locate(rows, new_scored)
    # Of the test examples that both sides have, each side must have scored the same ones.
    if not len(rows) or new_rows.min() < 0 or np.isin(new_scored, places).sum() != len(rows):
        raise NotComparable(ROWS_CHANGED)
    examples = Examples(
        rows if test.ids is None else test.ids[rows],
        (test.identity.keys if test.groups is None else test.groups)[rows],
        {by: slicing[rows] for by, slicing in today.slicings.items()},
        "row {}" + of_seed if test.ids is None else "{}",
    )
    before, after = old.evidence[old_rows], new.evidence[new_rows]
    if isinstance(before, Answers) and isinstance(after, Answers):
        are_binary = before.classes == after.classes == 2
        if are_binary and not np.array_equal(before.truth, after.truth):
            raise NotComparable("The positive class is not the baseline's.")
    return Sample(before, examples), Sample(after, examples)


def _same_others(old: Hashes | None, new: Hashes | None) -> tuple[Rows, Hashes]:
    """Where the baseline has each of today's examples, which are not the test set's."""
    if old is None or new is None or len(old) != len(new) or (rows := locate(new, old)).min() < 0:
        raise NotComparable(ROWS_CHANGED)
    return rows, new
