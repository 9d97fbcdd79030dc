import os
import platform
import subprocess
import sys

import pytest
import torch
from torch.nn import functional as F

from claimbench import checks
from claimbench_reference.nn import kernels


@pytest.mark.parametrize("native", [True, False])
def test_attention_in_bfloat16_matches_the_fused_kernel(monkeypatch, native):
    monkeypatch.setattr(kernels, "has_native_bfloat16", lambda: native)
    torch.manual_seed(0)
    operands = [*torch.randn(3, 2, 3, 5, 8), torch.randn(1, 3, 5, 5)]
    with torch.autocast("cpu", torch.bfloat16):
        attended = kernels.attend(*operands)
    checks.check_close(attended.float(), F.scaled_dot_product_attention(*operands), atol=0.05)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the limit names x86 instructions")
def test_bfloat16_is_not_native_when_onednn_is_held_to_avx2():
    ask = "from claimbench_reference.nn import kernels; print(kernels.has_native_bfloat16())"
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", ask], env=limited).strip() == b"False"


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("shape", [(32, 17, 6), (3, 201, 6), (520, 6)])
def test_a_product_by_convolution_equals_the_plain_one(monkeypatch, threads, shape):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    operands = torch.randn(shape), torch.randn(4, 6), torch.randn(4)
    checks.check_close(kernels.linear(*operands), F.linear(*operands), atol=1e-5)
