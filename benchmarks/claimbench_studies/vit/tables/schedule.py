"""The article's schedule of learning rates."""

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import nn

from claimbench import Detail, Details, Exact, Suite, about
from claimbench_reference.nn.training import Recipe, Trainer, rate_factor

ARTICLE = {"warm-up": "linear from zero", "decay": "a cosine to zero", "changes": "each epoch"}

EPOCHS = 50


def schedule() -> dict[str, object]:
    """The rate that the optimiser holds in each of 50 epochs of the article's schedule, as a share
    of the peak, against a straight line and then torch's CosineAnnealingLR."""
    recipe = Recipe(EPOCHS, learning_rate=1.0, rate_per_epoch=True)
    trainer, warm = Trainer(nn.Linear(1, 2), recipe), round(recipe.warmup * EPOCHS)
    group = trainer.optimiser.param_groups[0]
    history = trainer.fit([torch.ones(1, 1)], torch.zeros(1).long(), score=lambda: group["lr"])
    rates = np.array([*history.scores, rate_factor(1, recipe.warmup)])
    return {
        "gap from a line": Exact(np.abs(rates[: warm + 1] - np.linspace(0, 1, warm + 1)).max()),
        "gap from a cosine": Exact(np.abs(rates[warm:] - stock_cosine(EPOCHS - warm)).max()),
        "first epoch": Exact(rates[0]),
        "last epoch": Exact(rates[-2]),
        "at the end": Exact(rates[-1]),
        "rates": Detail(rates[:-1]),
    }


def stock_cosine(epochs: int) -> list[float]:
    """The rates that torch's own scheduler gives, from 1 down to 0."""
    optimiser = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    scheduler, rates = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs), [1.0]
    for _ in range(epochs):
        optimiser.step()
        scheduler.step()
        rates.append(optimiser.param_groups[0]["lr"])
    return rates


def rates(figure: Figure, details: Details) -> None:
    """The rate in each epoch. The first epoch's is zero, so it trains nothing."""
    figure.set_size_inches(6, 2.6)
    panel = figure.subplots()
    panel.stairs(next(iter(details.values()))[0]["rates"], baseline=None)
    panel.set(xlabel="epoch", ylabel="share of the peak rate")


def add_to(suite: Suite) -> None:
    """Declare the table, its plot and its claim."""
    table = suite.experiment(seeds=1, title="The learning-rate schedule", role="background")(
        schedule
    )
    table.plot()
    table.figure(rates)
    suite.claim(
        "vit.schedule",
        "The learning rate rises linearly, then follows a cosine to zero.",
        [table[name] for name in ("gap from a line", "gap from a cosine", "at the end")],
        about(0, within=1e-9),
        refuted_by="an epoch whose rate lies off the line or the cosine, or an end above zero",
        note="As printed, the first epoch has rate zero, and zero comes again only after the last.",
    )
