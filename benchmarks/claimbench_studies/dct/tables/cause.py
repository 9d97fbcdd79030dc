"""§4.5: the article blames the all-zero bag on a vocabulary given as a list, and not as a dict."""

from claimbench import Dataset, Quantity, Split, Suite, above, below, exactly
from claimbench_reference.dct.vocabulary import Tokeniser
from claimbench_studies.dct.fault import what_bag_lacks
from claimbench_studies.dct.inputs import TOKENS, ArticleBag
from claimbench_studies.dct.pipeline import Variant, classify

CODES = ("faulty code", "dict alone", "printed fix", "same tokeniser")


def cause(data: Split, seed: int, profile: str, tokens: Tokeniser, code: str) -> dict[str, object]:
    """The faulty code makes a vocabulary of single characters, of the mixed tokens that the article
    recommends (§3.3), or of what lies between spaces. It gives that as a list to a default
    CountVectorizer. The printed fix uses a dict, splits on spaces and calls transform. "Same
    tokeniser" keeps the list, and splits each text as the vocabulary was split. Accuracy is that of
    a model trained on the bag alone."""
    matrix = ArticleBag(tokens, code).fit(data.x_train).transform(data.x_train)
    trained = classify(data, Variant("words", bag=f"{code}, {tokens} tokens"), seed, profile)
    return {**what_bag_lacks(matrix, data.x_train, tokens), "accuracy": trained.correct}


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"tokens": TOKENS, "code": CODES},
        seeds=3,
        title="The all-zero bag and its cause",
        role="lead",
    )(cause)
    table.plot("empty rows", "tokens lost", "accuracy")

    def empty_rows(tokens: Tokeniser, code: str) -> Quantity:
        return table.at(tokens=tokens, code=code)["empty rows"]

    def lost(tokens: Tokeniser, code: str) -> Quantity:
        return table.at(tokens=tokens, code=code)["tokens lost"]

    suite.claim(
        "dct.vocab-dict-fixes",
        "Giving CountVectorizer a dict in place of the list fills the all-zero matrix (§4.5).",
        empty_rows("character", "dict alone") - empty_rows("character", "faulty code"),
        below(0),
        refuted_by="as many empty rows with the dict as with the list",
        note="The printed fix changes three things at once. The next table makes each alone.",
    )
    suite.claim(
        "dct.pattern-empties",
        "The zeros come from CountVectorizer's default token pattern: the faulty code counts "
        "nothing from one-character tokens and something from mixed ones, and the same list loses "
        "no token once the pattern is replaced.",
        [
            empty_rows("character", "faulty code"),
            empty_rows("mixed", "faulty code"),
            *(lost(tokens, "same tokeniser") for tokens in TOKENS),
        ],
        [exactly(1), below(1), *[exactly(0)] * len(TOKENS)],
        own=True,
        refuted_by="a count from one-character tokens, none from mixed tokens, or a token lost "
        "with the same tokeniser",
        note="The matrix is all zero exactly when the vocabulary holds none of the texts' whole "
        "runs of two or more letters, digits or underscores, in lower case. With mixed tokens, the "
        "12 of the article's own 3x + 2y = 12 is such a run.",
    )
    suite.claim(
        "dct.fix-loses-tokens",
        "The article's printed fix loses over a tenth of the mixed tokens that it recommends.",
        lost("mixed", "printed fix"),
        above(0.1),
        own=True,
        refuted_by="a loss of a tenth or less",
        note="Splitting on spaces finds 3x, where the vocabulary holds 3 and x. The article does "
        "not print how it made the vocabulary; one split on spaces too would match the fix.",
    )

    explained = {"dct.pattern-empties": "supported", "dct.vocab-dict-fixes": "refuted"}
    figures = {
        "faulty": 100 * lost("mixed", "faulty code"),
        "fixed": 100 * lost("mixed", "printed fix"),
    }
    measured = (
        "with the article's mixed tokens, the faulty code loses {faulty}% of them and the printed "
        "fix {fixed}%."
    )
    blamed = (
        "The zeros come from CountVectorizer's default token pattern, not from the list, and are "
        f"total with one-character tokens; {measured}"
    )
    for place in (table, None):
        suite.finding(blamed, when=explained, under=place, **figures)
    not_explained = [
        {"dct.pattern-empties": ["refuted", "inconclusive"]},
        {
            "dct.pattern-empties": ["supported"],
            "dct.vocab-dict-fixes": ["supported", "inconclusive"],
        },
    ]
    for verdicts in not_explained:
        suite.finding(f"On these texts, {measured}", when=verdicts, under=table, **figures)
