"""Past the article: the whole pipeline beside that of Lazebnik, Schmid and Ponce (2006)."""

from collections.abc import Callable
from functools import partial

from claimbench import Dataset, Split, Suite, about, stage
from claimbench_reference.bovw import Codebook, kernel_svm, paper_sift
from claimbench_reference.bovw.paper_sift import PATCH, STEP
from claimbench_reference.parallel import thread_map
from claimbench_studies.bovw.gains import COMPARABLE
from claimbench_studies.bovw.pipeline import (
    COSTLY_SEEDS,
    K,
    LocalFeatures,
    assign_words,
    dense_words,
    intersections,
    word_shares,
)
from claimbench_studies.bovw.scoring import tune
from claimbench_studies.data.scenes import SCENE_15

QUOTED = {"flat": 0.75, "pyramid": 0.81}
LEVELS = {"flat": 1, "pyramid": 3}

AUTHORS, SHARP = "the authors'", "OpenCV's, blur 0.5"


@stage()
def paper_words(data: Split, seed: int) -> LocalFeatures:
    """Visual words from the authors' own SIFT."""
    described = thread_map(paper_sift, data.x_train), thread_map(paper_sift, data.x_test)
    return assign_words(described, Codebook(K, random_state=seed, norm="none"))


SIFTS: dict[str, Callable[[Split, int], LocalFeatures]] = {
    AUTHORS: paper_words,
    "OpenCV's": partial(dense_words, step=STEP, window=PATCH),
    SHARP: partial(dense_words, step=STEP, window=PATCH, blur=0.5),
}


def scene_15(data: Split, seed: int, sift: str, levels: int) -> dict[str, object]:
    """The setting of Lazebnik, Schmid and Ponce (2006): 100 training images a class, SIFT on
    16-pixel patches 8 apart, 400 words, and one-vs-rest SVMs with the intersection kernel. The
    authors' SIFT blurs by 1 pixel where OpenCV's blurs by 1.5, and does not normalise faint
    patches. C is chosen by 4-fold validation on the training images."""
    shares = word_shares(SIFTS[sift](data, seed), levels)
    tuned = tune(intersections(shares), data, kernel_svm)
    return {"accuracy": tuned.test, "C used": f"{tuned.C:g}"}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"sift": SIFTS, "levels": LEVELS.values()}, seeds=COSTLY_SEEDS, id="scene-15"
    )(scene_15)

    for name, figure in QUOTED.items():
        suite.claim(
            f"bovw.scene15-{name}",
            f"On Scene-15, our {name} histograms come within 2 points of the {figure:.0%} quoted "
            "for Lazebnik, Schmid and Ponce (2006).",
            table.at(sift=AUTHORS, levels=LEVELS[name])["accuracy"],
            about(figure, within=0.02),
            needs=[SCENE_15],
            note="The figure, and the 400 words that go with it, were not checked against the "
            "paper's own table. The descriptor follows a public copy of the authors' code.",
            if_refuted="This counts against our reproduction, not the paper. The other rows show "
            "that the blur before the gradients alone moves accuracy by more than this gap, and "
            "the code that was released may not blur as the paper's runs did. That cause is not "
            "confirmed.",
        )
    suite.finding(
        "On all 15 classes, the method of Lazebnik, Schmid and Ponce gives us {flat} flat and "
        "{pyramid} with the pyramid, where about 75% and 81% are quoted. OpenCV's SIFT with less "
        "blur gives {sharp_flat} and {sharp_pyramid}.",
        when={"bovw.scene15-pyramid": COMPARABLE},
        flat=table.at(sift=AUTHORS, levels=1)["accuracy"],
        pyramid=table.at(sift=AUTHORS, levels=3)["accuracy"],
        sharp_flat=table.at(sift=SHARP, levels=1)["accuracy"],
        sharp_pyramid=table.at(sift=SHARP, levels=3)["accuracy"],
    )
