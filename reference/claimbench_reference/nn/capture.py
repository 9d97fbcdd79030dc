"""A whole training step, recorded once as a CUDA graph and then replayed.

A small model's step is a thousand short kernels, and the GPU waits while Python launches each. A
replay launches them all at once. It runs no Python, and repeats the recorded kernels on the same
memory, so a step that is to be captured must keep to three rules:

- Whatever changes between steps is a tensor, filled in place. Here those are the rows of the
  batch and the learning rate.
- Nothing is read back from the device, and no shape depends on a value.
- Random numbers are drawn on the device. A replay takes the generator's current seed and offset,
  so it draws what an eager step would.

A step that breaks the first rule still replays, with stale values. So `captured` compares three
replays with three eager steps before it hands the step over.
"""

import copy
import gc
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector

Step = Callable[[Tensor, float | Tensor], Tensor]
"""Trains on some rows of the data at a share of the peak rate, and returns the loss."""

WARM_UP_STEPS = 3
MOST_SKIPPED_STEPS = 20
CHECK_FACTORS = (0.2, 0.1, 0.05)
LOSS_TOLERANCE = 0.01
UPDATE_TOLERANCE = 0.1
"""As a share of the distance that the weights moved. Some CUDA kernels add in no fixed order, and
Adam turns a gradient that is only rounding noise into a full-sized move."""


@dataclass(frozen=True)
class TrainingState:
    """All that a step changes.

    Parameters
    ----------
    model : nn.Module
    optimiser : torch.optim.AdamW
        Fused and capturable, so that it reads the rate and the scaler's flags on the device.
    scaler : torch.GradScaler
    """

    model: nn.Module
    optimiser: torch.optim.AdamW
    scaler: torch.GradScaler

    def weights(self) -> Tensor:
        """A copy of all the model's parameters, as one vector."""
        return parameters_to_vector(self.model.parameters()).detach()

    def snapshot(self) -> Callable[[], None]:
        """A function that brings back the present state, in the tensors that a graph points to."""
        weights, scale = copy.deepcopy(self.model.state_dict()), self.scaler.state_dict()
        moments = {key: copy.deepcopy(state) for key, state in self.optimiser.state.items()}

        def rewind() -> None:
            self.model.load_state_dict(weights)
            self.scaler.load_state_dict(scale)
            # The optimiser's own load_state_dict would put new tensors in place of the old.
            for parameter, state in self.optimiser.state.items():
                for name, value in state.items():
                    if parameter in moments:
                        value.copy_(moments[parameter][name])
                    else:
                        value.zero_()  # which is how AdamW starts

        return rewind


def captured(step: Step, state: TrainingState, examples: int, batch_size: int) -> Step:
    """``step`` for batches of one size, as a CUDA graph. On a CPU, only the recording is left out.

    Parameters
    ----------
    step : callable
        Takes a tensor of rows and a share of the peak rate, trains, and returns the loss.
    state : TrainingState
        What ``step`` changes. It is left as it was found, but torch's global seed is not.
    examples : int
        How many rows the data has.
    batch_size : int
        How many rows each step will be given.

    Raises
    ------
    RuntimeError
        If three replays do not match three eager steps.
    """
    device = next(state.model.parameters()).device
    batches = [torch.randperm(examples, device=device)[:batch_size] for _ in CHECK_FACTORS]
    rewind_to_start = state.snapshot()

    def trial(candidate: Step) -> tuple[Tensor, Tensor]:
        rewind_to_trial()
        torch.manual_seed(0)
        return torch.stack(list(map(candidate, batches, CHECK_FACTORS))), state.weights()

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This instance was constructed with capturable=True")
        _settle_loss_scale(step, state.scaler, batches[0])
        rewind_to_trial, before = state.snapshot(), state.weights()
        eager_losses, eager_weights = trial(step)
        replayed = _RecordedStep(step, batches[0])
        losses, weights = trial(replayed)
    rewind_to_start()

    gap = (weights - eager_weights).norm() / (eager_weights - before).norm()
    if not (gap < UPDATE_TOLERANCE and torch.allclose(losses, eager_losses, rtol=LOSS_TOLERANCE)):
        raise RuntimeError(
            f"Captured steps differ from eager ones: losses of {losses.tolist()} against "
            f"{eager_losses.tolist()}, and updates {gap:.0%} apart. The model, the loss and the "
            "augmentation must take what varies from tensors, and not from Python."
        )
    return replayed


def _settle_loss_scale(step: Step, scaler: torch.GradScaler, rows: Tensor) -> None:
    """In fp16, steps are skipped until the scale is low enough, which leaves nothing to check."""
    for _ in range(MOST_SKIPPED_STEPS):
        scale = scaler.get_scale()
        step(rows, CHECK_FACTORS[0])
        if scaler.get_scale() >= scale:
            return


class _RecordedStep:
    """A step whose arguments and result pass through tensors that never move."""

    def __init__(self, step: Step, rows: Tensor) -> None:
        self.step = step  # which keeps alive the data that the graph reads
        self.rows = rows.clone()
        self.factor = torch.zeros((), dtype=torch.float64, device=rows.device)
        self.loss = torch.zeros((), device=rows.device)
        self.replay = record(self._work, rows.device)

    def __call__(self, rows: Tensor, factor: float | Tensor) -> Tensor:
        self.rows.copy_(rows)
        self.factor.fill_(factor)
        self.replay()
        return self.loss.clone()

    def _work(self) -> None:
        self.loss.copy_(self.step(self.rows, self.factor))


def record(work: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """A function that repeats the kernels of ``work``. Off CUDA, that is ``work`` itself.

    Parameters
    ----------
    work : callable
        Is run a few times first. The caller must keep alive the tensors that it reads.
    device : torch.device
        Where it runs.
    """
    if device.type != "cuda":
        return work
    # Libraries set themselves up on first use of a stream, which they may not do in a capture.
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(device)
    stream.wait_stream(torch.cuda.current_stream(device))
    with torch.cuda.stream(stream):
        for _ in range(WARM_UP_STEPS):
            work()
    gc.collect()  # nor may an earlier graph be destroyed in one
    with torch.cuda.graph(graph, stream=stream):  # which first waits for the device
        work()
    return graph.replay
