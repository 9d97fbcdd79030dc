"""Past the article: which known improvements work. The target is ours."""

from typing import NamedTuple

import numpy as np

from claimbench import Dataset, Experiment, PerExample, Split, Suite, above, stage
from claimbench_reference.bovw import DenseSift, FisherVectors, kernel_svm
from claimbench_reference.bovw.codebook import Norm
from claimbench_reference.bovw.sift import BLUR
from claimbench_studies.bovw.gains import COMPARABLE
from claimbench_studies.bovw.pipeline import (
    COSTLY_SEEDS,
    Features,
    dense_words,
    describe,
    intersections,
    word_shares,
)
from claimbench_studies.bovw.scoring import FIXED, Tuned, by_class, to_unit_scale, tune
from claimbench_studies.needs import REAL_SCALE

TARGET = 0.88

CHOSEN = "whichever validates best"


class Method(NamedTuple):
    """An encoding and its pyramid, on descriptors with this window, norm and blur."""

    encoding: str
    levels: int = 1
    window: int | None = None
    norm: Norm = "l2"
    blur: float = BLUR


METHODS = {
    "the article's histograms": Method("plain"),
    "root histograms": Method("root"),
    "intersection kernel": Method("intersection"),
    "+ pyramid": Method("intersection", 3),
    "+ 16-pixel window": Method("intersection", 3, 16),
    "+ root descriptors": Method("intersection", 3, 16, "root"),
    "Fisher vectors": Method("Fisher", 2, 16),
    "+ blur 0.5": Method("Fisher", 2, 16, blur=0.5),
}


def _linear_kernels(features: Features) -> Features:
    return [part @ features[0].T for part in features]


def kernels(data: Split, seed: int, method: Method) -> Features:
    """The kernel of each training and test image with each training image."""
    if method.encoding == "Fisher":
        sift = DenseSift(window=method.window, blur=method.blur, random_state=seed)
        described = describe(data, sift)
        fisher = FisherVectors(levels=method.levels, random_state=seed).fit(described[0])
        return _linear_kernels([fisher.transform(part) for part in described])
    assigned = dense_words(data, seed, window=method.window, blur=method.blur, norm=method.norm)
    shares = word_shares(assigned, method.levels)
    if method.encoding == "intersection":
        return intersections(shares)
    if method.encoding == "root":
        return _linear_kernels([np.sqrt(part) for part in shares])
    return _linear_kernels(to_unit_scale(shares))


@stage()
def tune_method(data: Split, seed: int, method: str) -> Tuned:
    """A kernel SVM for one of `METHODS`, with C tuned."""
    return tune(kernels(data, seed, METHODS[method]), data, kernel_svm)


def better(data: Split, seed: int, method: str) -> dict[str, object]:
    """Known improvements, all with a one-vs-rest SVM on dense SIFT at step 6. A row with + adds to
    the one above. Fisher vectors use root descriptors from a 16-pixel window, PCA to 64, 64
    Gaussians, and 1x1 and 2x2 regions. SIFT's usual blur is 1.5 pixels. C, and in the last row the
    method, are chosen for each seed by 4-fold validation on the training images, so only the test
    accuracy is unbiased."""
    chosen = {}
    if method == CHOSEN:
        method = max(METHODS, key=lambda name: tune_method(data, seed, name).validation.mean())
        chosen["chosen"] = method
    tuned = tune_method(data, seed, method)
    return {
        "accuracy": by_class(tuned.test, data),
        "validation": PerExample(tuned.validation, of=data.x_train),
        "C used": f"{tuned.C:g}",
        **chosen,
    }


def add_to(suite: Suite, data: Dataset, encoding: Experiment) -> None:
    table = suite.experiment(
        data, grid={"method": [*METHODS, CHOSEN]}, seeds=COSTLY_SEEDS, title="Known improvements"
    )(better)
    table.plot("accuracy")
    suite.claim(
        "bovw.best-sift",
        "The SIFT pipeline that validates best reaches 88% accuracy.",
        table.at(method=CHOSEN)["accuracy"],
        above(TARGET),
        needs=[REAL_SCALE],
        own=True,
        refuted_by="a test accuracy under 88%",
    )
    suite.finding(
        "The article's recipe reaches {recipe}. The SIFT pipeline that validates best reaches "
        "{best}.",
        when={"bovw.best-sift": COMPARABLE},
        recipe=encoding.at(change="none")[FIXED],
        best=table.at(method=CHOSEN)["accuracy"],
    )
