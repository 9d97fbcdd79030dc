"""Mini-batch k-means (Sculley, 2010), and Lloyd's k-means for a small sample.

Usage
-----
>>> points = Quantised.exact(np.uint8([[0, 0], [0, 1], [9, 9], [9, 8]]))
>>> centres = minibatch_kmeans(lambda count: points, 2, np.random.default_rng(0))
>>> sorted(centres.round(1).tolist())
[[0.0, 0.5], [9.0, 8.5]]

Why it is fast
--------------
Plain mini-batch k-means averages every point a centre ever won, so poor early assignments linger.
Here old batches fade, which reaches the same inertia in fewer steps. It stops once a step hardly
moves the centres. `search` does the assigning.
"""

import math
from collections.abc import Callable

import numpy as np

from claimbench_reference.bovw.quantised import Floats, Quantised
from claimbench_reference.bovw.search import Labels, Search
from claimbench_reference.parallel import thread_map

SEEDING_ROUNDS = 16
FADING = 10  # a batch from step s counts for about (s / now) ** FADING
SETTLED = 1e-3  # a step's mean squared move, over the mean squared distance to the first centres
PAIRS_PER_TASK = 1_000_000  # of a point and a centre; less work is not worth handing to a thread


def minibatch_kmeans(
    draw: Callable[[int], Quantised],
    k: int,
    rng: np.random.Generator,
    batch_size: int = 10_000,
    steps: int | None = None,
) -> Floats:
    """Find centres for points that come in random batches.

    Parameters
    ----------
    draw : callable
        Returns a random batch of so many points, or all of them if there are fewer.
    k : int
        The number of centres.
    rng : numpy.random.Generator
    batch_size : int, default 10000
    steps : int, optional
        Take exactly so many steps. By default it stops when the centres have settled, and after
        ``30 + k // 10`` steps at the latest.

    Returns
    -------
    centres : float32 array of shape (k, width)
    """
    first = draw(max(batch_size, 10 * k))
    _require_enough(first, k)
    centres, seeded_distance = _seed_centres(first, k, rng)
    weights = np.zeros(k, np.float32)
    for step in range(steps or 30 + k // 10):
        batch = draw(batch_size)
        labels, _ = _assign(batch, centres)
        counts = np.bincount(labels, minlength=k).astype(np.float32)
        weights = weights * (step / (step + FADING)) + counts
        moves = -counts[:, None] * centres
        batch.add_to(moves, labels)
        moves /= np.maximum(weights, 1)[:, None]
        centres += moves
        mean_move = (counts * np.square(moves).sum(axis=1)).sum() / len(batch)
        if steps is None and mean_move <= SETTLED * seeded_distance:
            break
    return centres


def lloyd_kmeans(points: Quantised, k: int, rng: np.random.Generator, steps: int = 100) -> Floats:
    """Find centres by Lloyd's algorithm, starting from random points.

    Parameters
    ----------
    points : Quantised
    k : int
        The number of centres. One that wins no point stays where it is.
    rng : numpy.random.Generator
    steps : int, default 100
        The most passes over the points. It stops sooner if a pass moves no centre.

    Returns
    -------
    centres : float32 array of shape (k, width)
    """
    _require_enough(points, k)
    centres = points[rng.choice(len(points), k, replace=False)].floats()
    for _ in range(steps):
        labels, _ = _assign(points, centres)
        counts = np.bincount(labels, minlength=k).astype(np.float32)[:, None]
        sums = np.zeros_like(centres)
        points.add_to(sums, labels)
        means = np.divide(sums, counts, out=centres.copy(), where=counts > 0)
        if np.array_equal(means, centres):
            break
        centres = means
    return centres


def _require_enough(points: Quantised, k: int) -> None:
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    if len(points) < k:
        raise ValueError(f"{k} centres need at least {k} points, but there are {len(points)}.")


def _assign(points: Quantised, centres: Floats) -> tuple[Labels, Floats]:
    """`Search.best`, spread over the threads."""
    search = Search(centres)
    tasks = max(len(points) * len(centres) // PAIRS_PER_TASK, 1)
    size = math.ceil(len(points) / tasks)
    parts = [points[start : start + size] for start in range(0, len(points), size)]
    if len(parts) == 1:
        return search.best(points)
    labels, scores = zip(*thread_map(search.best, parts), strict=True)
    return np.concatenate(labels), np.concatenate(scores)


def _seed_centres(points: Quantised, k: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """k-means++, drawing many centres a round, and the points' mean squared distance to them."""
    squared_lengths = points.squared_lengths()
    centres = added = points[rng.integers(len(points), size=1)].floats()
    distances = np.full(len(points), np.inf, np.float32)
    while True:
        _, scores = _assign(points, added)
        distances = np.clip(squared_lengths - 2 * scores, 0, distances)
        count = min(k - len(centres), math.ceil(k / SEEDING_ROUNDS))
        if not count:
            return centres, float(distances.mean())
        # The winners of an exponential race are a weighted sample without replacement.
        race = -distances / rng.exponential(size=len(points))
        winners = np.argpartition(race, count - 1)[:count]
        added = points[winners[np.argsort(race[winners])]].floats()
        centres = np.vstack([centres, added])
