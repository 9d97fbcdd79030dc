"""§6.2: the article says that patches that are too large lose spatial resolution."""

from claimbench import Dataset, Experiment, Split, Suite
from claimbench_studies.dct.pipeline import classify, spectrum_alone


def patches(data: Split, seed: int, profile: str, patch: int) -> dict[str, object]:
    """Classification from the spectrum alone. A patch of 32 holds the whole kept corner."""
    return classify(data, spectrum_alone(patch=patch), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> Experiment:
    table = suite.experiment(
        data, grid={"patch": [16, 32]}, seeds={"standard": 9}, title="Patch size"
    )(patches)
    table.plot("accuracy", baseline={"patch": 16})
    return table
