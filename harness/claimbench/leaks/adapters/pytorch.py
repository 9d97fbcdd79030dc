"""torch, whose models are trained step by step in the script's own code."""

import sys
from typing import Any

from claimbench.leaks.adapters.values import form, is_instance
from claimbench.leaks.runtime.calls import Call


def network_called(call: Call) -> Any:
    """The module with parameters that this call runs, if any."""
    module = call.receiver if call.name == "forward" else call.callee
    is_network = is_instance(module, "torch.nn", "Module")
    return module if is_network and next(module.parameters(), None) is not None else None


def bare_weights(call: Call) -> Any:
    """The weights of a model that is written without `nn.Module`, if this call uses them."""
    tensors = (value for value in call.operands if form(value) == "tensor")
    return next((tensor for tensor in tensors if tensor.requires_grad and tensor.is_leaf), None)


def is_learning(network: Any) -> bool:
    return bool(sys.modules["torch"].is_grad_enabled() and getattr(network, "training", True))


def is_backward_pass(call: Call) -> bool:
    return call.name == "backward" and form(call.receiver) == "tensor"


def is_scheduler_step(call: Call) -> bool:
    return call.name == "step" and call.package == "torch"
