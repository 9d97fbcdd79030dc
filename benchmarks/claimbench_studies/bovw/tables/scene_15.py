"""Past the article: the whole pipeline beside that of Lazebnik, Schmid and Ponce (2006)."""

from functools import partial

from claimbench import Dataset, Experiment, Predictions, Quantity, Split, Suite, about, below
from claimbench_reference.bovw import kernel_svm
from claimbench_studies.bovw.tables.scene_15_method import (
    LEVELS,
    Validation,
    Vocabulary,
    choose_c,
    kernels,
)
from claimbench_studies.data.scenes import SCENE_15

PAPER = {"flat": 0.748, "pyramid": 0.814}
CITATION = "Lazebnik et al. (2006)"
SEEDS = {"standard": 10}
TOLERANCE, MARGIN = 0.015, 0.01
ACCURACY = "balanced-accuracy"
COMPARABLE = ("supported", "refuted", "inconclusive")

AUTHORS, TOGETHER = "the authors'", "1 to 5 together"
BLUR = "1. blur of 1"
GRID = "2. grid from the corner"
SAMPLE = "3. words from all training images"
KMEANS = "4. mini-batch k-means"
ONE_VALIDATION = "5. C from one 4-fold validation"
MIRRORED, MIRRORED_GRID = "mirrored border", "mirrored border, and 2"
BRIEF_VALIDATION = Validation((0.1, 0.3, 1, 3, 10), repeats=1)

METHODS: dict[str, tuple[Vocabulary, Validation | None]] = {
    AUTHORS: (Vocabulary(), None),
    BLUR: (Vocabulary(blur=1), None),
    GRID: (Vocabulary(centred=False), None),
    SAMPLE: (Vocabulary(codebook_images=None), None),
    KMEANS: (Vocabulary(minibatch=True), None),
    ONE_VALIDATION: (Vocabulary(), BRIEF_VALIDATION),
    TOGETHER: (
        Vocabulary(blur=1, centred=False, codebook_images=None, minibatch=True),
        BRIEF_VALIDATION,
    ),
    MIRRORED: (Vocabulary(mirrored=True), None),
    MIRRORED_GRID: (Vocabulary(mirrored=True, centred=False), None),
    "faint patches normalised": (Vocabulary(faint_length=0), None),
    "C of 1,000": (Vocabulary(), Validation((1000,))),
}
"""A method with no validation of its own keeps the C that was chosen for the authors'."""


def classify(data: Split, seed: int, method: str, histogram: str) -> dict[str, object]:
    """The metrics of one of `METHODS`, with one of `LEVELS`."""
    vocabulary, validation = METHODS[method]
    train, test = kernels(data, seed, vocabulary)[histogram]
    validated = train if validation else kernels(data, seed, Vocabulary())[histogram][0]
    C = choose_c(validated, data.y_train, seed, validation or Validation())
    predicted = kernel_svm(C).fit(train, data.y_train).predict(test)
    return {"predictions": Predictions(predicted, metrics=[ACCURACY]), "C used": f"{C:g}"}


def scene_15(data: Split, seed: int, histogram: str) -> dict[str, object]:
    """The method of Lazebnik, Schmid and Ponce (2006), after the code released for it in 2009:
    SIFT on a centred grid of 16-pixel patches 8 apart, with a blur of 0.8 and faint patches left
    unnormalised; 400 words, by Lloyd's k-means on 50 training images; and one-vs-rest SVMs with the
    intersection kernel. Each split trains on 100 images a class and tests on the rest, and balanced
    accuracy is the mean over classes. The code has no SVM, so four rounds of 4-fold validation
    choose C from 1, 2, 4, ... 32."""
    return classify(data, seed, AUTHORS, histogram)


