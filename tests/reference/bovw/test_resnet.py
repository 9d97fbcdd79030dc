import numpy as np
import safetensors.torch
import torch

from claimbench_reference.bovw.resnet import ResNet18, cnn_features, load_resnet18


def test_resnet_has_the_published_size_and_loads_a_checkpoint(tmp_path, drawings):
    model, classifier = ResNet18().eval(), torch.nn.Linear(512, 1000)
    assert sum(p.numel() for p in [*model.parameters(), *classifier.parameters()]) == 11_689_512
    tensors = model.state_dict() | classifier.state_dict(prefix="fc.")
    safetensors.torch.save_file(tensors, tmp_path / "weights")
    features = cnn_features(load_resnet18(tmp_path / "weights"), drawings[:2])
    np.testing.assert_allclose(features[1:], cnn_features(model, drawings[1:2]), atol=1e-4)
