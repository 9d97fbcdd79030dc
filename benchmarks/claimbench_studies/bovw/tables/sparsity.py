"""§4.1 and §4.4: the article says that histograms are mostly zeros, and nearly all past K=2000."""

from typing import TYPE_CHECKING

import numpy as np

from claimbench import Dataset, Detail, Details, Split, Suite, above, below
from claimbench_reference.bovw import Codebook, Histograms
from claimbench_studies.bovw.pipeline import COSTLY_SEEDS, K, descriptors
from claimbench_studies.needs import REAL_SCALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LARGE_K = 2048
A_FEW = 0.1
"""The share of the codebook that counts as "a few" words, in both claims."""


def sparsity(data: Split, seed: int, k: int) -> dict[str, object]:
    """The histograms of the test images: how many words occur, the share that do not, and the share
    of descriptors that an image's commonest tenth of the words take."""
    train, test = descriptors(data, seed)
    shares = Histograms(k).transform(Codebook(k, random_state=seed).fit(train).transform(test))
    taken = np.sort(shares, axis=1)[:, ::-1].cumsum(axis=1)
    return {
        "words that occur": np.count_nonzero(shares, axis=1),
        "share of zeros": np.mean(shares == 0, axis=1),
        "share in the top tenth": taken[:, int(A_FEW * k) - 1],
        "taken": Detail(taken.mean(axis=0).round(4)),
    }


def concentration(figure: "Figure", details: Details) -> None:
    """The share of an image's descriptors that its commonest words take, averaged over images."""
    figure.set_size_inches(5.5, 3.2)
    axes = figure.subplots()
    for cell, runs in details.items():
        taken = 100 * np.mean([run["taken"] for run in runs], axis=0)
        axes.semilogx(np.arange(len(taken)) + 1, taken, label=cell.label)
    axes.set(xlabel="commonest words", ylabel="descriptors (%)")
    axes.legend(frameon=False)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"k": [K, LARGE_K]}, seeds=COSTLY_SEEDS, title="How sparse histograms are"
    )(sparsity)
    table.plot()
    table.figure(concentration)
    suite.claim(
        "bovw.hist-sparse",
        "Histograms have many zeros, and a few words take most descriptors (§4.1, §4.4).",
        [table.at(k=400)[share] for share in ("share of zeros", "share in the top tenth")],
        above(0.5),
        needs=[REAL_SCALE],
        refuted_by="under half of the entries being zero, or the commonest tenth of the words "
        "taking under half of the descriptors",
        note="A few is read as a tenth of the codebook. An image with more descriptors, like the "
        "article's, has fewer zeros.",
    )
    suite.claim(
        "bovw.k2000-sparse",
        "Past K=2000 only a few entries of a histogram are non-zero (§4.4).",
        table.at(k=LARGE_K)["words that occur"],
        below(A_FEW * LARGE_K),
        needs=[REAL_SCALE],
        refuted_by="over a tenth of the 2,048 words occurring in an image",
        note="A few is again a tenth of the codebook. As a share, that can hold while the count of "
        "words that occur grows with K.",
    )
