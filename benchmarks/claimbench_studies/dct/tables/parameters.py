"""§6.1: the model's size."""

import dataclasses

from claimbench import Exact, Suite, between
from claimbench_reference.dct import FormulaConfig, FormulaTransformer
from claimbench_reference.dct.model import SMALL
from claimbench_reference.nn.costs import count_parameters

ARTICLE = {"fewest": 200_000, "most": 900_000}  # "a few hundred thousand"


def parameters(hidden: int, vocabulary: int) -> dict[str, object]:
    """The model's size, by feed-forward width and vocabulary."""
    config = FormulaConfig(vocabulary, encoder=dataclasses.replace(SMALL, hidden=hidden))
    return {"parameters": Exact(count_parameters(FormulaTransformer(config)))}


def add_to(suite: Suite) -> None:
    table = suite.experiment(
        grid={"hidden": [256, 2048], "vocabulary": [200, 2000]},
        seeds=1,
        title="Parameter count",
        role="background",
    )(parameters)
    table.plot()
    suite.claim(
        "dct.param-count",
        "The model has a few hundred thousand parameters (§6.1).",
        [cell["parameters"] for cell in table.cells],
        between(ARTICLE["fewest"], ARTICLE["most"]),
        anywhere=True,
        refuted_by="a count outside 200,000 to 900,000 in every row",
    )
