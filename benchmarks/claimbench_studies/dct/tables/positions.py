"""§3.1: the article says that learned and sinusoidal positions do about equally well."""

from claimbench import Dataset, Split, Suite, about
from claimbench_reference.nn.positions import PositionKind
from claimbench_studies.dct.pipeline import HELPS, TRAINED, classify, spectrum_alone

LITTLE_DIFFERENCE = 0.02
"""The article gives no figure. This is about the sampling error of a gap on 1,000 test texts."""


def positions(data: Split, seed: int, profile: str, encoding: PositionKind) -> dict[str, object]:
    """Classification from the kept corner alone, cut into 16 patches, for 30 epochs. On the whole
    canvas only 4 patches vary, and a model can tell those apart without any encoding."""
    variant = spectrum_alone("dct, corner only", patch=8, positions=encoding, epochs=30)
    return classify(data, variant, seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"encoding": ["sinusoidal", "learned", "none"]},
        seeds={"standard": 8},
        title="Position encodings",
    )(positions)
    table.plot("accuracy", baseline={"encoding": "sinusoidal"})

    sinusoidal, learned, none = (cell["accuracy"] for cell in table.cells)
    suite.claim(
        "dct.pe-similar",
        "On short sequences, learned and sinusoidal position encodings do about equally well "
        "(§3.1).",
        learned - sinusoidal,
        about(0, within=LITTLE_DIFFERENCE),
        needs=TRAINED,
        refuted_by="a gap of more than 2 points, either way",
        note="This says something only if positions matter, which dct.pe-matters tests.",
    )
    suite.claim(
        "dct.pe-matters",
        "On this task, a learned or a sinusoidal position encoding beats having none.",
        [sinusoidal - none, learned - none],
        HELPS,
        needs=TRAINED,
        anywhere=True,
        own=True,
        refuted_by="no gain from either, with one of a point ruled out",
    )
