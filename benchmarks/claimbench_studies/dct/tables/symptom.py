"""§4.1 and §4.6: training with the all-zero bag, and after the fix."""

from typing import TYPE_CHECKING

import numpy as np

from claimbench import Dataset, Detail, Details, Measured, Split, Suite, checks, reported
from claimbench_reference.dct.model import Join
from claimbench_studies.dct.fault import BAG_STYLES, JOINS, STORY, passes
from claimbench_studies.dct.pipeline import MAIN_SEEDS, Variant, classify
from claimbench_studies.needs import ARTICLE_DATA, REAL_SCALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ARTICLE = {"stalled loss": 2.30, "first loss, fixed": 1.8, "accuracy, fixed": 0.65}


def symptom(data: Split, seed: int, profile: str, bag: str, join: Join) -> dict[str, object]:
    """Training with the article's broken, all-zero bag and with working counts, under four ways of
    joining the inputs: concatenated, multiplied (with and without a bias in the word layer), and
    words alone."""
    trained = classify(data, Variant(join, bag=bag), seed, profile)
    epoch_losses = trained.history.epoch_losses()
    return {
        "accuracy": trained.correct,
        "first loss": Measured(epoch_losses[0]),
        "last loss": Measured(epoch_losses[-1]),
        "beats chance": passes(checks.check_loss_beats_chance, epoch_losses, data.y_train),
        "losses": Detail(epoch_losses),
        "validation": Detail(trained.history.scores),
    }


def curves(figure: "Figure", details: Details) -> None:
    """Training loss and validation accuracy by epoch. Each line is one seed."""
    figure.set_size_inches(9, 4.2)
    grid = figure.subplots(2, len(JOINS), sharex=True, sharey="row")
    for cell, runs in details.items():
        label, colour = BAG_STYLES[cell.params["bag"]]
        panels = grid[:, JOINS.index(cell.params["join"])]
        for panel, name in zip(panels, ("losses", "validation"), strict=True):
            values = np.array([run[name] for run in runs]).T
            lines = panel.plot(1 + np.arange(len(values)), values, colour, linewidth=1)
            lines[0].set_label(label)
        panels[0].set_title(cell.params["join"])
        panels[1].set_xlabel("epoch")
    grid[0, 0].set_ylabel("training loss")
    grid[1, 0].set_ylabel("validation accuracy")
    grid[1, 0].legend(frameon=False)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid=STORY, seeds=MAIN_SEEDS)(symptom)
    table.figure(curves)
    fixed = table.at(bag="counts", join="concat")
    suite.gate(fixed, "accuracy", seeds=10)

    suite.claim(
        "dct.zero-bow-stalls",
        "A zero bag pins the loss at 2.302 and accuracy at 10% (§4.1).",
        [table.at(bag="broken", join=join)["last loss"] for join in JOINS],
        reported(ARTICLE["stalled loss"], last_digit=0.01),
        needs=[REAL_SCALE],
        anywhere=True,
        note="The article's own log wanders from 2.298 to 2.302, so it is read to two decimals.",
    )
    suite.claim(
        "dct.fixed-loss",
        "Once fixed, the loss is 1.8 after epoch 1 (§4.6).",
        fixed["first loss"],
        reported(ARTICLE["first loss, fixed"], last_digit=0.1),
        needs=[ARTICLE_DATA],
    )
    suite.claim(
        "dct.fixed-acc",
        "Accuracy is 0.65 after epoch 10 (§4.6).",
        fixed["accuracy"],
        reported(ARTICLE["accuracy, fixed"], last_digit=0.01, examples=1000),
        needs=[ARTICLE_DATA],
    )
    suite.finding(
        "An empty bag stalls training at {stalled} only if nothing else reaches the output. With "
        "the two inputs side by side, the spectrum alone carries the model to {carried}, and the "
        "fault hides.",
        when={"dct.zero-bow-stalls": "supported"},
        stalled=table.at(bag="broken", join="gate-no-bias")["accuracy"],
        carried=table.at(bag="broken", join="concat")["accuracy"],
    )
