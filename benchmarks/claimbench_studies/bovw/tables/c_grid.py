"""§5.3: the grid search over the SVM's C."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix

from claimbench import (
    Dataset,
    Detail,
    Details,
    PerExample,
    Split,
    Suite,
    above,
    below,
    reported,
    stage,
)
from claimbench_studies.bovw.gains import HELPS, NO_GAIN, UNJUDGED
from claimbench_studies.bovw.pipeline import ARTICLE_C, K, histograms, words
from claimbench_studies.bovw.scoring import by_class, classify, validate
from claimbench_studies.needs import CLEAR_GAP, REAL_SCALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ARTICLE = {"best C": 5, "gain over C=1": 0.02, "training images": 1200}
C_VALUES = (0.1, 0.5, 1, 5, 10, 20)

SEEDS = {"quick": 3, "standard": 20}  # a split gives one pick, so it takes many to count them
MOST_ANNOTATED_CLASSES = 20

OPENINGS = {
    ("supported",): "Validation picks the article's C=5 on most splits",
    ("refuted",): "Validation mostly picks another C than the article's 5",
    ("inconclusive",): "Validation picks the article's C=5 on some splits and not on others",
    UNJUDGED: "This run cannot judge the article's choice of C=5",
}


@stage()
def validations(data: Split, seed: int) -> dict[float, NDArray[np.bool_]]:
    """For each C, which training images 4-fold validation gets right."""
    features = histograms(words(data, K, seed))
    return {C: validate(features, data, C) for C in C_VALUES}


def c_grid(data: Split, seed: int, C: float) -> dict[str, object]:
    """The SVM's C at K=400: 4-fold validation on the training images, and test accuracy. A C is
    picked on the splits where it validates best; a tie goes to the smaller, as in GridSearchCV."""
    correct = validations(data, seed)
    predicted = classify(histograms(words(data, K, seed)), data, C)
    classes = np.unique(data.y_train)
    return {
        "validation": PerExample(correct[C], of=data.x_train),
        "accuracy": by_class(predicted == data.y_test, data),
        "picked": max(correct, key=lambda candidate: correct[candidate].mean()) == C,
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
    table = suite.experiment(
        data, grid={"C": C_VALUES}, seeds=SEEDS, id="c-grid", title="The SVM's C", role="lead"
    )(c_grid)
    table.plot("validation", baseline={"C": 1})
    table.figure(confusion)

    validation = {C: table.at(C=C)["validation"] for C in C_VALUES}
    best = ARTICLE["best C"]
    suite.claim(
        "bovw.c5-best",
        "Of six values of C, 4-fold validation picks 5 (§5.3).",
        table.at(C=best)["picked"],
        above(0.5),
        needs=[REAL_SCALE],
        refuted_by="validation picking another C on most splits",
        if_refuted="The article reports one split of other data. The best C follows the length of "
        "the histograms, which differs between data sets.",
    )
    suite.claim(
        "bovw.c5-gain",
        "C=5 validates about 2 points better than C=1 (§5.3).",
        validation[best] - validation[1],
        reported(
            ARTICLE["gain over C=1"],
            last_digit=0.01,
            hedged=True,
            examples=int(ARTICLE["training images"]),
            difference=True,
        ),
        needs=[REAL_SCALE],
        refuted_by="no gain, with one of a point ruled out, or a gain of over 4.8 points",
    )
    suite.claim(
        "bovw.c5-gain-direction",
        "C=5 validates better than C=1 (§5.3).",
        validation[best] - validation[1],
        HELPS,
        needs=[REAL_SCALE],
        refuted_by=NO_GAIN,
    )
    suite.claim(
        "bovw.c20-overfits",
        "Validation accuracy falls from C=5 to C=20 (§5.3).",
        validation[20] - validation[best],
        below(0, margin=CLEAR_GAP),
        needs=[REAL_SCALE],
        refuted_by="no fall, and one of a point ruled out",
        if_refuted="L1 histograms are short vectors, so C=20 still regularises them.",
    )
    for verdicts, opening in OPENINGS.items():
        suite.finding(
            opening + ": validation accuracy is {low} at C=1, {middle} at 5 and {high} at 20.",
            when={"bovw.c5-best": verdicts},
            under=table,
            low=validation[1],
            middle=validation[best],
            high=validation[20],
        )
