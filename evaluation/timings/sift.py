"""Dense SIFT on one thread, beside OpenCV, VLFeat and kornia."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import product
from typing import Any

import cv2
import numpy as np
import torch
from kornia.feature import DenseSIFTDescriptor
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from claimbench_reference import bovw
from claimbench_reference.bovw import opencv_sift
from claimbench_reference.bovw.pooling import ORIENTATIONS
from claimbench_reference.bovw.sift import BINS, BLUR, WIDTH, grid_places, grid_points
from claimbench_studies.data.scenes import KEYPOINT_SIZE, load_scenes
from timings.clock import Action, Result, data_source, race

Image = NDArray[np.uint8]

IMAGES_BY_SIDE, STEPS, WINDOWS = {256: 5, 1024: 1}, (4, 10), (96, 16)
HAS_VLFEAT = find_spec("cyvlfeat") is not None


def measure() -> Iterator[Result]:
    images = load_scenes(0, "standard", data_source()).x_test
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for (side, count), step in product(IMAGES_BY_SIDE.items(), STEPS):
            resized = [cv2.resize(image, (side, side)) for image in images[::100][:count]]
            yield from _time(resized, step)
    cv2.setNumThreads(-1)
    yield agreement("angle 0", images[::8], [opencv_sift(image, angle=0) for image in images[::8]])
    if not HAS_VLFEAT:
        yield Result("VLFeat", "not installed, so kornia is the only peer", "installed", False)
        return
    for window in WINDOWS:
        yield _agreement_with_vlfeat(images[::8], window)


def _time(images: list[Any], step: int) -> Iterator[Result]:
    def each(describe: Callable[..., object], **options: object) -> Action:
        return lambda: [describe(image, **options) for image in images]

    what = f"Dense SIFT, {len(images)} of {len(images[0])} px, step {step}"
    ours = each(bovw.dense_sift, step=step)
    ours()
    yield race(ours, {"OpenCV": each(opencv_sift, step=step)}, 3, warm_up=False).against(what, 50)
    for window in WINDOWS:
        kornia = DenseSIFTDescriptor(
            spatial_bin_size=window // BINS, rootsift=False, stride=step, padding=0
        )
        peers = {"kornia": each(_kornia, window=window, module=kornia)}
        if HAS_VLFEAT:
            peers["VLFeat"] = each(_vlfeat, step=step, window=window)
        turns = race(each(bovw.dense_sift, step=step, window=window), peers)
        yield turns.against(f"{what}, window {window}", 4)


def _framed(image: Image, window: int) -> Any:
    """Smoothed, then padded or cut so that a peer's grid, which lies inside the image, is ours."""
    margin = 3 * window // 8 - KEYPOINT_SIZE // 2
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), BLUR)
    if margin < 0:
        return np.ascontiguousarray(smooth[-margin:margin, -margin:margin])
    return np.pad(smooth, margin, mode="edge")


def _vlfeat(image: Image, step: int, window: int) -> Any:
    """In its fast mode, which flattens the Gaussian window."""
    from cyvlfeat.sift import dsift

    descriptors = dsift(_framed(image, window), step=step, size=window // BINS, fast=True)[1]
    assert len(descriptors) == np.prod([len(grid_points(side, step)) for side in image.shape])
    return descriptors


def _agreement_with_vlfeat(images: list[Image], window: int) -> Result:
    """Away from the border, beyond which VLFeat repeats the last gradient and we see none."""
    inside, theirs = [], []
    for image in images:
        places = grid_places(*image.shape, 6, KEYPOINT_SIZE)
        inside.append((np.minimum(places, 1 - places) * image.shape).min(axis=1) > window * 5 / 8)
        histograms = _vlfeat(image, 6, window).reshape(-1, ORIENTATIONS)
        theirs.append(histograms[:, -np.arange(ORIENTATIONS)].reshape(-1, WIDTH))  # its y runs down
    mean = _cosines(images, theirs, window)[np.concatenate(inside)].mean()
    return Result(f"Mean cosine to VLFeat, window {window}", f"{mean:.3f}", "0.98", mean > 0.98)


@torch.inference_mode()
def _kornia(image: Image, window: int, module: DenseSIFTDescriptor) -> object:
    return module(torch.from_numpy(_framed(image, window))[None, None])


def _cosines(images: list[Image], expected: list[Any], window: int | None = None) -> Any:
    ours = (bovw.unit_rows(bovw.dense_sift(image, window=window)) for image in images)
    return np.concatenate(
        [
            np.where(a.any(axis=1) | b.any(axis=1), np.vecdot(a, bovw.unit_rows(b)), 1)
            for a, b in zip(ours, expected, strict=True)
        ]
    )


def agreement(angle: str, images: list[Image], expected: list[Any]) -> Result:
    cosines = _cosines(images, expected)
    under = int((cosines < 0.995).sum())
    measured = f"least {cosines.min():.4f}; {under} of {len(cosines):,} under 0.995"
    return Result(f"Cosine to OpenCV at {angle}", measured, "all 0.995", under == 0)
