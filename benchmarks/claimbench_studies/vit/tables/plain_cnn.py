"""The plain CNN that the article argues against, and never trains."""

from pathlib import Path

from claimbench import Dataset, Split, Suite
from claimbench_studies.vit import priorities
from claimbench_studies.vit.costs import megaflops, parameters
from claimbench_studies.vit.pipeline import Job, trained
from claimbench_studies.vit.scales import SCALES

ARTICLE = {"CNN": "limited in reach, too invariant to shifts, and wasteful on small images"}
"""It gives no figure, so this table has no claim."""


def plain_cnn(data: Split, seed: int, profile: str, workdir: Path, model: str) -> dict[str, object]:
    """Six 3 x 3 convolutions with batch norm and pooling, beside the ViT at patch 8. They have
    about as many parameters, and the same recipe, which was not chosen for the CNN. Parameters and
    forward MFLOPs an image are those of the models trained."""
    scale = SCALES[profile]
    config = scale.vit if model == "ViT" else scale.rivals[model]
    result = trained(data, Job(config, scale, seed, workdir))
    return {
        "parameters": parameters(result.model),
        "MFLOPs": megaflops(result.model),
        **result.metrics,
    }


def add_to(suite: Suite, data: Dataset) -> None:
    """Declare the table, and a finding that states the gap."""
    table = suite.experiment(
        data,
        grid={"model": ["ViT", "CNN"]},
        seeds={"standard": 3},
        id="plain-cnn",
        priority=priorities.NO_CLAIMS,
        title="A plain CNN beside the ViT",
    )(plain_cnn)
    table.plot()
    vit, cnn = table.cells
    suite.finding(
        "The article argues against CNNs but trains no plain one. Here a CNN of {size} "
        "parameters reaches {cnn}, and a ViT of about that size, trained alike at patch 8, reaches "
        "{vit}; the CNN does {work} times the FLOPs.",
        when={},
        size=cnn["parameters"],
        work=cnn["MFLOPs"] / vit["MFLOPs"],
        cnn=cnn["accuracy"],
        vit=vit["accuracy"],
    )
