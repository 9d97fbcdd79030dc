"""A profile run in pieces, and merged, gives the report of one run."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from claimbench import read_report
from claimbench.report import records
from claimbench.running import runs
from claimbench.support.environment import current_environment

SUITE = """
    import os

    @suite.dataset
    def drawn(seed, profile):
        x = np.random.default_rng(seed).permutation(300 if profile == "quick" else 600)
        x = x + float(os.environ.get("SHIFT", 0))
        return Split(x[:100], x[100:], None, None)

    @suite.experiment(drawn, grid={"level": [0.6, 0.8]}, seeds=3)
    def main(data, seed, level):
        assert os.environ.get("FAIL") != str(seed)
        return {"accuracy": np.random.random(len(data.x_test)) < level}

    @suite.experiment(drawn, seeds=2)
    def side(data):
        return {"accuracy": data.x_test % 2 == 0}

    gain = main.at(level=0.8)["accuracy"] - main.at(level=0.6)["accuracy"]
    suite.claim("gain", "More is better.", gain, above(0))
    suite.claim("across", "It wins.", main.at(level=0.8)["accuracy"] - side["accuracy"], above(0))
"""


def report(out):
    content = json.loads(Path(out, "coins.json").read_text())
    return [table["rows"] for table in content["tables"]], content["claims"], content["datasets"]


@pytest.fixture
def bench(project):
    project.suite(SUITE)
    return lambda out, *options: project.run("bench", "coins.py", "--out", out, *options)


def merge(project, out, *others):
    options = [word for other in others for word in ("--merge", other)]
    return project.run("report", "coins.py", "--out", out, *options)


def test_pieces_give_the_numbers_of_one_run_and_count_nothing_twice(project, bench):
    bench("whole")
    bench("a", "--seed", 2)
    bench("b", "--seed", 0, "--seed", 2)
    bench("c", "--seed", 1)
    assert [row["seeds"] for row in project.tables("b")["main"]] == [2, 2]
    assert merge(project, "joined", "a", "b", "c", "c").status == 0
    assert report("joined") == report("whole")
    stored = Path("joined/records/coins.json.xz").read_bytes()
    assert merge(project, "joined", "whole").status == 0
    assert Path("joined/records/coins.json.xz").read_bytes() == stored


@pytest.mark.parametrize("change", ["code", "data"])
def test_runs_of_other_code_or_data_are_refused(project, bench, monkeypatch, change):
    bench("a", "--seed", 0)
    before = report("a")
    if change == "code":
        project.suite(SUITE.replace("< level", "<= level"))
    else:
        monkeypatch.setenv("SHIFT", "1")
    bench("b", "--seed", 1)
    finished = merge(project, "a", "b")
    assert (finished.status, report("a")) == (2, before)
    assert f"other {change}" in finished.err


def test_a_larger_profile_replaces_its_tables_and_the_others_stay(project, bench, monkeypatch):
    bench("cpu")
    side = project.tables("cpu")["side"]
    elsewhere = msgspec.structs.replace(current_environment(), hardware="A big GPU")
    for module in (records, runs):
        monkeypatch.setattr(module, "current_environment", lambda: elsewhere)
    bench("gpu", "--profile", "full", "--only", "main")
    assert merge(project, "cpu", "gpu").status == 0
    assert project.tables("cpu") == {"main": project.tables("gpu")["main"], "side": side}
    merged = read_report("cpu/coins.json")
    assert [table.hardware == ["A big GPU"] for table in merged.tables] == [True, False]
    assert [claim.verdict for claim in merged.claims] == ["supported", "not-comparable"]
    assert [data.test_size for data in merged.datasets] == [500, 200]
    assert "`full` profile, on A big GPU" in Path("cpu/coins.md").read_text()


def test_a_failed_seed_costs_the_row_until_it_is_run_again(project, bench, monkeypatch):
    bench("a", "--seed", 0)
    bench("again", "--seed", 1)
    monkeypatch.setenv("FAIL", "1")
    bench("failed", "--seed", 1)
    assert merge(project, "a", "failed").status == 2
    assert project.tables("a")["main"][0]["seeds"] == 0
    assert merge(project, "a", "again").status == 0
    assert project.tables("a")["main"][0]["seeds"] == 2


def test_a_folder_without_records_is_named(project, bench):
    bench("a")
    shutil.copytree("a", "b", ignore=shutil.ignore_patterns("records"))
    assert "b has no records of coins" in merge(project, "a", "b").err


def test_a_seed_beyond_the_plan_is_refused(bench):
    assert "outside these tables' seeds, 0 to 2" in bench("a", "--seed", 3).err


def test_large_records_are_not_compressed_and_replace_the_small(project, bench, monkeypatch):
    bench("a", "--seed", 0)
    monkeypatch.setattr(records, "MOST_COMPRESSED", 100)
    bench("a")
    assert sorted(path.name for path in Path("a/records").iterdir()) == ["coins.json", "coins.txt"]
    assert merge(project, "b", "a").status == 0
    assert report("b") == report("a")
