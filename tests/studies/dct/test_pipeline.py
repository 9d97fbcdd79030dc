import numpy as np

from claimbench import Split, checks
from claimbench_reference.dct import generate
from claimbench_studies.dct.pipeline import Setup, Variant


def test_study_vocabulary_ignores_test_text():
    formulas, classes = generate(60, np.random.default_rng(0))
    split = Split(formulas[:40], formulas[40:], classes[:40], classes[40:])
    checks.check_no_leakage(lambda data: Setup(data, Variant("words", bag="tf-idf"), 0), split)
