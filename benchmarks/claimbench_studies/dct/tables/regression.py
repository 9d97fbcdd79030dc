"""§5.2: the article's three losses for predicting a spectrum. It gives no figures."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimbench import Dataset, Split, Suite, above, below
from claimbench_reference.dct import losses, render
from claimbench_reference.dct.spectra import corner, dct_basis
from claimbench_reference.nn.kernels import Linear
from claimbench_reference.nn.training import Loss, Recipe, Trainer
from claimbench_studies.dct.inputs import Texts, spelling
from claimbench_studies.dct.pipeline import BATCH, SIDE_SEEDS, TRAINED
from claimbench_studies.needs import CONVERGED

LOW_BAND = 8


def _distance_of_thumbnails(predicted: Tensor, spectra: Tensor) -> Tensor:
    basis = torch.tensor(dct_basis(spectra.shape[-1]))
    return losses.spectral_distance(basis.T @ predicted @ basis, basis.T @ spectra @ basis)


REGRESSION_LOSSES: dict[str, Loss] = {
    "mse": losses.mse,
    "weighted mse": losses.weighted_mse,
    "spectral distance": _distance_of_thumbnails,
}


def regression(data: Split, seed: int, loss: str) -> dict[str, object]:
    """A two-layer network predicts the kept coefficients from the characters. Errors are squared,
    and relative to the energy of the same band: the lowest 8 x 8 frequencies, the rest, or all."""
    spell, length, alphabet = spelling(data.x_train)

    def examples(texts: Texts) -> tuple[Tensor, Tensor]:
        characters = F.one_hot(spell(texts), alphabet).flatten(1).float()
        return characters, torch.tensor(corner(render(texts)))

    characters, spectra = examples(data.x_train)
    shape = spectra.shape[1:]
    layers = Linear(length * alphabet, 256), nn.GELU(), Linear(256, shape.numel())
    model = nn.Sequential(*layers, nn.Unflatten(1, shape))
    trainer = Trainer(model, Recipe(30, BATCH, 3e-3), REGRESSION_LOSSES[loss])
    history = trainer.fit([characters], spectra, seed)
    characters, spectra = examples(data.x_test)
    errors = (trainer.predict(characters) - spectra) ** 2
    low = torch.zeros(shape, dtype=torch.bool)
    low[:LOW_BAND, :LOW_BAND] = True
    bands = {"low error": low, "high error": ~low, "error": torch.ones_like(low)}
    return {
        name: errors[:, band].sum(dim=1) / (spectra[:, band] ** 2).sum(dim=1)
        for name, band in bands.items()
    } | {CONVERGED.name: history.has_converged()}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid={"loss": REGRESSION_LOSSES}, seeds=SIDE_SEEDS)(regression)

    mse, weighted = table.at(loss="mse"), table.at(loss="weighted mse")
    suite.claim(
        "dct.mse-high-freq",
        "MSE neglects high frequencies (§5.2).",
        mse["high error"] - mse["low error"],
        above(0),
        needs=TRAINED,
    )
    suite.claim(
        "dct.weighted-mse",
        "Weighting low frequencies predicts spectra better (§5.2).",
        [weighted[band] - mse[band] for band in ("error", "low error")],
        below(0),
        needs=TRAINED,
        anywhere=True,
    )
