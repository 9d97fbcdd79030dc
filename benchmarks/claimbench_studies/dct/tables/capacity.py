"""§6.1: the article says that width 256 brings no clear gain over width 64."""

from claimbench import Dataset, Split, Suite, below
from claimbench_studies.dct.pipeline import TRAINED, Variant, classify, spectrum_alone
from claimbench_studies.needs import CLEAR_GAP

RATES = {64: Variant().rate, 256: Variant().rate / 3}


def capacity(data: Split, seed: int, profile: str, width: int) -> dict[str, object]:
    """Classification from the spectrum alone. Only the model's width changes, as in the article,
    and the wide model's rate is a third of the usual."""
    return classify(data, spectrum_alone(width=width, rate=RATES[width]), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"width": RATES}, seeds={"standard": 6}, title="Model width"
    )(capacity)
    table.plot("accuracy", baseline={"width": 64})
    suite.claim(
        "dct.d256-no-gain",
        "Width 256 brings no clear gain over width 64 (§6.1).",
        table.at(width=256)["accuracy"] - table.at(width=64)["accuracy"],
        below(CLEAR_GAP),
        needs=TRAINED,
        refuted_by="a gain of more than a point",
    )
