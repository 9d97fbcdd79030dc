from collections import Counter

import numpy as np
import pytest

from claimbench_reference.dct import (
    ALGEBRA,
    CHEMISTRY,
    generate,
    render,
)


@pytest.mark.parametrize("notation", [ALGEBRA, CHEMISTRY])
def test_formulas_are_distinct_balanced_and_fit_the_canvas(notation):
    texts, classes = generate(2000, np.random.default_rng(0), notation)
    assert len(set(texts)) == len(render(texts)) == 2000
    assert set(Counter(classes).values()) == {200}
