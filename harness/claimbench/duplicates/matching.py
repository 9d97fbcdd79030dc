"""Match edited copies: many candidates looked at briefly, then a few looked at closely."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from claimbench.duplicates.alignment import Matches, Pose, align, texture
from claimbench.duplicates.candidates import CANDIDATES, TrainingIndex
from claimbench.duplicates.evidence import agreement, correlation, doubt, plainness
from claimbench.duplicates.resampling import Floats, Rows
from claimbench.duplicates.rotation import straighten
from claimbench.duplicates.thumbnails import COARSE, FINE, Thumbnails

MOST_MATCHES = 10  # for each test image
ROTATED_BLOCK = 48  # test images, each of which is compared with every training image at once
GLANCE_SIDE = 16
PROMISING = 0.7  # a correlation at that side
RUNNER_UP_PENALTY = 1.5
SURE_COPY_SCORE = 0.55  # at least


@dataclass(frozen=True)
class Match:
    """A test image laid over a training image, with the score and evidence of a `Pair`."""

    test: str
    train: str
    score: float
    evidence: float
    pose: Pose


def find_matches(train: Thumbnails, test: Thumbnails, least: int, threshold: float) -> list[Match]:
    """The best matches of each test image.

    Parameters
    ----------
    train, test
        The images.
    least
        How many to give for each test image, however poor.
    threshold
        A test image with no upright match of this evidence is also searched for at other angles.
    """
    index = TrainingIndex(train.coarse, test.coarse)
    found = {(match.test, match.train): match for match in _upright(index, train, test, least)}
    copied = {match.test for match in found.values() if match.evidence >= threshold}
    others = np.flatnonzero([name not in copied for name in test.names])
    for match in _rotated(index, train, test, others):
        if match.evidence >= threshold:
            earlier = found.get((match.test, match.train), match)
            found[match.test, match.train] = replace(match, score=max(match.score, earlier.score))
    return list(found.values())


def _upright(
    index: TrainingIndex, train: Thumbnails, test: Thumbnails, least: int
) -> Iterator[Match]:
    count = min(max(CANDIDATES, least), len(train.names))
    for matches, resemblance in index.candidates(test.coarse, count):
        matches, *views = align(matches, train.coarse, test.coarse, GLANCE_SIDE, steps=3)
        glance = correlation(*map(texture, views))
        kept = _shortlist(glance.reshape(-1, count), resemblance.reshape(-1, count), least)
        agreements, evidence = _examine(matches[kept], train, test)
        # Of several matches the least edited leads, so that one much-copied picture cannot fill
        # the head of the list. Yet a sure copy, however edited, outranks a chance resemblance.
        behind = resemblance.reshape(-1, count).max(axis=1).repeat(count) - resemblance
        alike = np.sqrt(agreements * resemblance[kept].clip(0)) - RUNNER_UP_PENALTY * behind[kept]
        scores = np.maximum(alike, SURE_COPY_SCORE * evidence)
        yield from _named(matches[kept], np.zeros(len(kept)), train, test, scores, evidence)


def _rotated(
    index: TrainingIndex, train: Thumbnails, test: Thumbnails, rows: Rows
) -> Iterator[Match]:
    for start in range(0, len(rows), ROTATED_BLOCK):
        matches, angles, turned = straighten(
            index, train, test, rows[start : start + ROTATED_BLOCK]
        )
        if turned.names:
            _, evidence = _examine(matches, train, turned, rotated=True)
            yield from _named(matches, angles, train, turned, SURE_COPY_SCORE * evidence, evidence)


def _named(
    matches: Matches,
    angles: Floats,
    train: Thumbnails,
    test: Thumbnails,
    scores: Floats,
    evidence: Floats,
) -> Iterator[Match]:
    for row, angle in enumerate(angles.tolist()):
        names = test.names[matches.test[row]], train.names[matches.train[row]]
        pose = Pose(matches.offset[row], matches.scale[row], angle)
        yield Match(*names, float(scores[row]), float(evidence[row]), pose)


def _shortlist(glance: Floats, resemblance: Floats, least: int) -> Rows:
    """Of each test image's row of candidates: the best by either measure, and any that promise."""
    glance_ranks, combined_ranks = _ranks(glance), _ranks(glance + resemblance)
    promising = (glance > PROMISING) & (combined_ranks < MOST_MATCHES)
    return np.flatnonzero((glance_ranks == 0) | (combined_ranks < least) | promising)


def _ranks(values: Floats) -> Rows:
    """Each value's place in its row, from 0 for the largest."""
    return (-values).argsort().argsort()


def _examine(
    matches: Matches, train: Thumbnails, test: Thumbnails, rotated: bool = False
) -> tuple[Floats, Floats]:
    """Each pair's agreement and evidence, at the finer size if both images have it."""
    sides = np.minimum(train.sides[matches.train], test.sides[matches.test])
    plain = np.minimum(plainness(train.coarse[matches.train]), plainness(test.coarse[matches.test]))
    matches, first, second = align(matches, train.coarse, test.coarse, COARSE, steps=3)
    agreements, doubts = (
        agreement(first, second),
        doubt(matches, first, second, plain, sides, rotated),
    )
    if len(large := np.flatnonzero(sides >= FINE)):
        matches, first, second = align(matches[large], train.fine, test.fine, FINE, steps=2)
        agreements[large] = agreement(first, second)
        doubts[large] = doubt(matches, first, second, plain[large], sides[large], rotated)
    return agreements, (agreements - doubts).clip(0)
