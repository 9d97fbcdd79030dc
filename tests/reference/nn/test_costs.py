import gc
import weakref

import torch

from claimbench_reference.nn.costs import count_flops, count_parameters, peak_memory
from claimbench_reference.vit import ViT, ViTConfig


def test_counted_flops_match_the_closed_form():
    tokens, width = 17, 192
    layer = 12 * tokens * width**2 + 2 * tokens**2 * width
    expected = 2 * (12 * layer + 16 * 192 * width + width * 10)
    assert count_flops(ViT(ViTConfig(8, skip_unread=False)), torch.zeros(1, 3, 32, 32)) == expected


def test_vit_tiny_has_the_published_size_at_imagenet_shape():
    assert round(count_parameters(ViT(ViTConfig(16, classes=1000, side=224))) / 1e6, 1) == 5.7


def test_peak_memory_is_the_peak_and_not_the_total():
    def allocate():
        for size in (1000, 3000, 2000):
            torch.empty(size, dtype=torch.uint8)

    assert peak_memory(allocate, torch.device("cpu")) == 3000


class Allocator:
    """Keeps CUDA's memory statistics. As in cuBLAS, the first work takes a workspace for good."""

    def __init__(self):
        self.current = self.peak = self.workspace = 0

    def add(self, size):
        self.current += size
        self.peak = max(self.peak, self.current)

    def work(self):
        self.add(64 - self.workspace)
        self.workspace = 64
        gc.collect()
        self.add(1000)
        weakref.finalize(cycle := Cycle(), self.add, -1000)
        cycle.itself = cycle  # so that only the collector frees it

    def reset(self, device):
        self.peak = self.current

    def stats(self, device):
        return {"requested_bytes.all.current": self.current, "requested_bytes.all.peak": self.peak}


class Cycle:
    pass


def test_peak_cuda_memory_ignores_workspaces_and_earlier_garbage(monkeypatch):
    allocator = Allocator()
    monkeypatch.setattr(torch.cuda, "memory_stats", allocator.stats)
    monkeypatch.setattr(torch.cuda, "reset_peak_memory_stats", allocator.reset)
    assert [peak_memory(allocator.work, torch.device("cuda")) for _ in range(2)] == [1000, 1000]
