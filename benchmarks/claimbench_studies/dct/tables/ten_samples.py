"""§4.3 and §4.4: the overfit test on a few samples, and the gradient norms."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray

from claimbench import Dataset, Detail, Details, Measured, Split, Suite, below, checks, exactly
from claimbench_reference.dct.model import Join
from claimbench_studies.dct.fault import BAG_COLOURS, JOINS, STORY
from claimbench_studies.dct.pipeline import Setup, Variant
from claimbench_studies.needs import REAL_SCALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ARTICLE = {"samples": 10, "epochs": 100, "word gradient": 0}


def _rank_in_class(labels: NDArray[np.int64]) -> NDArray[np.intp]:
    """0 for the first example of each class, 1 for the second, and so on."""
    ranks = np.empty(len(labels), np.intp)
    for label in np.unique(labels):
        members = labels == label
        ranks[members] = np.arange(members.sum())
    return ranks


def ten_samples(data: Split, seed: int, bag: str, join: Join) -> dict[str, object]:
    """The article's two probes: the share of 10 samples memorised in 100 epochs, and the gradient
    norm of the word layer's weights."""
    setup = Setup(data, Variant(join, bag=bag), seed)
    rows = np.argsort(_rank_in_class(data.y_train), kind="stable")[: ARTICLE["samples"]]
    inputs = setup.inputs([data.x_train[row] for row in rows])
    targets = torch.tensor(data.y_train[rows])
    norms = checks.gradient_norms(setup.model, inputs, targets)
    trainer = setup.trainer(epochs=ARTICLE["epochs"])
    trainer.fit(inputs, targets, seed)
    return {
        "memorised": Measured((trainer.predict(*inputs).argmax(dim=1) == targets).float().mean()),
        "word gradient": Measured(norms["words.weight"]),
        "norms": Detail(norms),
    }


def gradients(figure: "Figure", details: Details) -> None:
    """The gradient norm of each weight matrix, averaged over seeds. The axis is linear below 0.001,
    so that zero shows."""
    figure.set_size_inches(10, 4)
    panels = figure.subplots(1, len(JOINS), sharex=True, sharey=True)
    for cell, runs in details.items():
        bag = cell.params["bag"]
        names = [
            name for name in runs[0]["norms"] if name.endswith("weight") and "norm" not in name
        ]
        norms = [np.mean([run["norms"][name] for run in runs]) for name in names]
        layers = [name.removesuffix(".weight").replace("spectrum.encoder.", "") for name in names]
        panel = panels[JOINS.index(cell.params["join"])]
        panel.plot(
            norms, layers, "x" if bag == "broken" else ".", color=BAG_COLOURS[bag], label=bag
        )
        panel.set_xscale("symlog", linthresh=1e-3)
        panel.set(title=cell.params["join"], xlabel="gradient norm", xticks=[0, 0.01, 1])
    panels[0].set_xlim(left=-3e-4)
    panels[0].invert_yaxis()
    panels[-1].legend(loc="upper right", frameon=False)


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid=STORY, seeds=3, id="ten-samples", title="Memorising ten samples"
    )(ten_samples)
    table.plot()
    table.figure(gradients)
    suite.claim(
        "dct.zero-bow-overfit",
        "With a zero bag, 100 epochs cannot memorise 10 samples (§4.3).",
        [table.at(bag="broken", join=join)["memorised"] for join in JOINS],
        below(1),
        needs=[REAL_SCALE],
        anywhere=True,
        refuted_by="all 10 samples memorised under every join",
    )
    suite.claim(
        "dct.zero-gradient",
        "With a zero bag, the word layer's weight gradient is zero (§4.4).",
        [table.at(bag="broken", join=join)["word gradient"] for join in JOINS],
        exactly(ARTICLE["word gradient"]),
        refuted_by="any gradient in those weights, under any join",
    )
