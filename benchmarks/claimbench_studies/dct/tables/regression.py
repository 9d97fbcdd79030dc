"""§5.2: the article's three losses for predicting a spectrum. It gives no figures."""

import torch
from torch.nn import functional as F

from claimbench import Dataset, Split, Suite, above, below
from claimbench_reference.dct import losses
from claimbench_reference.dct.spectra import EPSILON
from claimbench_reference.nn.training import Loss, Recipe, Trainer
from claimbench_studies.dct.from_characters import examples, network
from claimbench_studies.dct.pipeline import BATCH, TRAINED
from claimbench_studies.needs import CONVERGED

LOW_BAND = 8
CLEAR_CHANGE = 0.05
"""The smallest relative change in an error that matters."""


def regression(data: Split, seed: int, loss: str) -> dict[str, object]:
    """A two-layer network predicts the kept coefficients from the characters. Spectral distance is
    the mean absolute difference of coefficients. Equalised MSE is a control, which divides each
    coefficient by its typical size. Error is the squared error over the energy. Low and high error
    take that ratio for each coefficient, and average it over the lowest 8 x 8 and over the rest."""
    training, test = examples(data)
    sizes = training.spectra.square().mean(dim=0).sqrt() + EPSILON
    choices: dict[str, Loss] = {
        "mse": losses.mse,
        "weighted mse": losses.weighted_mse,
        "spectral distance": F.l1_loss,
        "equalised mse": lambda predicted, true: losses.mse(predicted / sizes, true / sizes),
    }
    trainer = Trainer(network(training, sizes.shape, seed), Recipe(30, BATCH, 3e-3), choices[loss])
    history = trainer.fit([training.characters], training.spectra, seed)

    errors = (trainer.predict(test.characters) - test.spectra).square().mean(dim=0)
    energies = test.spectra.square().mean(dim=0) + EPSILON**2
    is_low = torch.zeros_like(errors, dtype=torch.bool)
    is_low[:LOW_BAND, :LOW_BAND] = True
    return {
        "error": float(errors.sum() / energies.sum()),
        "low error": float((errors / energies)[is_low].mean()),
        "high error": float((errors / energies)[~is_low].mean()),
        CONVERGED.name: history.has_converged(),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"loss": ["mse", "weighted mse", "spectral distance", "equalised mse"]},
        seeds={"standard": 8},
        title="Losses for predicting a spectrum",
    )(regression)
    table.plot("error", "low error", "high error")

    mse, weighted, distance, equalised = table.cells
    suite.claim(
        "dct.mse-high-freq",
        "MSE neglects high frequencies, because their coefficients are small (§5.2).",
        mse["high error"] / equalised["high error"],
        above(1, margin=CLEAR_CHANGE),
        needs=TRAINED,
        refuted_by="no more high-frequency error than when all coefficients are given one size, "
        "with 5% more ruled out",
        note="High frequencies may be harder under any loss, so MSE is compared with the control.",
    )
    suite.claim(
        "dct.weighted-mse",
        "An MSE that favours low frequencies predicts spectra better than plain MSE (§5.2).",
        [weighted[band] / mse[band] for band in ("error", "low error")],
        below(1, margin=CLEAR_CHANGE),
        needs=TRAINED,
        anywhere=True,
        refuted_by="no less error overall or in the low band, with 5% less ruled out",
    )
    suite.claim(
        "dct.spectral-distance",
        "Distance in the DCT domain is a workable alternative to MSE for predicting spectra "
        "(§5.2).",
        distance["error"] / mse["error"],
        below(1 + 2 * CLEAR_CHANGE),
        needs=TRAINED,
        refuted_by="over 10% more error than training with MSE leaves",
        note="Squared distance is MSE itself, so the absolute distance is trained.",
    )
