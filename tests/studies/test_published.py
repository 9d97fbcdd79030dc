"""The reports under reports/ say what their recorded runs say."""

import json
import re
from pathlib import Path

import msgspec
import pytest

from claimbench import read_report
from claimbench.report.merging import join
from claimbench.report.model import build_report
from claimbench.report.pages import index_page, suite_page
from claimbench.report.records import read_records, records_path
from claimbench.running.loading import load_suites

ROOT = Path(__file__).parents[2]
REPORTS = ROOT / "reports"
STUDIES = ["bovw", "dct", "leakage", "vit"]


def as_json(report):
    return json.loads(msgspec.json.encode(report))


def approximately(value):
    if isinstance(value, dict):
        return {key: approximately(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(approximately, value))
    return pytest.approx(value, rel=1e-6, abs=1e-9) if isinstance(value, float) else value


@pytest.mark.parametrize("name", STUDIES)
def test_a_published_report_agrees_with_its_records(name):
    (suite,), published = load_suites([name]), read_report(REPORTS / f"{name}.json")
    joined = join(read_records(records_path(REPORTS, suite)), suite)
    rebuilt = build_report(suite, joined, dict.fromkeys(suite.experiments))
    for old, new in zip(published.tables, rebuilt.tables, strict=True):
        assert all((REPORTS / figure.path).exists() for figure in old.figures)
        old.figures, old.other_code = new.figures, new.other_code
    assert as_json(published) == approximately(as_json(rebuilt))
    page = suite_page(read_report(REPORTS / f"{name}.json"))
    assert (REPORTS / f"{name}.md").read_text(encoding="utf-8") == page


@pytest.mark.parametrize("name", STUDIES)
def test_a_published_report_is_whole_and_on_real_data(name):
    report = read_report(REPORTS / f"{name}.json")
    assert (report.profile, report.errors, report.tally()["not-run"]) == ("standard", [], 0)
    assert not any(one.stand_in for one in report.datasets)
    assert report.findings


def test_the_index_shows_the_published_reports():
    reports = [read_report(REPORTS / f"{name}.json") for name in STUDIES]
    assert (REPORTS / "README.md").read_text(encoding="utf-8") == index_page(reports)


def test_the_published_runs_are_of_one_clean_commit():
    reports = [read_report(REPORTS / f"{name}.json") for name in STUDIES]
    (commit,) = {report.commit for report in reports}
    assert "dirty" not in commit


def test_the_index_opens_with_the_five_main_tables():
    index = (REPORTS / "README.md").read_text(encoding="utf-8")
    tables = re.findall(r"(?m)^### .*#([\w-]+)\)$", index)
    assert tables[:5] == ["k-sweep", "c-grid", "spm", "patch-size", "precision"]
    assert index.index("proxy for the article's") < index.index("###")
