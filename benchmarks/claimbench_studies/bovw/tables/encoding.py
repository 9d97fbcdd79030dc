"""§3.1, §4.2 and §6.3: changes on the way from descriptors to a histogram, and what each gains."""

from collections.abc import Callable
from functools import partial

from sklearn.preprocessing import normalize

from claimbench import Dataset, Experiment, Split, Suite
from claimbench_reference.bovw import Codebook
from claimbench_reference.bovw.codebook import Norm
from claimbench_studies.bovw.gains import NOT_SUPPORTED, claim_gain, gains
from claimbench_studies.bovw.pipeline import (
    SIDE_SEEDS,
    Features,
    K,
    bags,
    descriptors,
    histograms,
    words,
)
from claimbench_studies.bovw.scoring import FIXED, score

ARTICLE = {
    "test images in the codebook": 0.03,
    "L1 over L2 histograms": 0.015,  # "1 to 2 points"
    "whitened PCA to 64": 0.01,
    "soft assignment": 0.01,
}

NEIGHBOURS = 3


def _codebook(data: Split, seed: int, components: int | None = None, norm: Norm = "l2") -> Features:
    return bags(descriptors(data, seed), Codebook(K, components, random_state=seed, norm=norm))


def _leaky(data: Split, seed: int) -> Features:
    train, test = descriptors(data, seed)
    codebook = Codebook(K, random_state=seed).fit(train + test)
    return histograms((codebook.transform(train), codebook.transform(test)))


def _soft(data: Split, seed: int) -> Features:
    parts = descriptors(data, seed)
    codebook = Codebook(K, random_state=seed).fit(parts[0])
    return [codebook.soft_histograms(part, NEIGHBOURS) for part in parts]


def _l2_histograms(data: Split, seed: int) -> Features:
    return [normalize(part) for part in histograms(words(data, K, seed))]


CHANGES: dict[str, Callable[[Split, int], Features]] = {
    "none": lambda data, seed: histograms(words(data, K, seed)),
    "descriptors as OpenCV gives them": partial(_codebook, norm="none"),
    "test images in the codebook": _leaky,
    "whitened PCA to 64": partial(_codebook, components=64),
    "whitened PCA to 32": partial(_codebook, components=32),
    "soft assignment": _soft,
    "L2 histograms": _l2_histograms,
}


def encoding(data: Split, seed: int, change: str) -> dict[str, object]:
    """One change at a time to the article's recipe. In soft assignment a descriptor splits its vote
    among its 3 nearest words, in inverse proportion to distance."""
    return score(CHANGES[change](data, seed), data)


def add_to(suite: Suite, data: Dataset) -> Experiment:
    table = suite.experiment(data, grid={"change": CHANGES}, seeds=SIDE_SEEDS)(encoding)

    recipe, leaky = table.at(change="none"), table.at(change="test images in the codebook")
    claim_gain(
        suite,
        "bovw.leak-gain",
        (
            "Clustering test descriptors too adds nearly 3 points (§3.1).",
            "Clustering test descriptors too raises accuracy (§3.1).",
        ),
        gains(leaky, recipe),
        gain=ARTICLE["test images in the codebook"],
        note="One run on 640 images is so noisy that this tolerance reaches below zero. See "
        "whether there is any gain at all.",
    )
    claim_gain(
        suite,
        "bovw.l1-beats-l2",
        ("L1 histograms beat L2 by 1 to 2 points (§4.2).", "L1 histograms beat L2 (§4.2)."),
        gains(recipe, table.at(change="L2 histograms")),
        gain=ARTICLE["L1 over L2 histograms"],
        note="An L1 histogram is several times shorter than an L2 one, so at one C it is "
        "regularised far harder. The tuned comparison is the fair one.",
    )
    claim_gain(
        suite,
        "bovw.pca-gain",
        ("Whitened PCA to 64 adds about 1 point (§6.3).", "Whitened PCA to 64 helps (§6.3)."),
        gains(table.at(change="whitened PCA to 64"), recipe),
        gain=ARTICLE["whitened PCA to 64"],
        if_refuted="Whitening gives the weakest directions as much say in k-means as the "
        "strongest. On these images that does not help, with C fixed or tuned.",
    )
    claim_gain(
        suite,
        "bovw.soft-gain",
        ("Soft assignment adds about 1 point (§6.3).", "Soft assignment helps (§6.3)."),
        gains(table.at(change="soft assignment"), recipe),
        gain=ARTICLE["soft assignment"],
        if_refuted="The article gives neither its weights nor its number of words, so another "
        "choice than ours may gain.",
    )
    suite.finding(
        "Letting test images into the codebook is a leak, but no gain from it shows: accuracy "
        "moves by {gain}, where the article saw nearly 3.",
        when={"bovw.leak-gain-direction": NOT_SUPPORTED},
        gain=leaky[FIXED] - recipe[FIXED],
    )
    return table
