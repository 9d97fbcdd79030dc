from dataclasses import dataclass

import pytest
import torch
from torch import nn

from claimbench_reference.nn.saving import load_model, save_model


@dataclass
class Shape:
    inputs: int
    outputs: int


def build(shape):
    return nn.Linear(shape.inputs, shape.outputs)


def test_a_saved_model_comes_back_with_its_weights_and_description(tmp_path):
    model = nn.Linear(3, 2)
    save_model(tmp_path / "model", model, Shape(3, 2))
    loaded, shape = load_model(tmp_path / "model", Shape, build)
    assert shape == Shape(3, 2)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("description", "bytes_kept", "message"),
    [
        (Shape(3, 2), -4, "is damaged"),
        ({"inputs": 3}, None, "holds no Shape"),
        (Shape(4, 2), None, "does not match its own description"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, description, bytes_kept, message):
    path = tmp_path / "model"
    save_model(path, nn.Linear(3, 2), description)
    path.write_bytes(path.read_bytes()[:bytes_kept])
    with pytest.raises(ValueError, match=message):
        load_model(path, Shape, build)
