"""Checks that a torch model can learn. They train a copy, and leave the model as it is."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from claimbench.errors import CheckFailed
from claimbench.support.arrays import as_array

if TYPE_CHECKING:
    from torch import Tensor, nn

    Inputs = Tensor | Sequence[Tensor]
    Loss = Callable[[Tensor, Tensor], Tensor]

GRADIENT_STEPS = 3
GRADIENT_SAMPLES = 256


def check_memorises(
    model: nn.Module,
    inputs: Inputs,
    targets: Tensor,
    loss: Loss | None = None,
    *,
    samples: int = 10,
    steps: int = 500,
    learning_rate: float = 3e-3,
) -> None:
    """The model can learn ``samples`` examples by heart. The default loss is cross-entropy.

    With class labels, every prediction must become right. Otherwise the loss must fall to a tenth
    of what it is against the wrong examples' targets.
    """
    trial = _Trial(model, inputs, targets, loss, samples)
    if len(trial.targets.unique(dim=0)) < 2:
        raise CheckFailed("All targets are equal, so memorising them would show nothing.")
    for outputs in trial.train(steps, learning_rate):
        if outputs.ndim == 2 and outputs.shape[1] > 1 and trial.has_labels:
            if bool((outputs.argmax(dim=1) == trial.targets).all()):
                return
        elif trial.loss(outputs, trial.targets) < 0.1 * trial.loss(
            outputs, trial.targets.roll(1, 0)
        ):
            return
    cause = trial.constant_inputs() or (
        "Check that the loss reaches every layer, that equal inputs have equal targets, "
        "and the learning rate."
    )
    raise CheckFailed(f"{steps} steps did not memorise {len(trial.targets)} samples. {cause}")


def gradient_norms(
    model: nn.Module, inputs: Inputs, targets: Tensor, loss: Loss | None = None
) -> dict[str, float]:
    """Each trainable parameter's largest gradient norm over the first few steps.

    One step is not enough: a layer that starts at zero hides everything before it.
    """
    trial = _Trial(model, inputs, targets, loss, GRADIENT_SAMPLES)
    trainable = {name: one for name, one in trial.model.named_parameters() if one.requires_grad}
    norms = dict.fromkeys(trainable, 0.0)
    for _ in trial.train(GRADIENT_STEPS, learning_rate=1e-3):
        for name, one in trainable.items():
            if one.grad is not None:
                norms[name] = max(norms[name], float(one.grad.norm()))
    return norms


def check_gradients_flow(
    model: nn.Module, inputs: Inputs, targets: Tensor, loss: Loss | None = None
) -> None:
    """Every trainable parameter gets a gradient."""
    norms = gradient_norms(model, inputs, targets, loss)
    if dead := [name for name, norm in norms.items() if norm == 0]:
        cause = _Trial(model, inputs, targets, loss, GRADIENT_SAMPLES).constant_inputs() or (
            "Look for a layer that is unused or detached, or for units that never activate."
        )
        more = f" and {len(dead) - 5} more" * (len(dead) > 5)
        raise CheckFailed(f"No gradient reaches {', '.join(dead[:5])}{more}. {cause}")


def check_loss_beats_chance(losses: Sequence[float], labels: Any, *, margin: float = 0.05) -> None:
    """Cross-entropy ends ``margin`` below what guessing the classes' frequencies would give.

    ``losses`` has one value for each step or epoch; the last tenth of them are averaged.
    """
    _, counts = np.unique(as_array(labels), return_counts=True)
    shares = counts / counts.sum()
    chance = float(-shares @ np.log(shares))
    final = float(np.mean(losses[-math.ceil(len(losses) / 10) :]))
    if not math.isfinite(final):
        raise CheckFailed("The loss is not finite. Look for log(0), or lower the learning rate.")
    if final > chance * (1 - margin):
        raise CheckFailed(
            f"The loss ends at {final:.3f}, and guessing gives {chance:.3f}. The inputs may be "
            "empty, or out of step with the labels, or the learning rate far off."
        )


class _Trial:
    """A copy of a model, and a few examples spread over the targets."""

    def __init__(
        self, model: nn.Module, inputs: Inputs, targets: Tensor, loss: Loss | None, samples: int
    ) -> None:
        import torch

        self.model = copy.deepcopy(model).train()
        self.loss: Loss = loss or torch.nn.functional.cross_entropy
        self.has_labels = targets.ndim == 1 and not targets.is_floating_point()
        _, first_of_each = np.unique(as_array(targets), axis=0, return_index=True)
        rows = list(
            dict.fromkeys([*first_of_each[:samples].tolist(), *range(len(targets))[:samples]])
        )
        self.inputs = [
            one[rows[:samples]] for one in ([inputs] if torch.is_tensor(inputs) else inputs)
        ]
        self.targets = targets[rows[:samples]]

    def train(self, steps: int, learning_rate: float) -> Iterator[Tensor]:
        """Yield each step's outputs, with its gradients in place."""
        import torch

        optimiser = torch.optim.Adam(self.model.parameters(), learning_rate)
        for _ in range(steps):
            optimiser.zero_grad()
            with torch.enable_grad():
                outputs = self.model(*self.inputs)
                loss = self.loss(outputs, self.targets)
                if not loss.requires_grad:
                    raise CheckFailed(
                        "The loss is detached from every parameter, or all are frozen."
                    )
                loss.backward()
            gradients = (one.grad.sum() for one in self.model.parameters() if one.grad is not None)
            if not (loss + sum(gradients)).isfinite():
                raise CheckFailed(
                    "The loss or a gradient is not finite. Look for NaN in the inputs."
                )
            yield outputs.detach()
            optimiser.step()

    def constant_inputs(self) -> str:
        return " ".join(
            f"Input {index} is {'the same' if one.any() else 'all zeros'} for every sample."
            for index, one in enumerate(self.inputs)
            if (one == one[0]).all()
        )
