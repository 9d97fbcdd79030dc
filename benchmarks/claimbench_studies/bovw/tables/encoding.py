"""§3.1, §4.2 and §6.3: changes on the way from descriptors to a histogram, and what each gains."""

from collections.abc import Callable
from functools import partial

from sklearn.preprocessing import normalize

from claimbench import Dataset, Experiment, Split, Suite
from claimbench_reference.bovw.codebook import Norm
from claimbench_studies.bovw.gains import claim_gain, gains
from claimbench_studies.bovw.pipeline import (
    SIDE_SEEDS,
    Features,
    bags,
    codebooks,
    descriptors,
    histograms,
    recipe_bags,
)
from claimbench_studies.bovw.scoring import FIXED, TUNED, score

ARTICLE = {
    "test images in the codebook": 0.03,
    "L1 over L2 histograms": 0.015,  # "1 to 2 points"
    "whitened PCA to 64": 0.01,
    "soft assignment": 0.01,
}

NEIGHBOURS = 3


def _varied(
    data: Split, seed: int, components: int | None = None, norm: Norm = "l2"
) -> list[Features]:
    described = descriptors(data, seed)
    return [bags(described, codebook) for codebook in codebooks(seed, components, norm)]


def _leaky(data: Split, seed: int) -> list[Features]:
    train, test = descriptors(data, seed)
    fitted = [codebook.fit(train + test) for codebook in codebooks(seed)]
    return [histograms((book.transform(train), book.transform(test))) for book in fitted]


def _soft(data: Split, seed: int) -> list[Features]:
    parts = descriptors(data, seed)
    fitted = [codebook.fit(parts[0]) for codebook in codebooks(seed)]
    return [[book.soft_histograms(part, NEIGHBOURS) for part in parts] for book in fitted]


def _l2_histograms(data: Split, seed: int) -> list[Features]:
    return [[normalize(part) for part in parts] for parts in recipe_bags(data, seed)]


CHANGES: dict[str, Callable[[Split, int], list[Features]]] = {
    "none": recipe_bags,
    "descriptors as OpenCV gives them": partial(_varied, norm="none"),
    "test images in the codebook": _leaky,
    "whitened PCA to 64": partial(_varied, components=64),
    "whitened PCA to 32": partial(_varied, components=32),
    "soft assignment": _soft,
    "L2 histograms": _l2_histograms,
}


def encoding(data: Split, seed: int, change: str) -> dict[str, object]:
    """One change at a time to the article's recipe. In soft assignment a descriptor splits its vote
    among its 3 nearest words, in inverse proportion to distance."""
    return score(CHANGES[change](data, seed), data)


def add_to(suite: Suite, data: Dataset) -> Experiment:
    table = suite.experiment(
        data, grid={"change": CHANGES}, seeds=SIDE_SEEDS, title="From descriptors to histograms"
    )(encoding)
    table.plot(FIXED, TUNED, baseline={"change": "none"})

    recipe, leaky = table.at(change="none"), table.at(change="test images in the codebook")
    claim_gain(
        suite,
        "bovw.leak-gain",
        (
            "Clustering the test descriptors too adds nearly 3 points of accuracy (§3.1).",
            "Clustering the test descriptors too raises accuracy (§3.1).",
        ),
        gains(leaky, recipe),
        gain=ARTICLE["test images in the codebook"],
        if_refuted="It is a leak all the same, though k-means sees no labels.",
    )
    claim_gain(
        suite,
        "bovw.l1-beats-l2",
        (
            "L1 histograms beat L2 histograms by 1 to 2 points (§4.2).",
            "L1 histograms beat L2 histograms (§4.2).",
        ),
        gains(recipe, table.at(change="L2 histograms")),
        gain=ARTICLE["L1 over L2 histograms"],
        note="An L1 histogram is several times shorter than an L2 one, so at one C it is "
        "regularised far harder. The tuned comparison is the fair one.",
    )
    claim_gain(
        suite,
        "bovw.pca-gain",
        (
            "Whitened PCA to 64 dimensions adds about 1 point of accuracy (§6.3).",
            "Whitened PCA to 64 dimensions raises accuracy (§6.3).",
        ),
        gains(table.at(change="whitened PCA to 64"), recipe),
        gain=ARTICLE["whitened PCA to 64"],
        if_refuted="Whitening gives the weakest directions as much say in k-means as the "
        "strongest.",
    )
    claim_gain(
        suite,
        "bovw.soft-gain",
        (
            "Soft assignment adds about 1 point of accuracy (§6.3).",
            "Soft assignment raises accuracy (§6.3).",
        ),
        gains(table.at(change="soft assignment"), recipe),
        gain=ARTICLE["soft assignment"],
        if_refuted="The article gives neither its weights nor its number of words, so another "
        "choice than ours may gain.",
    )
    suite.finding(
        "Letting test images into the codebook is a leak, but it moves accuracy by {gain}, where "
        "the article saw nearly 3 points.",
        when={"bovw.leak-gain": ("refuted", "inconclusive")},
        gain=leaky[FIXED] - recipe[FIXED],
    )
    return table
