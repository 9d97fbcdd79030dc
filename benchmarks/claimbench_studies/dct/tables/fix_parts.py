"""§4.5: the three changes of the printed fix, and the two asserts that come with it."""

from functools import partial

from claimbench import Dataset, Split, Suite, checks, exactly
from claimbench_reference.dct import tokenise
from claimbench_reference.dct.vocabulary import Tokeniser
from claimbench_studies.dct.fault import passes, what_bag_lacks
from claimbench_studies.dct.inputs import CODE_CHANGES, ArticleBag


def fix_parts(data: Split, tokens: Tokeniser, code: str) -> dict[str, object]:
    """The printed fix uses a dict, calls transform and splits on spaces. Here each change is also
    made alone. The article asserts the matrix's width and that it has an entry; the stronger checks
    ask that no row is empty and that tokens are kept."""
    texts, bag = data.x_train, ArticleBag(tokens, code)
    matrix, intended = bag.fit(texts).transform(texts), partial(tokenise, tokeniser=tokens)
    return {
        **what_bag_lacks(matrix, texts, tokens),
        "passes asserts": passes(checks.check_bag_width, matrix, bag.words_)
        and passes(checks.check_bag_not_empty, matrix),
        "passes stronger checks": passes(checks.check_no_empty_rows, matrix)
        and passes(checks.check_tokens_kept, matrix, texts, intended),
    }


def add_to(suite: Suite, data: Dataset) -> None:
    table = suite.experiment(
        data,
        grid={"tokens": ["character", "mixed"], "code": CODE_CHANGES},
        seeds=3,
        id="fix-parts",
        title="The printed fix, one change at a time",
    )(fix_parts)
    table.plot()
    broken = table.at(tokens="character", code="faulty code")
    suite.claim(
        "dct.asserts-catch",
        "Asserting the width and nnz > 0 catches an empty matrix (§4.5).",
        [broken["empty rows"], broken["passes asserts"]],
        [exactly(1), exactly(0)],
        refuted_by="an all-zero matrix that passes both asserts",
        note="They do not look for lost tokens: compare them with the stronger checks.",
    )
