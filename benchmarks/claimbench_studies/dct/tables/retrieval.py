"""§5.3 and §7: contrastive training, and its temperature."""

import torch
from torch.nn import functional as F

from claimbench import Dataset, Split, Suite
from claimbench_reference.dct import losses
from claimbench_studies.dct.pipeline import HELPS, TRAINED, Setup, Variant
from claimbench_studies.needs import CONVERGED

ARTICLE = {"temperature": 0.07}
TEMPERATURES = (0.002, ARTICLE["temperature"], 2.0)


def retrieval(data: Split, seed: int, profile: str, temperature: float) -> dict[str, object]:
    """Spectra and bags are embedded by contrastive training, for twice the usual epochs. Each test
    spectrum then looks for its own text among all the test texts."""
    setup = Setup(data, Variant("pair", epochs=20), seed, outputs=64)
    trainer = setup.trainer(
        setup.variant.epochs_in(profile),
        lambda pair, _: losses.contrastive(pair[:, 0], pair[:, 1], temperature),
    )
    history = trainer.fit(setup.inputs(data.x_train), torch.tensor(data.y_train), seed)
    spectra, bags = F.normalize(trainer.predict(*setup.inputs(data.x_test)), dim=2).unbind(1)
    similarity = spectra @ bags.T
    rank = (similarity >= similarity.diagonal()[:, None]).sum(dim=1)  # ties count against it
    return {"first": rank == 1, "top ten": rank <= 10, CONVERGED.name: history.has_converged()}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"temperature": TEMPERATURES},
        seeds={"standard": 5},
        title="Retrieval and its temperature",
    )(retrieval)
    table.plot("first", "top ten")

    cold, usual, hot = table.cells
    suite.claim(
        "dct.temperature",
        "Contrastive training does worse at a very low or a very high temperature than at 0.07 "
        "(§5.3).",
        [usual["first"] - cold["first"], usual["first"] - hot["first"]],
        HELPS,
        needs=TRAINED,
        refuted_by="no loss at 0.002 or none at 2, with one of a point ruled out",
    )
