"""The method of Lazebnik, Schmid and Ponce (2006), with a setting for each step that may vary.

The defaults follow the MATLAB code that Tighe and Lazebnik released for the paper in 2009. That
code stops at the kernel, so the choice of C is ours.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from claimbench import Split, stage
from claimbench_reference.bovw import (
    Codebook,
    Histograms,
    Located,
    intersection_kernel,
    kernel_svm,
    paper_sift,
    sample_descriptors,
)
from claimbench_reference.bovw.kmeans import lloyd_kmeans
from claimbench_reference.bovw.paper_sift import BLUR, FAINT_LENGTH
from claimbench_reference.bovw.quantised import Floats, Quantised
from claimbench_reference.bovw.search import Search
from claimbench_reference.parallel import thread_map

WORDS = 400
FOLDS = 4
MOST_DESCRIPTORS = 100_000
LEVELS = {"flat": 1, "pyramid": 3}

Image = NDArray[np.uint8]


@dataclass(frozen=True)
class Vocabulary:
    """How images become visual words. The first four fields are as for `paper_sift`."""

    blur: float = BLUR
    centred: bool = True
    faint_length: float = FAINT_LENGTH
    mirrored: bool = False
    codebook_images: int | None = 50
    """How many random training images the words are learned from. None takes all."""
    minibatch: bool = False
    """Cluster as `Codebook` does, and not with Lloyd's k-means."""

    def describe(self, image: Image) -> Located:
        """The descriptors of one image."""
        return paper_sift(image, self.blur, self.centred, self.faint_length, self.mirrored)

    def learn(self, images: Sequence[Image], seed: int) -> Floats:
        """The centres of the words, from these training images."""
        rng = np.random.default_rng(seed)
        chosen = rng.permutation(len(images))[: self.codebook_images]
        described = thread_map(self.describe, [images[row] for row in chosen])
        if self.minibatch:
            return Codebook(WORDS, random_state=seed, norm="none").fit(described).centres_
        sample = sample_descriptors(described, MOST_DESCRIPTORS, rng)
        return lloyd_kmeans(Quantised.exact(np.asarray(sample, np.uint8)), WORDS, rng)


@dataclass(frozen=True)
class Validation:
    """How C is chosen: by repeated cross-validation on the training images."""

    candidates: tuple[float, ...] = (1, 2, 4, 8, 16, 32)
    """In rising order. A tie goes to the smaller."""
    repeats: int = 4


@stage(on_disk=False)
def kernels(data: Split, seed: int, vocabulary: Vocabulary) -> dict[str, tuple[Floats, Floats]]:
    """For each of `LEVELS`, the kernels of the training and test images with the training ones."""
    search = Search(vocabulary.learn(data.x_train, seed))

    def words(image: Image) -> Located:
        described = vocabulary.describe(image)
        nearest = search.nearest(Quantised.exact(np.asarray(described.values, np.uint8)))
        return Located(nearest, described.places, WORDS)

    assigned = thread_map(words, data.x_train), thread_map(words, data.x_test)
    found = {}
    for name, levels in LEVELS.items():
        train, test = (Histograms(WORDS, levels).transform(part) for part in assigned)
        found[name] = intersection_kernel(train, train), intersection_kernel(test, train)
    return found


@stage()
def choose_c(kernel: Floats, labels: NDArray[np.str_], seed: int, validation: Validation) -> float:
    """The candidate that is most accurate on held-out training images."""
    if len(validation.candidates) == 1:
        return validation.candidates[0]
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=validation.repeats, random_state=seed)
    accuracies = thread_map(
        lambda C: cross_val_score(kernel_svm(C), kernel, labels, cv=folds).mean(),
        validation.candidates,
    )
    return validation.candidates[np.argmax(accuracies)]
