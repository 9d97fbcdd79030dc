"""Every table of the study, end to end, on a tiny CSV."""

from pathlib import Path

import numpy as np

from claimbench import DataSource, read_report
from claimbench_reference.dct import generate
from claimbench_studies.data import texts


def test_dct_standard_runs_every_claim_on_a_csv(project, monkeypatch):
    monkeypatch.setattr(texts, "FULL_SIZES", (20, 5, 10))
    rows = zip(*generate(60, np.random.default_rng(0)), strict=True)
    project.write("own.csv", "text,label\n" + "\n".join(f"{text},{label}" for text, label in rows))
    finished = project.run("bench", "dct", "--data=own.csv", "--profile=standard", "--seeds=1")
    assert finished.status == 0, finished.err
    report = read_report(Path("reports/latest/dct.json"))
    tables = {table.id: table for table in report.tables}
    verdicts = {claim.id: claim.verdict for claim in report.claims}
    for table in report.tables:
        assert all(Path("reports/latest", figure.path).exists() for figure in table.figures)
    assert len(verdicts) == 51
    assert "not-run" not in verdicts.values()
    assert verdicts["dct.small-vocab-better"] == "not-comparable"
    empty = {row.params["code"]: row.metrics["empty rows"].mean for row in tables["cause"].rows[:4]}
    assert empty == {"faulty code": 1, "dict alone": 1, "printed fix": 0, "same tokeniser": 0}


def test_the_quick_profile_never_counts_as_the_articles_scale():
    assert not texts.load_texts(0, "quick", DataSource()).origin.provides
    assert texts.load_texts(0, "standard", DataSource()).origin.provides
