"""§6.4: the article says that a vocabulary of all tokens overfits, and a small one does better."""

from claimbench import Dataset, Split, Suite, above, reported
from claimbench_studies.dct.inputs import BAGS
from claimbench_studies.dct.pipeline import HELPS, TRAINED, Variant, classify
from claimbench_studies.needs import ARTICLE_DATA, CLEAR_GAP

ARTICLE = {"all tokens": 2000, "tokens at a minimum count of 3": 200}


def vocabulary(data: Split, seed: int, profile: str, bag: str) -> dict[str, object]:
    """The two-input model with every token, and with those seen at least 3 times ("counts"). The
    gap is training accuracy less test accuracy."""
    trained = classify(data, Variant(bag=bag), seed, profile)
    columns = BAGS[bag]().fit(data.x_train).transform(data.x_train[:1]).shape[1]
    gap = trained.training_accuracy - trained.correct.mean()
    return trained.metrics() | {"gap": gap, "tokens": columns - 1}  # one is for unknown words


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data, grid={"bag": ["all tokens", "counts"]}, seeds={"standard": 8}, title="Vocabulary size"
    )(vocabulary)
    table.plot("accuracy", baseline={"bag": "all tokens"})

    many, few = table.cells
    suite.claim(
        "dct.vocab-sizes",
        "A minimum count of 3 cuts over 2,000 tokens to about 200 (§6.4).",
        [many["tokens"], few["tokens"]],
        [
            above(ARTICLE["all tokens"]),
            reported(ARTICLE["tokens at a minimum count of 3"], last_digit=100, hedged=True),
        ],
        needs=[ARTICLE_DATA],
        refuted_by="2,000 tokens or fewer before the cut, or under 100 or over 300 after it, on "
        "the article's data",
    )
    suite.claim(
        "dct.small-vocab-better",
        "A vocabulary of all tokens overfits, and one cut to a minimum count of 3 does better "
        "(§6.4).",
        [many["gap"] - few["gap"], few["accuracy"] - many["accuracy"]],
        [above(0, margin=CLEAR_GAP), HELPS],
        needs=TRAINED,
        refuted_by="no wider gap or no gain in accuracy, with a point of it ruled out",
    )
