"""The memory column of the table of architectures, at each batch size that it may have used."""

from claimbench import Exact, Suite, below, reported
from claimbench_studies.needs import GPU
from claimbench_studies.vit import priorities
from claimbench_studies.vit.costs import article_sized, megabytes
from claimbench_studies.vit.hardware import setting
from claimbench_studies.vit.tables import architectures

ARTICLE = {model: figures["MB"] for model, figures in architectures.ARTICLE.items()}

BATCHES = (32, 64, 96, 128)


def architecture_memory(batch: int) -> dict[str, object]:
    """Peak memory in FP32, at the article's model sizes. It does not give its batch size. The
    largest miss is the furthest that a model lies from its figure, as a share of that figure."""
    used = {name: megabytes(article_sized(name), "FP32", batch) for name in ARTICLE}
    misses = [abs(used[name] / figure - 1) for name, figure in ARTICLE.items()]
    columns = {f"{name} MB": value for name, value in used.items()}
    return {**columns, "largest miss": Exact(max(misses)), **setting()}


def add_to(suite: Suite) -> None:
    """Declare the table and its claim."""
    table = suite.experiment(
        grid={"batch": BATCHES},
        seeds={"standard": 1},
        id="architecture-memory",
        priority=priorities.COSTS,
        title="Memory of the three architectures, by batch size",
    )(architecture_memory)
    stated = {f"{name} MB": figure for name, figure in ARTICLE.items()}
    for cell in table.cells:
        cell.cite(**stated)
    table.plot(*stated)
    middle = ARTICLE["Swin"]
    allowed_miss = reported(middle, last_digit=100, hedged=True).high / middle - 1
    suite.claim(
        "vit.arch-memory",
        "Training ViT-Tiny takes 890 MB, Swin-T 1100 MB and ConvNeXt-T 1200 MB.",
        [cell["largest miss"] for cell in table.cells],
        below(allowed_miss),
        needs=[GPU],
        anywhere=True,
        refuted_by="a model missing its figure by over 30% at every batch size from 32 to 128",
        note="All three must be near their figures at one batch size.",
        if_refuted="No batch size puts all three near their figures. Most of the memory holds "
        "activations, so it depends on patch sizes and stage widths that the article does not "
        "give.",
    )
