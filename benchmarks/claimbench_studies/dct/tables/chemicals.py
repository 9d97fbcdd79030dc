"""§7: the article proposes other notations, such as chemical formulas, and tries none."""

from claimbench import Dataset, Split, Suite
from claimbench_reference.dct.model import Join
from claimbench_studies.dct.pipeline import SIDE_SEEDS, Variant, classify


def chemicals(data: Split, seed: int, profile: str, join: Join) -> dict[str, object]:
    """The same model on a second notation."""
    return classify(data, Variant(join), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    suite.experiment(data, grid={"join": ["concat", "spectrum", "words"]}, seeds=SIDE_SEEDS)(
        chemicals
    )
