"""What a model costs: parameters, operations and memory."""

import gc
import os
from collections.abc import Callable
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.profiler import ProfilerActivity, profile
from torch.utils.flop_counter import FlopCounterMode


def count_parameters(model: nn.Module) -> int:
    """How many numbers ``model`` learns.

    >>> count_parameters(nn.Linear(3, 2))
    8
    """
    return sum(parameter.numel() for parameter in model.parameters())


def count_flops(model: nn.Module, *inputs: Tensor) -> int:
    """The operations in the matrix products of one forward pass; a multiply-add is two.

    Parameters
    ----------
    model : nn.Module
    *inputs : Tensor
        The arguments of its forward pass.

    Examples
    --------
    >>> count_flops(nn.Linear(3, 2), torch.zeros(1, 3))
    12
    """
    counter = FlopCounterMode(display=False)
    with sdpa_kernel(SDPBackend.MATH), counter:  # the counter misses the CPU's fused attention
        model(*inputs)
    return counter.get_total_flops()


def peak_memory(action: Callable[[], object], device: torch.device) -> int:
    """The most bytes that tensors created by ``action`` hold at once, whatever ran before.

    Parameters
    ----------
    action : callable
        On CUDA it is called twice, and the second call is measured.
    device : torch.device
        Where it makes its tensors.
    """
    if device.type == "cuda":
        return _peak_cuda_memory(action, device)
    return max(accumulate(_cpu_allocations(action), initial=0))


def _peak_cuda_memory(action: Callable[[], object], device: torch.device) -> int:
    action()  # cuBLAS takes its workspaces on first use, and keeps them
    gc.collect()  # garbage that was freed during the measurement would lower it
    torch.cuda.reset_peak_memory_stats(device)
    # "Allocated" bytes would count whole blocks, whose sizes depend on what was cached earlier.
    before = torch.cuda.memory_stats(device)["requested_bytes.all.current"]
    action()
    return int(torch.cuda.memory_stats(device)["requested_bytes.all.peak"] - before)


def _cpu_allocations(action: Callable[[], object]) -> list[int]:
    """The bytes of each allocation in turn, with frees negative.

    The profiler's public events give only each operation's net change, which hides a peak within
    it. So this reads ``kineto_results``, which torch does not document.
    """
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or the profiler logs each start and stop
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True, acc_events=True) as trace:
        action()
    assert trace.profiler is not None
    assert trace.profiler.kineto_results is not None
    events = sorted(trace.profiler.kineto_results.events(), key=lambda event: event.start_ns())
    return [event.nbytes() for event in events if event.name() == "[memory]"]
