import pytest

from claimbench_studies.dct.inputs import ArticleBag


def counted(texts, tokens, code):
    bag = ArticleBag(tokens, code).fit(texts)
    totals = bag.transform(texts).sum(axis=0)
    return {word for word, total in zip(bag.words_, totals, strict=True) if total}


@pytest.mark.parametrize("code", ["faulty code", "dict alone", "transform alone"])
def test_the_default_pattern_finds_only_whole_runs_of_two_characters(code):
    assert counted(["3x + 2y = 12"], "character", code) == set()
    assert counted(["3x + 2y = 12"], "mixed", code) == {"12"}
    assert counted(["34x + 2y = 7"], "mixed", code) == set()


def test_the_printed_fix_finds_only_tokens_between_spaces():
    assert counted(["3x + 2y = 12"], "mixed", "printed fix") == {"+", "=", "12"}
    assert counted(["3x + 2y = 12"], "space", "printed fix") == {"3x", "+", "2y", "=", "12"}
