"""The K-sweep as a user runs it, beside the article's recipe."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from claimbench import Split
from claimbench_reference import bovw
from claimbench_reference.bovw import opencv_sift
from claimbench_studies.bovw.pipeline import ARTICLE_C
from claimbench_studies.bovw.tables.k_sweep import ARTICLE
from claimbench_studies.data.scenes import WHOLE_SIZES, load_scenes
from timings.clock import Race, Result, data_source, once
from timings.codebook import inertia
from timings.sift import agreement

SWEEP = "bench bovw --profile standard --only k-sweep --seeds 1 --no-cache"


def measure() -> Iterator[Result]:
    data = load_scenes(0, "standard", data_source(), WHOLE_SIZES)
    with tempfile.TemporaryDirectory() as nothing_compiled:
        first_ever, _ = once(lambda: _command(NUMBA_CACHE_DIR=nothing_compiled))
    bovw.bovw_pipeline(k=2).fit(data.x_train[::100], data.y_train[::100])  # compiles, for good
    before, _ = once(_command)
    seconds, (descriptors, peer) = once(lambda: _article(data))
    after, _ = once(_command)
    turns = Race("OpenCV and scikit-learn", [seconds] * 2, [before, after])
    yield turns.against(f"K-sweep on {data.origin and data.origin.name}, whole command, cold", 25)
    yield Result("The same command, compiling for the first time", f"{first_ever:.1f} s")

    images, cut = [*data.x_train, *data.x_test], len(data.x_train)
    described, points = bovw.DenseSift().transform(images), np.vstack(descriptors[:cut])
    for k, (centres, peer_right) in peer.items():
        codebook = bovw.Codebook(k).fit(described[:cut])
        yield inertia(points, codebook.centres_, centres)
        histograms = bovw.Histograms(k).transform(codebook.transform(described))
        right = _score(histograms, bovw.linear_svm(), data)
        gaps = 1.0 * right - peer_right
        noise = 2.58 * gaps.std() / len(gaps) ** 0.5  # five comparisons share a 5% error rate
        measured = f"{right.mean():.1%} against {peer_right.mean():.1%}"
        target = f"within {100 * noise:.1f} points"
        yield Result(f"Accuracy at K={k}", measured, target, abs(gaps.mean()) <= noise)
    yield agreement("the article's angle, -1", images, descriptors)


def _command(**variables: str) -> None:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "claimbench", *SWEEP.split(), "--out", out]
        subprocess.run(command, stdout=subprocess.DEVNULL, env=os.environ | variables, check=True)


def _article(data: Split) -> tuple[list[Any], dict[int, Any]]:
    descriptors = [normalize(opencv_sift(image)) for image in [*data.x_train, *data.x_test]]
    training, found = np.vstack(descriptors[: len(data.x_train)]), {}
    for k in ARTICLE:
        kmeans = MiniBatchKMeans(k, random_state=42, batch_size=10_000).fit(training)
        counts = [np.bincount(kmeans.predict(rows), minlength=k) for rows in descriptors]
        right = _score(normalize(counts, "l1"), LinearSVC(C=ARTICLE_C, max_iter=5000), data)
        found[k] = kmeans.cluster_centers_, right
    return descriptors, found


def _score(histograms: Any, svm: LinearSVC, data: Split) -> Any:
    cut = len(data.x_train)
    return svm.fit(histograms[:cut], data.y_train).predict(histograms[cut:]) == data.y_test
