"""A model in one safetensors file: its weights, and a description from which to build it again.

The description is a dataclass, kept as JSON in the file's metadata. Loading runs no code from the
file, as a pickle would.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
import safetensors.torch
from torch import nn

Description = TypeVar("Description")
Model = TypeVar("Model", bound=nn.Module)


def save_model(path: str | Path, model: nn.Module, description: object) -> None:
    """Write a model's weights and its description.

    Parameters
    ----------
    path : str or Path
        The file to write, by convention ``*.safetensors``.
    model : nn.Module
        The model, on any device.
    description : dataclass
        All that is needed beside the weights, such as the configuration and the class names.
    """
    metadata = {type(description).__name__: msgspec.json.encode(description).decode()}
    weights = {name: value.contiguous() for name, value in model.state_dict().items()}
    draft = Path(f"{path}.tmp")  # so that an interrupted save leaves an earlier file whole
    draft.write_bytes(safetensors.torch.save(weights, metadata))
    draft.replace(path)


def load_model(
    path: str | Path, kind: type[Description], build: Callable[[Description], Model]
) -> tuple[Model, Description]:
    """Read what `save_model` wrote.

    Parameters
    ----------
    path : str or Path
        The file to read.
    kind : type
        The dataclass of the description that was saved.
    build : callable
        Makes the untrained model from that description.

    Returns
    -------
    model : nn.Module
        On the CPU, in evaluation mode.
    description : dataclass

    Raises
    ------
    ValueError
        If the file is damaged, or holds another kind of model.

    Examples
    --------
    >>> import dataclasses, tempfile
    >>> Shape = dataclasses.make_dataclass("Shape", [("inputs", int), ("outputs", int)])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "layer.safetensors")
    ...     save_model(path, nn.Linear(3, 2), Shape(3, 2))
    ...     load_model(path, Shape, lambda shape: nn.Linear(shape.inputs, shape.outputs))
    (Linear(in_features=3, out_features=2, bias=True), Shape(inputs=3, outputs=2))
    """
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path} is damaged, or is not a safetensors file: {error}") from error
    if kind.__name__ not in metadata:
        raise ValueError(f"{path} holds no {kind.__name__}, so it is another kind of model.")
    try:
        description = msgspec.json.decode(metadata[kind.__name__], type=kind)
        model = build(description)
        model.load_state_dict(safetensors.torch.load_file(path))
    except (msgspec.DecodeError, RuntimeError) as error:
        raise ValueError(f"{path} does not match its own description: {error}") from error
    return model.eval(), description
