"""The device that the study runs on, and what AMP means there."""

import platform

import torch

from claimbench_reference.nn.kernels import has_native_bfloat16
from claimbench_reference.nn.training import Precision
from claimbench_studies.needs import GPU


def device() -> torch.device:
    """The GPU, if there is one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def precision_of(mode: str) -> Precision:
    """What the article's "FP32" or "AMP" means on this device."""
    if mode == "FP32":
        return "fp32"
    return "fp16" if device().type == "cuda" else "bf16"


def has_native_amp() -> bool:
    """Whether the device multiplies in AMP's narrow type, and does not emulate it."""
    return device().type == "cuda" or has_native_bfloat16()


def setting() -> dict[str, object]:
    """Where the costs were measured."""
    if device().type == "cuda":
        return {GPU.name: True, "Device": f"{torch.cuda.get_device_name()}; AMP is float16."}
    kind = "native" if has_native_bfloat16() else "emulated"
    threads = torch.get_num_threads()
    about = f"CPU ({platform.machine()}, threads: {threads}); AMP is {kind} bfloat16."
    return {GPU.name: False, "Device": about}
