"""Learning a codebook and naming every descriptor, beside faiss.

The target is twice faiss's speed or, on a processor without AVX-512 VNNI, no less than its speed.
The OpenBLAS in faiss's wheel takes a processor that it does not know for a very old one, which
would flatter us. Set OPENBLAS_CORETYPE to the best kernel that yours can run.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import faiss
import numpy as np
from sklearn.metrics import pairwise_distances_argmin_min
from threadpoolctl import threadpool_info

from claimbench_reference import bovw
from claimbench_reference.bovw import vnni
from claimbench_studies.data.scenes import load_scenes
from timings.clock import Result, data_source, race

FAISS_ITERATIONS = 10  # its default of 25 is slower, and need not be paid for an equal inertia


def measure() -> Iterator[Result]:
    described = bovw.DenseSift().transform(load_scenes(0, "standard", data_source()).x_train)
    bovw.Codebook().fit(described[:10])  # so that no turn pays for compiling
    kernels = {blas["architecture"] for blas in threadpool_info() if blas.get("architecture")}
    yield Result("BLAS kernels", ", ".join(sorted(kernels)), "one for both", len(kernels) <= 1)
    for images, k in product([described[::10], described], [100, 400, 1600]):
        yield from _compare(images, k)


def _compare(images: list[bovw.Located], k: int) -> Iterator[Result]:
    points = bovw.unit_rows(np.concatenate([image.values for image in images]))  # off the clock
    codebook, kmeans = bovw.Codebook(k), faiss.Kmeans(points.shape[1], k, niter=FAISS_ITERATIONS)

    def peer() -> object:
        kmeans.train(points)
        return kmeans.assign(points)

    turns = race(lambda: codebook.fit_transform(images), {"faiss": peer}, turns=3, warm_up=False)
    target = 2 if vnni.is_available() else 1
    yield turns.against(f"Codebook and assignment, K={k}, {len(points):,} descriptors", target)
    yield inertia(points, codebook.centres_, kmeans.centroids)


def inertia(points: Any, ours: Any, theirs: Any) -> Result:
    mine, peer = (
        np.square(pairwise_distances_argmin_min(points[::7], centres)[1]).sum(dtype=np.float64)
        for centres in (ours, theirs)
    )
    excess = mine / peer - 1
    return Result(f"Inertia at K={len(ours)}", f"{excess:+.2%}", "under +1%", excess < 0.01)
