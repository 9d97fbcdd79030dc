import numpy as np

from claimbench_studies.dct.tables.word_order import swap_half


def test_a_text_is_labelled_swapped_only_if_it_changed():
    texts, labels = swap_half(["12x + 2y", "x3 + 1", "1 + 2"] * 20, np.random.default_rng(0))
    assert set(zip(texts, labels, strict=True)) == {
        ("12x + 2y", 0),
        ("x12 + 2y", 1),
        ("x3 + 1", 0),
        ("3x + 1", 1),
        ("1 + 2", 0),
    }
