import math

import pytest
import torch

from claimbench import CheckFailed, checks
from claimbench_reference.dct import (
    FormulaConfig,
    FormulaTransformer,
)
from claimbench_reference.nn.positions import sinusoidal, sinusoidal_2d


def test_position_encodings_match_their_formula():
    angle = 3 / 10_000 ** (2 / 8)
    checks.check_close(sinusoidal(5, 8)[3, 2:4], [math.sin(angle), math.cos(angle)])
    checks.check_close(sinusoidal_2d(4, 8)[4 * 1 + 3], sinusoidal(4, 4)[[1, 3]].flatten())


@pytest.mark.parametrize(
    ("join", "stalls"), [("concat", False), ("gate-no-bias", True), ("words", True)]
)
def test_an_empty_bag_stalls_only_some_joins_but_always_shows_in_the_gradients(join, stalls):
    torch.manual_seed(0)
    model, targets = FormulaTransformer(FormulaConfig(20, join=join, side=32)), torch.arange(10)
    images, bags = torch.randn(10, 32, 32), torch.rand(10, 20)
    checks.check_memorises(model, [images, bags], targets)
    checks.check_gradients_flow(model, [images, bags], targets)
    with pytest.raises(CheckFailed, match="Input 1 is all zeros"):
        checks.check_gradients_flow(model, [images, 0 * bags], targets)
    if stalls:
        with pytest.raises(CheckFailed, match="did not memorise"):
            checks.check_memorises(model, [images, 0 * bags], targets, steps=50)
    else:
        checks.check_memorises(model, [images, 0 * bags], targets, steps=50)
