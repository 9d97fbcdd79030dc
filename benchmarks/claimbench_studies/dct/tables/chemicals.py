"""§7: the article proposes other notations, such as chemical formulas, and tries none."""

from claimbench import Dataset, Split, Suite
from claimbench_reference.dct.model import Join
from claimbench_studies.dct.pipeline import FEW_SEEDS, Variant, classify


def chemicals(data: Split, seed: int, profile: str, join: Join) -> dict[str, object]:
    """The same model on a second notation, with the spectrum and with words alone."""
    return classify(data, Variant(join), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"join": ["concat", "words"]}, seeds=FEW_SEEDS, title="Chemical formulas"
    )(chemicals)
    table.plot()
