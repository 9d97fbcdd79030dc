"""§4.1 and §4.6: training with the all-zero bag, and after the fix."""

from typing import TYPE_CHECKING

import numpy as np

from claimbench import Dataset, Detail, Details, Measured, Split, Suite, checks, reported
from claimbench_reference.dct.model import Join
from claimbench_studies.dct.fault import BAG_COLOURS, JOINS, STORY, passes
from claimbench_studies.dct.pipeline import Variant, classify
from claimbench_studies.needs import ARTICLE_DATA, REAL_SCALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ARTICLE = {"stalled loss": 2.30, "first loss, fixed": 1.8, "accuracy, fixed": 0.65}

ROWS = [
    *STORY,
    {"bag": "printed fix, mixed tokens", "join": "concat"},
    {"bag": "counts", "join": "concat"},
]


def symptom(data: Split, seed: int, profile: str, bag: str, join: Join) -> dict[str, object]:
    """Training under four ways of joining the inputs: concatenated, multiplied (with and without a
    bias in the word layer), and words alone. The broken bag and the printed fix have the same
    one-character tokens, unless the row says otherwise. "Counts" is the working bag of mixed tokens
    that the other tables use."""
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
        bag = cell.params["bag"]
        panels = grid[:, JOINS.index(cell.params["join"])]
        for panel, name in zip(panels, ("losses", "validation"), strict=True):
            values = np.array([run[name] for run in runs]).T
            lines = panel.plot(1 + np.arange(len(values)), values, BAG_COLOURS[bag], linewidth=1)
            lines[0].set_label(bag)
        panels[0].set_title(cell.params["join"])
        panels[1].set_xlabel("epoch")
    grid[0, 0].set_ylabel("training loss")
    grid[1, 0].set_ylabel("validation accuracy")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def add_to(suite: Suite, data: Dataset) -> None:
    title = "Training with the broken bag, and with the printed fix"
    table = suite.experiment(data, grid=ROWS, seeds=3, title=title)(symptom)
    table.plot()
    table.figure(curves)
    suite.gate(table.at(bag="counts"), "accuracy", seeds=10)
    fixed = table.at(bag="printed fix", join="concat")

    suite.claim(
        "dct.zero-bow-stalls",
        "An all-zero bag pins the loss at 2.302, which is chance for ten classes (§4.1).",
        [table.at(bag="broken", join=join)["last loss"] for join in JOINS],
        reported(ARTICLE["stalled loss"], last_digit=0.01),
        needs=[REAL_SCALE],
        anywhere=True,
        note="The article's own log wanders from 2.298 to 2.302, so it is read to two decimals.",
        refuted_by="a last loss outside 2.295 to 2.305 under every join",
    )
    suite.claim(
        "dct.fixed-loss",
        "With the printed fix, the loss is 1.8 after epoch 1 (§4.6).",
        fixed["first loss"],
        reported(ARTICLE["first loss, fixed"], last_digit=0.1),
        needs=[ARTICLE_DATA],
        refuted_by="a first loss outside 1.75 to 1.85 on the article's data",
    )
    suite.claim(
        "dct.fixed-acc",
        "With the printed fix, accuracy is 0.65 after epoch 10 (§4.6).",
        fixed["accuracy"],
        reported(ARTICLE["accuracy, fixed"], last_digit=0.01, examples=1000),
        needs=[ARTICLE_DATA],
        refuted_by="an accuracy more than about 3.5 points from 65% on the article's data",
    )
    suite.finding(
        "An empty bag leaves accuracy at {stalled} if it multiplies the spectrum's features away. "
        "With the two inputs side by side, the model gets {carried} from the same empty bag, and "
        "{repaired} with the printed fix.",
        when={"dct.zero-bow-stalls": "supported"},
        stalled=table.at(bag="broken", join="gate-no-bias")["accuracy"],
        carried=table.at(bag="broken", join="concat")["accuracy"],
        repaired=fixed["accuracy"],
    )