def scene_15_changes(data: Split, seed: int, method: str, histogram: str) -> dict[str, object]:
    """The same method and splits, with a step changed. Changes 1 to 5 are easy to make unawares:
    1 is the default of the authors' function, and 2 to 5 are ordinary choices of a pipeline.
    The grid from the corner has 30 x 30 patches on 256 pixels, not 31 x 31, and none on the bottom
    or right border. The authors' filter sees black beyond the border, so a patch there records how
    bright that side of the image is; their release of 2012 mirrors the image instead. The one
    4-fold validation chooses from 0.1, 0.3, 1, 3 and 10. A row that does not change how C is chosen
    keeps the C of the authors' method."""
    return classify(data, seed, method, histogram)


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare the reproduction, and the table that changes it a step at a time."""
    table = suite.experiment(
        data,
        grid={"histogram": LEVELS},
        seeds=SEEDS,
        id="scene-15",
        title="Scene-15, beside the spatial pyramid paper",
        cites=CITATION,
    )(scene_15)
    table.plot(ACCURACY)
    _claim_figures(suite, table)

    changes = suite.experiment(
        data,
        grid={"histogram": LEVELS, "method": METHODS},
        seeds=SEEDS,
        id="scene-15-changes",
        title="Scene-15, with one step changed at a time",
        cites=CITATION,
    )(scene_15_changes)
    changes.plot(ACCURACY, baseline={"method": AUTHORS})
    _claim_causes(suite, changes)


def _claim_figures(suite: Suite, table: Experiment) -> None:
    # The paper's splits are of these same images, so only the noise between splits counts.
    claim = partial(suite.claim, needs=[SCENE_15], own=True, same_test_set=True)
    ours = {histogram: table.at(histogram=histogram)[ACCURACY] for histogram in LEVELS}
    for histogram, figure in PAPER.items():
        claim(
            f"bovw.scene15-{histogram}",
            f"On Scene-15, {histogram} histograms come within 1.5 points of the {figure:.1%} of "
            f"{CITATION}.",
            ours[histogram],
            about(figure, within=TOLERANCE),
            refuted_by=f"a mean over the splits under {figure - TOLERANCE:.1%} or over "
            f"{figure + TOLERANCE:.1%}",
            note="The figure is the one commonly quoted for 400 words. It was not checked against "
            "the paper's own table.",
            if_refuted="This counts against our reproduction, not the paper. The next table shows "
            "how far each step moves accuracy.",
        )
    gain = PAPER["pyramid"] - PAPER["flat"]
    claim(
        "bovw.scene15-gain",
        f"On Scene-15, the pyramid's gain is within 1.5 points of the {100 * gain:.1f} points of "
        f"{CITATION}.",
        ours["pyramid"] - ours["flat"],
        about(gain, within=TOLERANCE),
        refuted_by=f"a gain under {100 * (gain - TOLERANCE):.1f} points or over "
        f"{100 * (gain + TOLERANCE):.1f}",
    )
    suite.finding(
        "On all 15 classes, the authors' method gives us {flat} flat and {pyramid} with the "
        f"pyramid, where the paper has {PAPER['flat']:.1%} and {PAPER['pyramid']:.1%}.",
        when={"bovw.scene15-pyramid": COMPARABLE},
        under=table,
        flat=ours["flat"],
        pyramid=ours["pyramid"],
    )


def _claim_causes(suite: Suite, changes: Experiment) -> None:
    def effect(method: str, histogram: str = "flat", baseline: str = AUTHORS) -> Quantity:
        row = partial(changes.at, histogram=histogram)
        return row(method=method)[ACCURACY] - row(method=baseline)[ACCURACY]

    causes = {
        "details": (TOGETHER, "Changing the blur, grid, sample, k-means and choice of C together"),
        "blur": (BLUR, "A blur of 1 pixel in place of the authors' 0.8"),
        "grid": (GRID, "A grid that leaves out the patches on the bottom and right borders"),
        "border": (MIRRORED, "Mirroring each image at its border, where the authors see black,"),
    }
    for name, (method, subject) in causes.items():
        suite.claim(
            f"bovw.scene15-{name}",
            f"{subject} lowers accuracy on Scene-15.",
            (effect(method, "flat") + effect(method, "pyramid")) / 2,
            below(0, margin=MARGIN),
            needs=[SCENE_15],
            own=True,
            same_test_set=True,
            refuted_by="an effect, averaged over both histograms, that shows no loss and rules out "
            "a loss of a point",
        )
    suite.finding(
        "With flat histograms, changes 1 to 5 together move accuracy by {together}. Alone, the "
        "blur moves it by {blur}, the grid by {grid}, the sample by {sample}, k-means by {kmeans} "
        "and the choice of C by {validation}. Mirroring the border moves it by {border}, and the "
        "grid then moves it by {mirrored_grid}.",
        when={"bovw.scene15-details": COMPARABLE},
        under=changes,
        together=effect(TOGETHER),
        blur=effect(BLUR),
        grid=effect(GRID),
        sample=effect(SAMPLE),
        kmeans=effect(KMEANS),
        validation=effect(ONE_VALIDATION),
        border=effect(MIRRORED),
        mirrored_grid=effect(MIRRORED_GRID, baseline=MIRRORED),
    )
