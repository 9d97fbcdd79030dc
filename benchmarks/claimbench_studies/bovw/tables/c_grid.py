"""§5.3: the grid search over the SVM's C."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.metrics import confusion_matrix

from claimbench import Dataset, Detail, Details, PerExample, Split, Suite, above, below, reported
from claimbench_studies.bovw.pipeline import ARTICLE_C, MAIN_SEEDS, K, histograms, words
from claimbench_studies.bovw.scoring import classify, validate
from claimbench_studies.needs import REAL_SCALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ARTICLE = {"best C": 5, "gain over C=1": 0.02, "training images": 1200}
C_VALUES = (0.1, 0.5, 1, 5, 10, 20)

MOST_ANNOTATED_CLASSES = 20


def c_grid(data: Split, seed: int, C: float) -> dict[str, object]:
    """The SVM's C at K=400: 4-fold validation on the training images, and test accuracy."""
    features = histograms(words(data, K, seed))
    predicted, classes = classify(features, data, C), np.unique(data.y_train)
    return {
        "validation": PerExample(validate(features, data, C), of=data.x_train),
        "accuracy": predicted == data.y_test,
        "confusion": Detail(confusion_matrix(data.y_test, predicted, labels=classes)),
        "classes": Detail(classes),
    }


def confusion(figure: "Figure", details: Details) -> None:
    """Where test images go at C=5, as percentages of each true class over all seeds."""
    runs = next(runs for cell, runs in details.items() if cell.params["C"] == ARTICLE_C)
    counts, classes = np.sum([run["confusion"] for run in runs], axis=0), runs[0]["classes"]
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure.set_size_inches(5.5, 5)
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    axes.set_xticks(range(len(classes)), classes, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(classes)), classes, parse_math=False)
    axes.set(xlabel="predicted", ylabel="true")
    if len(classes) <= MOST_ANNOTATED_CLASSES:
        for row, column in np.argwhere(shares >= 0.5):
            share = shares[row, column]
            colour = "white" if share > 50 else "black"
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"C": C_VALUES}, seeds=MAIN_SEEDS, id="c-grid")(c_grid)
    table.figure(confusion)

    validation = {C: table.at(C=C)["validation"] for C in C_VALUES}
    best = ARTICLE["best C"]
    suite.claim(
        "bovw.c5-best",
        "Of six values of C, 4-fold validation picks 5 (§5.3).",
        [validation[best] - validation[C] for C in C_VALUES if best != C],
        above(0),
        needs=[REAL_SCALE],
        if_refuted="Another C validates better here. The best C follows the length of the "
        "histograms, which differs between data sets.",
    )
    suite.claim(
        "bovw.c5-gain",
        "C=5 beats C=1 by about 2 points (§5.3).",
        validation[best] - validation[1],
        reported(
            ARTICLE["gain over C=1"],
            last_digit=0.01,
            hedged=True,
            examples=int(ARTICLE["training images"]),
            difference=True,
        ),
        needs=[REAL_SCALE],
    )
    suite.claim(
        "bovw.c5-gain-direction",
        "C=5 beats C=1 (§5.3).",
        validation[best] - validation[1],
        above(0),
        needs=[REAL_SCALE],
    )
    suite.claim(
        "bovw.c20-overfits",
        "Validation accuracy falls at C=20 (§5.3).",
        validation[20] - validation[best],
        below(0),
        needs=[REAL_SCALE],
        if_refuted="L1 histograms are short vectors, so C=20 still regularises them firmly.",
    )
