import pytest
import torch

from claimbench_reference.nn.costs import count_parameters
from claimbench_studies.vit.scales import SCALES, build


def parameters(config):
    with torch.device("meta"):
        return count_parameters(build(config))


@pytest.mark.parametrize(("name", "millions"), [("Swin", 7.1), ("ConvNeXt", 8.1)])
def test_the_cut_down_models_have_the_articles_sizes(name, millions):
    assert parameters(SCALES["full"].rivals[name]) / 1e6 == pytest.approx(millions, rel=0.01)


@pytest.mark.parametrize("profile", ["standard", "full"])
def test_the_cnn_has_about_as_many_parameters_as_the_vit(profile):
    scale = SCALES[profile]
    assert parameters(scale.rivals["CNN"]) == pytest.approx(parameters(scale.vit), rel=0.2)
