import math

import torch

from claimbench import checks
from claimbench_reference.dct import (
    losses,
)


def test_losses_reduce_to_their_closed_forms():
    torch.manual_seed(0)
    a, b, classes = torch.randn(4, 4), torch.randn(4, 4), torch.arange(4)
    flat = torch.zeros(4, 4)
    checks.check_close(losses.focal(a, classes, 0), losses.cross_entropy(a, classes, 0))
    checks.check_close(losses.focal(flat, classes), 0.75**2 * math.log(4))
    checks.check_close(losses.spectral_distance(a, b, power=2), losses.mse(a, b))
    checks.check_close(losses.weighted_mse(flat, flat + 2), 4)
    assert losses.weighted_mse(flat, torch.eye(4) * (classes == 0)) > 1 / 16
    checks.check_close(
        losses.contrastive(torch.eye(4), 5 * torch.eye(4), 0.5), math.log(1 + 3 / math.e**2)
    )
