"""§7: the article proposes to generate the text from its spectrum, and does not try it."""

from torch.nn import functional as F

from claimbench import Dataset, Split, Suite
from claimbench_studies.dct.inputs import spelling
from claimbench_studies.dct.pipeline import FEW_SEEDS, Setup, Variant


def generation(data: Split, seed: int, profile: str, source: str) -> dict[str, object]:
    """Reading the text back: the model predicts every character at once. From nothing, the guess
    is each position's commonest character."""
    spell, length, alphabet = spelling(data.x_train)
    targets = spell(data.x_train)
    if source == "nothing":
        predicted = targets.mode(dim=0).values
    else:
        setup = Setup(data, Variant("spectrum", source), seed, outputs=alphabet * length)
        trainer = setup.trainer(
            setup.variant.epochs_in(profile),
            lambda out, codes: F.cross_entropy(out.view(-1, alphabet, length), codes),
        )
        trainer.fit(setup.inputs(data.x_train), targets, seed)
        predicted = (
            trainer.predict(*setup.inputs(data.x_test)).view(-1, alphabet, length).argmax(dim=1)
        )
    correct = predicted == spell(data.x_test)
    return {"share of characters": correct.float().mean(dim=1), "whole text": correct.all(dim=1)}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"source": ["dct", "pixels", "nothing"]},
        seeds=FEW_SEEDS,
        title="Reading the text back",
    )(generation)
    table.plot("share of characters")
