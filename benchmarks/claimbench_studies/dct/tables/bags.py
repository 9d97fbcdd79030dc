"""§7: the article says that the spectrum hides the bag's loss of order, and proposes TF-IDF."""

from claimbench import Dataset, Quantity, Split, Suite, below
from claimbench_reference.dct.model import Join
from claimbench_studies.dct.pipeline import FEW_SEEDS, TRAINED, Variant, classify
from claimbench_studies.needs import CLEAR_GAP

GRID = {"join": ["concat", "words"], "bag": ["counts", "tf-idf", "n-grams"]}


def bags(data: Split, seed: int, profile: str, join: Join, bag: str) -> dict[str, object]:
    """Forms of the bag, beside the spectrum and alone. Each has a minimum count of 3; n-grams are
    of 2 and 3 characters."""
    return classify(data, Variant(join, bag=bag), seed, profile).metrics()


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid=GRID, seeds=FEW_SEEDS, title="Forms of the bag")(bags)
    table.plot("accuracy", baseline={"bag": "counts"})

    def gain_from_ngrams(join: Join) -> Quantity:
        ngrams, counts = (table.at(join=join, bag=bag) for bag in ("n-grams", "counts"))
        return ngrams["accuracy"] - counts["accuracy"]

    suite.claim(
        "dct.spectrum-masks-order",
        "The spectrum hides the bag's loss of order (§7).",
        gain_from_ngrams("concat") - gain_from_ngrams("words"),
        below(0, margin=CLEAR_GAP),
        needs=TRAINED,
        refuted_by="n-grams gaining as much beside the spectrum as alone, to within a point",
        note="Six of the ten classes need order by design. The test is whether the spectrum "
        "supplies it.",
    )
