from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from claimbench import CheckFailed, Split, checks
from claimbench_reference.dct import (
    BagOfWords,
    generate,
    tokenise,
)

corpora = st.lists(st.text().filter(lambda text: text.split()), min_size=1, max_size=5)
tokenisers = st.sampled_from(["space", "character", "mixed"])


@given(corpora, corpora, tokenisers, st.integers(1, 3), st.booleans())
def test_any_text_gives_a_full_bag(training, unseen, tokeniser, min_count, tfidf):
    for kind in {tokeniser, "mixed"}:
        bag = BagOfWords(kind, min_count, tfidf=tfidf).fit(training)
        matrix = bag.transform(unseen)
        checks.check_bag_width(matrix, bag.vocabulary_)
        checks.check_bag_not_empty(matrix)
        checks.check_no_empty_rows(matrix)


@given(corpora, tokenisers)
def test_tfidf_matches_scikit_learn(texts, tokeniser):
    expected = TfidfVectorizer(analyzer=partial(tokenise, tokeniser=tokeniser)).fit_transform(texts)
    ours = BagOfWords(tokeniser, tfidf=True).fit_transform(texts)
    checks.check_close(ours.toarray()[:, 1:], expected.toarray())


def test_rare_and_unseen_tokens_share_the_unknown_slot():
    bag = BagOfWords(min_count=2).fit(["x + 1", "x - 2"])
    assert bag.transform(["x + 99"]).toarray().tolist() == [[2, 1]]


def test_no_test_text_reaches_the_vocabulary_or_the_idf():
    texts, classes = generate(60, np.random.default_rng(0))
    split = Split(texts[:40], texts[40:], classes[:40], classes[40:])
    checks.check_no_leakage(BagOfWords(tfidf=True), split)

    def leaky_idf(data):
        bag = BagOfWords(tfidf=True).fit(data.x_train)
        bag.idf_.fit(bag.transform(data.x_train + data.x_test))
        return bag

    with pytest.raises(CheckFailed, match="Leak in idf_"):
        checks.check_no_leakage(leaky_idf, split)
    with pytest.raises(CheckFailed, match="Leak in vocabulary_"):
        checks.check_no_leakage(lambda data: BagOfWords().fit(data.x_train + data.x_test), split)
