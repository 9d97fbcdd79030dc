"""The studies' figures in the README and the manual, as claims about the published records.

``claimbench verify evaluation/manual_suite.py`` checks them, and ``--update`` rewrites them. Each
experiment here only reads a record, so its numbers are exact and every printed digit must be right.
"""

from functools import cache
from pathlib import Path

from claimbench import Exact, Suite
from claimbench.report.merging import join
from claimbench.report.model import Report, build_report
from claimbench.report.records import read_records, records_path
from claimbench.running.loading import load_suites

ROOT = Path(__file__).parents[1]
README, TEACHING = ROOT / "README.md", ROOT / "docs" / "teaching.md"
STUDIES = {
    "Scene recognition with a bag of visual words": "bovw",
    "A Vision Transformer on CIFAR-10": "vit",
    "DCT spectra of formula images": "dct",
}
LESSONS = [
    "scaling",
    "codebook",
    "feature-selection",
    "target-encoding",
    "oversampling",
    "model-selection",
]

suite = Suite("manual")


@cache
def published(study: str) -> Report:
    """A study's report, judged afresh from its records."""
    (definition,) = load_suites([study])
    joined = join(read_records(records_path(ROOT / "reports", definition)), definition)
    return build_report(definition, joined, dict.fromkeys(definition.experiments))


@suite.experiment(grid={"study": STUDIES.values()}, seeds=1)
def scoreboard(study: str) -> dict[str, Exact]:
    return {verdict: Exact(count) for verdict, count in published(study).tally().items()}


suite.table(
    README,
    scoreboard,
    under="What the studies found",
    rows=STUDIES,
    columns={
        "Supported": "supported",
        "Refuted": "refuted",
        "Inconclusive": "inconclusive",
        "Not comparable": "not-comparable",
    },
)


@suite.experiment(seeds=1)
def codebook_size() -> dict[str, Exact]:
    (table,) = (table for table in published("bovw").tables if table.id == "k-sweep")
    accuracy = {row.params["k"]: row.metrics["accuracy"].mean for row in table.rows}
    return {"best": Exact(max(accuracy, key=accuracy.__getitem__))}


suite.sentence(README, "it is highest at {}", codebook_size["best"])


@suite.experiment(grid={"id": LESSONS}, seeds=1)
def lesson(id: str) -> dict[str, Exact]:
    report = published("leakage")
    (table,) = (table for table in report.tables if table.id == f"{id}-score")
    (claim,) = (claim for claim in report.claims if claim.id == f"leakage.{id}-inflates")
    gain = claim.parts[0].measured
    assert gain.low is not None
    assert gain.high is not None
    scores = {
        row.params["script"]: score.mean for row in table.rows for score in row.metrics.values()
    }
    points = {"gain": 100 * gain.mean, "low": 100 * gain.low, "high": 100 * gain.high}
    return {name: Exact(value) for name, value in (scores | points).items()}


suite.table(
    TEACHING,
    lesson,
    under="Two questions",
    nth=2,
    columns={"Leaky": "leaky", "Clean": "clean", "Gain": "gain", "From": "low", "To": "high"},
)
suite.sentence(TEACHING, "coin tosses into {} accuracy", lesson.at(id="feature-selection")["leaky"])
