"""Checks that a torch model can learn. They train a copy, and leave the model as it is."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from claimbench.errors import CheckFailed, DataError
from claimbench.support.arrays import MOST_SHOWN, as_array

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
    """The model can learn a few examples by heart.

    With class labels, every prediction must become right. Otherwise the loss must fall to a tenth
    of what it is against the wrong examples' targets.

    Parameters
    ----------
    model
        A torch module. A copy of it is trained.
    inputs
        A tensor, or a list with a tensor for each of the model's arguments.
    targets
        A label or other target for each example.
    loss
        A function of the outputs and the targets. The default is cross-entropy.
    samples
        How many examples to learn. They cover as many different targets as they can.
    steps, learning_rate
        Of Adam.

    Examples
    --------
    >>> import torch
    >>> check_memorises(torch.nn.Linear(3, 3), 10 * torch.eye(3), torch.arange(3))
    """
    trial = _Trial(model, inputs, targets, loss, samples)
    if len(trial.targets.unique(dim=0)) < 2:
        raise CheckFailed("All targets are equal, so memorising them would show nothing.")
    for outputs in trial.train(steps, learning_rate):
        # Over hundreds of steps, dropout alone would guess a few labels right at least once.
        if trial.is_learnt(outputs) and trial.is_learnt(trial.outputs_without_dropout()):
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

    Parameters
    ----------
    model, inputs, targets, loss
        As for `check_memorises`.
    """
    trial = _Trial(model, inputs, targets, loss, GRADIENT_SAMPLES)
    parameters = trial.model.named_parameters()
    trainable = {name: parameter for name, parameter in parameters if parameter.requires_grad}
    norms = dict.fromkeys(trainable, 0.0)
    for _ in trial.train(GRADIENT_STEPS, learning_rate=1e-3):
        for name, parameter in trainable.items():
            if parameter.grad is not None:
                norms[name] = max(norms[name], float(parameter.grad.norm()))
    return norms


def check_gradients_flow(
    model: nn.Module, inputs: Inputs, targets: Tensor, loss: Loss | None = None
) -> None:
    """Every trainable parameter gets a gradient.

    Parameters
    ----------
    model, inputs, targets, loss
        As for `check_memorises`.

    Examples
    --------
    >>> import torch
    >>> check_gradients_flow(torch.nn.Linear(3, 3), torch.zeros(3, 3), torch.tensor([0, 0, 1]))
    Traceback (most recent call last):
    claimbench.errors.CheckFailed: No gradient reaches weight. Input 0 is all zeros ...
    """
    norms = gradient_norms(model, inputs, targets, loss)
    if dead := [name for name, norm in norms.items() if norm == 0]:
        cause = _Trial(model, inputs, targets, loss, GRADIENT_SAMPLES).constant_inputs() or (
            "Look for a layer that is unused or detached, or for units that never activate."
        )
        more = f" and {len(dead) - MOST_SHOWN} more" if len(dead) > MOST_SHOWN else ""
        raise CheckFailed(f"No gradient reaches {', '.join(dead[:MOST_SHOWN])}{more}. {cause}")


def check_loss_beats_chance(losses: Sequence[float], labels: Any, *, margin: float = 0.05) -> None:
    """Cross-entropy ends below what guessing the classes' frequencies would give.

    Parameters
    ----------
    losses
        The mean loss of each step or epoch. The last tenth of them are averaged.
    labels
        The class of each training example, or a one-hot row for each.
    margin
        The share by which the loss must be lower.

    Examples
    --------
    >>> check_loss_beats_chance([0.7, 0.5, 0.3], ["cat", "dog"])
    """
    if not len(losses):
        raise CheckFailed("There are no losses, so there is nothing to check.")
    labels = as_array(labels)
    is_one_hot = labels.ndim == 2 and labels.dtype.kind in "biuf" and np.allclose(labels.sum(1), 1)
    counts = labels.sum(axis=0) if is_one_hot else np.unique(labels, return_counts=True)[1]
    shares = counts[counts > 0] / counts.sum()
    chance = float(-shares @ np.log(shares))
    last_tenth = list(losses)[-math.ceil(len(losses) / 10) :]
    final = float(np.mean([as_array(loss) for loss in last_tenth]))
    if not math.isfinite(final):
        raise CheckFailed("The loss is not finite. Look for log(0), or lower the learning rate.")
    if final < 0:
        raise CheckFailed(
            "The loss is negative, which cross-entropy never is. Look for probabilities given to "
            "a loss that takes their logarithms, or for labels outside 0 to 1."
        )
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

        arguments = list(inputs) if isinstance(inputs, Sequence) else [inputs]
        if not all(map(torch.is_tensor, [*arguments, targets])):
            raise DataError("inputs must be a tensor or a list of tensors, and targets a tensor.")
        if any(len(argument) != len(targets) for argument in arguments):
            raise DataError(f"Each input must have a row for each of the {len(targets)} targets.")
        _, first_of_each = np.unique(as_array(targets), axis=0, return_index=True)
        preferred = [*first_of_each[:samples].tolist(), *range(min(samples, len(targets)))]
        rows = list(dict.fromkeys(preferred))[:samples]
        self.model = copy.deepcopy(model).train()
        self.loss: Loss = loss or torch.nn.functional.cross_entropy
        self.inputs = [argument[rows] for argument in arguments]
        self.targets = targets[rows]

    def train(self, steps: int, learning_rate: float) -> Iterator[Tensor]:
        """Yield each step's outputs, with its gradients in place."""
        import torch

        parameters = list(self.model.parameters())
        optimiser = torch.optim.Adam(parameters, learning_rate)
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
            gradients = (parameter.grad for parameter in parameters)
            total = loss + sum(gradient.sum() for gradient in gradients if gradient is not None)
            if not total.isfinite():
                raise CheckFailed(
                    "The loss or a gradient is not finite. Look for NaN in the inputs."
                )
            yield outputs.detach()
            optimiser.step()

    def outputs_without_dropout(self) -> Tensor:
        """Batch normalisation still uses the batch, as its running statistics lag behind."""
        import torch

        for module in self.model.modules():
            module.training = hasattr(module, "running_mean")
        with torch.no_grad():
            outputs: Tensor = self.model(*self.inputs)
        self.model.train()
        return outputs

    def is_learnt(self, outputs: Tensor) -> bool:
        has_labels = self.targets.ndim == 1 and not self.targets.is_floating_point()
        if has_labels and outputs.ndim == 2 and outputs.shape[1] > 1:
            return bool((outputs.argmax(dim=1) == self.targets).all())
        mismatched = self.loss(outputs, self.targets.roll(1, 0))
        return bool(self.loss(outputs, self.targets) < 0.1 * mismatched)

    def constant_inputs(self) -> str:
        return " ".join(
            f"Input {index} is {'the same' if argument.any() else 'all zeros'} for every sample."
            for index, argument in enumerate(self.inputs)
            if (argument == argument[0]).all()
        )
