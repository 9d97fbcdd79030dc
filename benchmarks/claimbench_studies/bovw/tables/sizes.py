"""§2.3, §4.2, §6.2 and §6.3: what to do about images of different sizes.

The article caps descriptors, normalises counts, limits the long side, and finally crops.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from claimbench import Dataset, Measured, Split, Suite, stage
from claimbench_reference.bovw import Codebook, DenseSift, Histograms, Located
from claimbench_reference.parallel import thread_map
from claimbench_studies.bovw.data import Image, cover
from claimbench_studies.bovw.gains import claim_better, claim_gain, gains
from claimbench_studies.bovw.pipeline import COSTLY_SEEDS, K
from claimbench_studies.bovw.scoring import score
from claimbench_studies.data.scenes import LONGEST_SIDE

ARTICLE = {"gain from cropping": 0.01}
CAP = 6000
CROP = (256, 256)


def _limit_long_side(image: Image) -> Image:
    scale = min(LONGEST_SIDE / max(image.shape), 1)
    return cover(image, (round(image.shape[0] * scale), round(image.shape[1] * scale)))


RESIZES: dict[str, Callable[[Image], Image]] = {
    "none": lambda image: image,
    "long side 512": _limit_long_side,
    "short side 256, cropped": lambda image: cover(image, CROP),
}


ROWS = [
    {"resize": "none", "cap": False, "histogram": "L1"},
    {"resize": "none", "cap": True, "histogram": "counts"},
    *({"resize": resize, "cap": True, "histogram": "L1"} for resize in RESIZES),
]


def _counts(assigned: Sequence[Located]) -> NDArray[np.float64]:
    """Histograms before normalisation."""
    totals = np.array([len(image.values) for image in assigned])
    return np.asarray(Histograms(K).transform(assigned) * totals[:, None])


@stage()
def word_counts(data: Split, seed: int, resize: str) -> dict[bool, list[NDArray[np.float64]]]:
    """Counts from a codebook learnt with the cap and, where images keep their size, without it."""
    sift = DenseSift(max_descriptors=None)
    train, test = (
        sift.transform(thread_map(RESIZES[resize], part)) for part in (data.x_train, data.x_test)
    )

    def count(capped: bool) -> list[NDArray[np.float64]]:
        clustered = [image.at_most(CAP, seed) for image in train] if capped else train
        codebook = Codebook(K, random_state=seed).fit(clustered)
        return [_counts(codebook.transform(part)) for part in (train, test)]

    counts = {True: count(capped=True)}
    if resize == "none":
        counts[False] = count(capped=False)
    return counts


def sizes(data: Split, seed: int, resize: str, cap: bool, histogram: str) -> dict[str, object]:
    """Images of mixed sizes. As in the code of §6.1, the cap of 6,000 descriptors an image applies
    to learning the codebook, and histograms count every descriptor."""
    parts = word_counts(data, seed, resize)[cap]
    totals = [part.sum(axis=1, keepdims=True) for part in parts]
    if histogram == "L1":
        parts = [part / total for part, total in zip(parts, totals, strict=True)]
    return score(parts, data) | {"descriptors": Measured(totals[0].mean())}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid=ROWS, seeds=COSTLY_SEEDS)(sizes)

    mixed = table.at(resize="none", cap=True, histogram="L1")
    limited = table.at(resize="long side 512")
    claim_better(
        suite,
        "bovw.cap-helps",
        "Capping descriptors at 6,000 an image improves the codebook (§2.3, §6.2).",
        gains(mixed, table.at(cap=False)),
        if_refuted="Large images do supply more descriptors, but of the same scenes as small ones.",
        note="Here an image's size is unrelated to its class. A cap may matter more where it is "
        "not.",
    )
    claim_better(
        suite,
        "bovw.normalise-needed",
        "Unnormalised counts hurt where image sizes differ (§4.2).",
        gains(mixed, table.at(histogram="counts")),
    )
    claim_better(
        suite,
        "bovw.resize-helps",
        "Mixed image sizes bias results until the long side is capped at 512 (§6.2).",
        gains(limited, mixed),
    )
    claim_gain(
        suite,
        "bovw.crop-gain",
        (
            "Short side 256 and a crop add nearly 1 point (§6.3).",
            "Short side 256 and a crop help (§6.3).",
        ),
        gains(table.at(resize="short side 256, cropped"), limited),
        gain=ARTICLE["gain from cropping"],
        if_refuted="These images were cropped once to get their shapes, so a second crop discards "
        "more of the scene than it would from a photograph.",
    )
