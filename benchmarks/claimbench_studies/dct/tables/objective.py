"""§5.2: the article says that classification trains more steadily than regression."""

import torch

from claimbench import Dataset, Measured, Split, Suite, below
from claimbench_reference.dct import losses, render
from claimbench_reference.dct.spectra import corner
from claimbench_studies.dct.pipeline import (
    SIDE_SEEDS,
    Setup,
    Variant,
    classify,
    epochs_in,
    largest_loss_rise,
)
from claimbench_studies.needs import REAL_SCALE


def objective(data: Split, seed: int, profile: str, task: str) -> dict[str, object]:
    """The same Transformer, predicting the class or the kept coefficients. Backsliding is as in
    the steadiness table."""
    if task == "classification":
        history = classify(data, Variant(), seed, profile).history
    else:
        targets = torch.tensor(corner(render(data.x_train))).flatten(1)
        setup = Setup(data, Variant(), seed, outputs=targets.shape[1])
        history = setup.trainer(epochs_in(profile), losses.mse).fit(
            setup.inputs(data.x_train), targets, seed
        )
    return {"backsliding": Measured(largest_loss_rise(history))}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"task": ["classification", "regression"]}, seeds=SIDE_SEEDS
    )(objective)
    suite.claim(
        "dct.classify-steadier",
        "Classification trains more steadily than regression (§5.2).",
        table.at(task="classification")["backsliding"] - table.at(task="regression")["backsliding"],
        below(0),
        needs=[REAL_SCALE],
        if_refuted="Both train without trouble here. The article does not define steadiness, and "
        "by this measure, how far the loss slides back, regression is the smoother. Another "
        "measure or rate might rank them differently.",
    )
