"""One training loop, for the CPU and CUDA. The data stays on the model's device."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from claimbench_reference.nn.capture import Step, TrainingState, captured

Precision = Literal["fp32", "bf16", "fp16"]
Loss = Callable[..., Tensor]

NARROW_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Recipe:
    """AdamW, with a linear warm-up and then cosine decay.

    Parameters
    ----------
    epochs : int
    batch_size : int, default 128
    learning_rate : float, default 0.001
        The peak of the schedule.
    weight_decay : float, default 0.05
        Biases and the gains of norms have none.
    warmup : float, default 0.1
        The share of training spent warming up.
    clip : float or None, default 1
        The largest norm that the whole gradient may have.
    precision : {"fp32", "bf16", "fp16"}, default "fp32"
        The last two are mixed precision: the weights stay in float32.
    rate_per_epoch : bool, default False
        Hold the rate through each epoch, which makes the first epoch's zero.
    capture : bool, default False
        On CUDA, replay each step, augmentation included, from a graph. That needs batches of one
        size, so on any device each epoch leaves out the examples that do not fill its last batch.
    """

    epochs: int
    batch_size: int = 128
    learning_rate: float = 1e-3
    weight_decay: float = 0.05
    warmup: float = 0.1
    clip: float | None = 1.0
    precision: Precision = "fp32"
    rate_per_epoch: bool = False
    capture: bool = False


@dataclass
class History:
    """What `Trainer.fit` saw.

    Parameters
    ----------
    losses : list of list of float
        For each epoch, the loss of each step.
    scores : list of float
        For each epoch, what ``score`` returned.
    """

    losses: list[list[float]] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)

    def epoch_losses(self) -> list[float]:
        """The mean loss of each epoch."""
        return [sum(steps) / len(steps) for steps in self.losses]

    def has_converged(self) -> bool:
        """Whether the last 30% of the epochs moved the loss by under 5% of its whole fall."""
        means = self.epoch_losses()
        if len(means) <= 3:
            return False
        late_change = abs(means[int(0.7 * len(means)) - 1] - means[-1])
        whole_fall = self.losses[0][0] - means[-1]
        return late_change < 0.05 * whole_fall


def rate_factor(progress: float, warmup: float) -> float:
    """The share of the peak rate that the schedule holds.

    Parameters
    ----------
    progress : float
        The share of training that is done, from 0 to 1.
    warmup : float
        The share of training spent warming up.

    Examples
    --------
    >>> [round(rate_factor(progress, 0.2), 2) for progress in (0, 0.1, 0.2, 0.6, 1)]
    [0.0, 0.5, 1.0, 0.5, 0.0]
    """
    if progress < warmup:
        return progress / warmup
    return (1 + math.cos(math.pi * (progress - warmup) / (1 - warmup))) / 2


def autocast(device: torch.device, precision: Precision) -> torch.autocast:
    """A context in which matrix products on ``device`` run at ``precision``."""
    return torch.autocast(device.type, NARROW_TYPES.get(precision), enabled=precision != "fp32")


class Trainer:
    """A model with its optimiser and loss scaler.

    Parameters
    ----------
    model : nn.Module
        Trained in place, on the device that it is on.
    recipe : Recipe
    loss : callable, default cross-entropy
        Takes the model's outputs and the targets.

    Examples
    --------
    >>> points, sides = torch.tensor([[-1.0], [1.0]]), torch.tensor([0, 1])
    >>> trainer = Trainer(nn.Linear(1, 2), Recipe(epochs=20, learning_rate=0.5))
    >>> history = trainer.fit([points], sides)
    >>> trainer.predict(points).argmax(dim=1)
    tensor([0, 1])
    """

    def __init__(self, model: nn.Module, recipe: Recipe, loss: Loss = F.cross_entropy) -> None:
        self.model, self.recipe, self.loss = model, recipe, loss
        self.parameters = list(model.parameters())
        self.device = self.parameters[0].device
        matrices = [parameter for parameter in self.parameters if parameter.ndim > 1]
        vectors = [parameter for parameter in self.parameters if parameter.ndim <= 1]
        groups: list[dict[str, Any]] = [
            {"params": matrices, "weight_decay": recipe.weight_decay},
            {"params": vectors, "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(
            groups, recipe.learning_rate, fused=True, capturable=recipe.capture
        )
        # Small gradients underflow in fp16; bfloat16 has float32's range and needs no scaling.
        self.scaler = torch.GradScaler(self.device.type, enabled=recipe.precision == "fp16")

    def step(
        self, inputs: Sequence[Tensor], targets: Tensor, factor: float | Tensor = 1.0
    ) -> Tensor:
        """Update the weights once, and return the loss from before the update.

        Parameters
        ----------
        inputs : sequence of Tensor
            The model's arguments for one batch, on its device.
        targets : Tensor
        factor : float or Tensor, default 1
            The share of the peak rate to use.
        """
        rate = self.recipe.learning_rate * factor
        for group in self.optimiser.param_groups:
            # The fused CUDA kernel reads a tensor as float32.
            group["lr"] = rate.float() if isinstance(rate, Tensor) else rate
        self.optimiser.zero_grad()
        with autocast(self.device, self.recipe.precision):
            loss = self.loss(self.model(*inputs), targets)
        self.scaler.scale(loss).backward()
        if self.recipe.clip is not None:
            self.scaler.unscale_(self.optimiser)
            nn.utils.clip_grad_norm_(self.parameters, self.recipe.clip, foreach=True)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return loss.detach()

    def fit(
        self,
        inputs: Sequence[Tensor],
        targets: Tensor,
        seed: int = 0,
        augment: Callable[[Tensor], Tensor] | None = None,
        score: Callable[[], float] | None = None,
        checkpoint: Path | None = None,
        checkpoint_seconds: float = 0.0,
    ) -> History:
        """Train for the recipe's epochs.

        Parameters
        ----------
        inputs : sequence of Tensor
            The model's arguments, each with a row for every example.
        targets : Tensor
        seed : int, default 0
            Sets the order of the examples, and torch's global seed in each epoch.
        augment : callable, optional
            Changes each batch of the first input.
        score : callable, optional
            Is called after each epoch, and what it returns is kept in the history.
        checkpoint : Path, optional
            A file from which an interrupted call resumes, to take the same steps.
        checkpoint_seconds : float, default 0
            The least time between checkpoints. They are written only as an epoch ends.
        """
        history = self._restore(checkpoint) if checkpoint and checkpoint.exists() else History()
        step, saved_at = self.stepper(inputs, targets, augment), time.monotonic()
        for epoch in range(len(history.losses), self.recipe.epochs):
            torch.manual_seed(seed * 100_003 + epoch + 1)  # so no random state needs saving
            history.losses.append(self._train_epoch(step, len(targets), epoch))
            if score:
                history.scores.append(score())
            if checkpoint and time.monotonic() - saved_at >= checkpoint_seconds:
                self._save(checkpoint, history)
                saved_at = time.monotonic()
        return history

    def stepper(
        self,
        inputs: Sequence[Tensor],
        targets: Tensor,
        augment: Callable[[Tensor], Tensor] | None = None,
    ) -> Step:
        """The step that `fit` repeats: a function of a batch's rows and a share of the peak rate.

        The parameters are those of `fit`.
        """
        if any(len(tensor) != len(targets) for tensor in inputs) or not len(targets):
            raise ValueError(
                f"Each input needs a row for each target, and there must be some, but there are "
                f"{len(targets)} targets and inputs of {[len(tensor) for tensor in inputs]} rows."
            )
        inputs, targets = [tensor.to(self.device) for tensor in inputs], targets.to(self.device)

        def step(rows: Tensor, factor: float | Tensor) -> Tensor:
            first, *others = (tensor.index_select(0, rows) for tensor in inputs)
            batch = [augment(first) if augment else first, *others]
            return self.step(batch, targets[rows], factor)

        if not self.recipe.capture:
            return step
        state = TrainingState(self.model.train(), self.optimiser, self.scaler)
        return captured(step, state, len(targets), self.recipe.batch_size)

    @torch.no_grad()
    def predict(self, *inputs: Tensor) -> Tensor:
        """The model's outputs for ``inputs``, taken in batches, as float32 on the CPU."""
        self.model.eval()
        batches = zip(*(tensor.split(self.recipe.batch_size) for tensor in inputs), strict=True)
        with autocast(self.device, self.recipe.precision):
            outputs = [self.model(*(part.to(self.device) for part in batch)) for batch in batches]
        return torch.cat(outputs).float().cpu()

    def _train_epoch(self, step: Step, examples: int, epoch: int) -> list[float]:
        recipe = self.recipe
        self.model.train()
        batches = torch.randperm(examples, device=self.device).split(recipe.batch_size)
        if recipe.capture and len(batches[-1]) < len(batches[0]):
            batches = batches[:-1]
        losses = []
        for index, rows in enumerate(batches):
            within_epoch = 0 if recipe.rate_per_epoch else (index + 0.5) / len(batches)
            progress = (epoch + within_epoch) / recipe.epochs
            losses.append(step(rows, rate_factor(progress, recipe.warmup)))
        return torch.stack(losses).tolist()

    def _save(self, path: Path, history: History) -> None:
        states = [part.state_dict() for part in (self.model, self.optimiser, self.scaler)]
        draft = path.with_suffix(".tmp")
        torch.save([*states, vars(history)], draft)
        draft.replace(path)

    def _restore(self, path: Path) -> History:
        model, optimiser, scaler, history = torch.load(path, self.device, weights_only=True)
        self.model.load_state_dict(model)
        self.optimiser.load_state_dict(optimiser)
        self.scaler.load_state_dict(scaler)
        return History(**history)
