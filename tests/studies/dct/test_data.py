from collections import Counter

from claimbench_studies.dct.data import uneven_formulas


def test_uneven_formulas_differ_widely_in_length():
    texts = uneven_formulas(0, "quick").x_train
    lengths = Counter(map(len, texts))
    assert sorted(lengths) == [8, 11, 14, 17]
    assert min(lengths.values()) > len(texts) / 5
