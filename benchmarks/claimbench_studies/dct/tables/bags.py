"""§6.4 and §7: the size of the vocabulary, and n-grams in place of words."""

from typing import Any

from claimbench import Dataset, Quantity, Split, Suite, above, below, reported
from claimbench_reference.dct.model import Join
from claimbench_studies.dct.inputs import BAGS
from claimbench_studies.dct.pipeline import SIDE_SEEDS, TRAINED, Variant, classify
from claimbench_studies.needs import ARTICLE_DATA

ARTICLE = {"all tokens": 2000, "tokens at a minimum count of 3": 200}

ROWS = [
    *({"join": "concat", "bag": bag} for bag in ("counts", "all tokens", "tf-idf", "n-grams")),
    *({"join": "words", "bag": bag} for bag in ("counts", "tf-idf", "n-grams")),
]


def bags(data: Split, seed: int, profile: str, **change: Any) -> dict[str, object]:
    """Forms of the bag. All but "all tokens" have a minimum count of 3; n-grams are of 2 and 3
    characters. The gap is training accuracy less test accuracy."""
    variant = Variant(**change)
    trained = classify(data, variant, seed, profile)
    tokens = BAGS[variant.bag]().fit(data.x_train).transform(data.x_train[:1]).shape[1] - 1
    gap = trained.training_accuracy - trained.correct.mean()
    return trained.metrics() | {"gap": gap, "tokens": tokens}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(data, grid=ROWS, seeds=SIDE_SEEDS)(bags)

    few, many = (table.at(join="concat", bag=bag) for bag in ("counts", "all tokens"))
    suite.claim(
        "dct.vocab-sizes",
        "A minimum count of 3 cuts over 2,000 tokens to about 200 (§6.4).",
        [many["tokens"], few["tokens"]],
        [
            above(ARTICLE["all tokens"]),
            reported(ARTICLE["tokens at a minimum count of 3"], last_digit=100, hedged=True),
        ],
        needs=[ARTICLE_DATA],
    )
    suite.claim(
        "dct.small-vocab-better",
        "The large vocabulary overfits, and the small one does better (§6.4).",
        [many["gap"] - few["gap"], few["accuracy"] - many["accuracy"]],
        above(0),
        needs=TRAINED,
    )

    def gain_from_ngrams(join: Join) -> Quantity:
        ngrams, counts = (table.at(join=join, bag=bag) for bag in ("n-grams", "counts"))
        return ngrams["accuracy"] - counts["accuracy"]

    suite.claim(
        "dct.ngram-better",
        "Character 2- and 3-grams catch order that the bag misses (§7).",
        gain_from_ngrams("words"),
        above(0),
        needs=TRAINED,
    )
    suite.claim(
        "dct.spectrum-masks-order",
        "The spectrum hides the bag's loss of order (§7).",
        gain_from_ngrams("concat") - gain_from_ngrams("words"),
        below(0),
        needs=TRAINED,
        note="What n-grams gain over the bag beside the spectrum, less what they gain alone.",
    )
