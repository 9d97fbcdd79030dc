"""§2.3, §4.2, §6.2 and §6.3: what to do about images of different sizes.

The article caps descriptors, normalises counts, limits the long side, and finally crops.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from claimbench import Dataset, Measured, Split, Suite, stage
from claimbench_reference.bovw import DenseSift, Histograms, Located
from claimbench_reference.parallel import thread_map
from claimbench_studies.bovw.data import Image, cover
from claimbench_studies.bovw.gains import claim_better, claim_gain, gains
from claimbench_studies.bovw.pipeline import K, codebooks
from claimbench_studies.bovw.scoring import FIXED, TUNED, score
from claimbench_studies.data.scenes import LONGEST_SIDE

ARTICLE = {"gain from cropping": 0.01}
CAP = 6000
CROP = (256, 256)

MIXED_SHAPES = [(256, 256), (288, 384), (384, 288), (384, 512), (640, 480), (768, 1024)]
TEST_BATCH = 100  # images described at a time: the descriptors of all would take over a gigabyte

Counts = NDArray[np.float64]


def _limit_long_side(image: Image) -> Image:
    scale = min(LONGEST_SIDE / max(image.shape), 1)
    return cover(image, (round(image.shape[0] * scale), round(image.shape[1] * scale)))


RESIZES: dict[str, Callable[[Image], Image]] = {
    "none": lambda image: image,
    "long side 512": _limit_long_side,
    "short side 256, cropped": lambda image: cover(image, CROP),
}

MIXED = {"resize": "none", "cap": True, "histogram": "L1"}
ROWS = [
    MIXED | {"cap": False},
    MIXED | {"histogram": "counts"},
    *(MIXED | {"resize": resize} for resize in RESIZES),
]


def _counts(assigned: Sequence[Located]) -> Counts:
    """Histograms before normalisation."""
    totals = np.array([len(image.values) for image in assigned])
    return np.asarray(Histograms(K).transform(assigned) * totals[:, None])


@stage()
def word_counts(data: Split, seed: int, resize: str) -> dict[bool, list[list[Counts]]]:
    """Training and test counts from each codebook, by whether it was learnt with the cap.

    Codebooks without the cap are learnt only where images keep their size.
    """
    images, cut = [*data.x_train, *data.x_test], len(data.x_train)
    shapes = np.random.default_rng(seed).integers(len(MIXED_SHAPES), size=len(images))

    def describe(row: int) -> Located:
        image = RESIZES[resize](cover(images[row], MIXED_SHAPES[shapes[row]]))
        return DenseSift(max_descriptors=None).transform([image])[0]

    train = thread_map(describe, range(cut))
    fitted = {}
    for capped in (True, False) if resize == "none" else (True,):
        clustered = [image.at_most(CAP, seed) for image in train] if capped else train
        fitted[capped] = [codebook.fit(clustered) for codebook in codebooks(seed)]
    assigned = {book: book.transform(train) for books in fitted.values() for book in books}
    for start in range(cut, len(images), TEST_BATCH):
        batch = thread_map(describe, range(len(images))[start : start + TEST_BATCH])
        for book, found in assigned.items():
            found += book.transform(batch)
    return {
        capped: [np.split(_counts(assigned[book]), [cut]) for book in books]
        for capped, books in fitted.items()
    }


def sizes(data: Split, seed: int, resize: str, cap: bool, histogram: str) -> dict[str, object]:
    """Each image is first scaled and cropped to one of six shapes from 256 x 256 to 1024 x 768, at
    random. An enlarged image gains no detail, as a larger photograph would. As in the code of §6.1,
    the cap of 6,000 descriptors an image applies to learning the codebook alone."""
    features = word_counts(data, seed, resize)[cap]
    descriptors = Measured(features[0][0].sum(axis=1).mean())
    if histogram == "L1":
        features = [
            [part / part.sum(axis=1, keepdims=True) for part in parts] for parts in features
        ]
    return score(features, data) | {"descriptors an image": descriptors}


def add_to(suite: Suite, data: Dataset) -> None:
    # A priority of its own keeps the other tables' descriptors out of memory while this one runs.
    table = suite.experiment(
        data, grid=ROWS, seeds={"standard": 6}, priority=2, title="Images of mixed sizes"
    )(sizes)
    table.plot(FIXED, TUNED, baseline=MIXED)

    mixed, limited = table.at(**MIXED), table.at(resize="long side 512")
    claim_better(
        suite,
        "bovw.cap-helps",
        "Capping descriptors at 6,000 an image improves the codebook (§2.3, §6.2).",
        gains(mixed, table.at(cap=False)),
        note="A better codebook is read as one that classifies better. Here an image's size is "
        "unrelated to its class, and a cap may matter more where it is not.",
    )
    claim_better(
        suite,
        "bovw.normalise-needed",
        "Normalising histograms raises accuracy where image sizes differ (§4.2).",
        gains(mixed, table.at(histogram="counts")),
        note="Raw counts are long vectors: at C=5 they are hardly regularised, and the solver may "
        "not converge. The tuned comparison is the fair one.",
    )
    claim_better(
        suite,
        "bovw.resize-helps",
        "Limiting the long side to 512 pixels helps where image sizes differ (§6.2).",
        gains(limited, mixed),
    )
    claim_gain(
        suite,
        "bovw.crop-gain",
        (
            "Scaling the short side to 256 pixels and cropping adds nearly 1 point (§6.3).",
            "Scaling the short side to 256 pixels and cropping raises accuracy (§6.3).",
        ),
        gains(table.at(resize="short side 256, cropped"), limited),
        gain=ARTICLE["gain from cropping"],
        if_refuted="These images were cropped once to get their shapes, so a second crop discards "
        "more of the scene than it would from a photograph.",
    )
