import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from claimbench import CheckFailed, checks

WORDS = ["+", "10", "x", "y"]
TEXTS = ["x + 10", "y + x"]
FULL = CountVectorizer(vocabulary=WORDS, analyzer=str.split).transform(TEXTS)
DEFAULT = CountVectorizer(vocabulary=WORDS).transform(TEXTS)


@pytest.mark.parametrize(
    ("check", "sound", "faulty", "message"),
    [
        (checks.check_bag_width, (FULL, WORDS), (FULL[:, :3], WORDS), "refitted"),
        (checks.check_bag_not_empty, (DEFAULT, WORDS), (0 * FULL, WORDS), "token_pattern"),
        (checks.check_no_empty_rows, (FULL,), (DEFAULT,), "first row 1"),
        (checks.check_tokens_kept, (FULL, TEXTS, str.split), (DEFAULT, TEXTS, str.split), "83%"),
        (checks.check_no_empty_rows, (FULL,), (FULL[:0],), "no rows"),
        (checks.check_no_empty_rows, (FULL,), ([[np.nan, np.nan]],), "NaN"),
    ],
)
def test_a_check_tells_sound_from_faulty(check, sound, faulty, message):
    check(*sound)
    with pytest.raises(CheckFailed, match=message):
        check(*faulty)


def test_tokens_in_the_unknown_column_count_as_lost():
    assert checks.share_of_tokens_lost(FULL, TEXTS, str.split, unknown=0) == pytest.approx(1 / 3)


def test_pairs_of_words_do_not_make_up_for_lost_tokens():
    texts, counter = ["sin x + cos y + tan z"], CountVectorizer(ngram_range=(1, 3))
    matrix = counter.fit_transform(texts)
    for vocabulary in (counter.vocabulary_, counter.get_feature_names_out()):
        with pytest.raises(CheckFailed, match="57% of tokens"):
            checks.check_tokens_kept(matrix, texts, str.split, vocabulary)
