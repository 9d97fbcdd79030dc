import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from claimbench import checks
from claimbench_reference.nn.encoder import Encoder, EncoderConfig
from claimbench_reference.nn.stock import StockEncoder, with_stock_encoder

small = st.integers(1, 4)


@given(small, small, st.sampled_from([1, 5, 300]))
def test_encoder_matches_stock(depth, heads, tokens):
    torch.manual_seed(0)
    config = EncoderConfig(4 * heads, depth, heads, 16)
    ours, x = Encoder(config), torch.randn(2, tokens, config.width, requires_grad=True)
    stock = StockEncoder(ours)
    checks.check_close(ours(x), stock(x), atol=1e-4)
    results = []
    for model in (ours, stock):
        summary = model.summarise(x)
        gradients = torch.autograd.grad(summary.sin().sum(), [x, *model.parameters()])
        results.append([summary, gradients[0], sum(part.square().sum() for part in gradients)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-3)


def test_a_stock_copy_swaps_encoders_at_any_depth_and_leaves_the_original():
    model = nn.Sequential(nn.Sequential(Encoder(EncoderConfig(8, 2, 2, 16))), nn.Linear(8, 2))
    stock, tokens = with_stock_encoder(model), torch.randn(2, 3, 8)
    assert (type(model[0][0]), type(stock[0][0])) == (Encoder, StockEncoder)
    checks.check_close(stock(tokens), model(tokens), atol=1e-5)
