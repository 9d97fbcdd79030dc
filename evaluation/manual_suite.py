"""The studies' figures in the README, as claims about the published records.

``claimbench verify evaluation/manual_suite.py`` checks them, and ``--update`` rewrites them. Each
experiment here only reads a record, so its numbers are exact and every printed digit must be right.
"""

from functools import cache
from pathlib import Path

from claimbench import Exact, Suite
from claimbench.report.merging import join
from claimbench.report.model import Report, Row, build_report
from claimbench.report.records import read_records, records_path
from claimbench.report.scoreboard import STANDINGS, count_standings
from claimbench.running.loading import load_suites

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
STUDIES = {
    "Scene recognition with a bag of visual words": "bovw",
    "A Vision Transformer on CIFAR-10": "vit",
    "DCT spectra of formula images": "dct",
}

suite = Suite("manual")


@cache
def published(study: str) -> Report:
    """A study's report, judged afresh from its records."""
    (definition,) = load_suites([study])
    joined = join(read_records(records_path(ROOT / "reports", definition)), definition)
    return build_report(definition, joined, dict.fromkeys(definition.experiments))


def rows_of(study: str, id: str) -> list[Row]:
    (table,) = (table for table in published(study).tables if table.id == id)
    return table.rows


def row_of(study: str, id: str, **params: object) -> Row:
    (row,) = (row for row in rows_of(study, id) if row.params == params)
    return row


@suite.experiment(grid={"study": STUDIES.values()}, seeds=1)
def scoreboard(study: str) -> dict[str, Exact]:
    counts = count_standings(claim for claim in published(study).claims if not claim.own)
    return {standing: Exact(count) for standing, count in counts.items()}


@suite.experiment(seeds=1)
def figures() -> dict[str, Exact]:
    best = max(rows_of("bovw", "k-sweep"), key=lambda row: row.metrics["accuracy"].mean)
    leaky = row_of("bovw", "encoding", change="test images in the codebook")
    fixed = row_of("dct", "cause", tokens="mixed", code="printed fix")
    scene_15 = {
        row.params["histogram"]: Exact(row.metrics["balanced-accuracy"].mean)
        for row in rows_of("bovw", "scene-15")
    }
    return {
        "best K": Exact(best.params["k"]),
        "gain from the leak": Exact(leaky.gains["accuracy, C=5"].mean),
        "tokens lost": Exact(fixed.metrics["tokens lost"].mean),
        **scene_15,
    }


suite.table(
    README,
    scoreboard,
    under="What the studies found",
    rows=STUDIES,
    columns={standing: standing for standing in STANDINGS if standing != "Not run"},
)
suite.sentence(README, "it is highest at {}", figures["best K"])
suite.sentence(README, "but it adds {} points", figures["gain from the leak"])
suite.sentence(
    README, "gets {} with flat histograms and {} with", figures["flat"], figures["pyramid"]
)
suite.sentence(README, "still loses {} of the tokens", figures["tokens lost"])
