import json
import shutil
from pathlib import Path

import pytest

OUT = Path("reports/latest")
STUDY = """
    @suite.experiment(numbers, grid={"level": [0.7, 0.9, None, "x"]}, seeds=3)
    def main(data, seed, level):
        log("ran")
        if level is None:
            raise Unavailable("Fetch the weights first.")
        return {"accuracy": hits(0.5 if level == "x" else level, seed), "curve": Detail([1, 2])}

    low, high = (main.at(level=level)["accuracy"] for level in (0.7, 0.9))
    main.listing("The model", "fit(x)  # ```")
    suite.claim("high", "It is high.", high, above(BAR), if_refuted="It is not that high.")
    suite.claim("extra", "So is this.", main.at(level=None)["accuracy"], above(0.5))
    suite.finding("{high} is {gap} up.", when={"high": "supported"}, high=high, gap=high - low)
"""


def write_study(project, bar):
    project.suite(STUDY.replace("BAR", str(bar)))


def written():
    return json.loads((OUT / "coins.json").read_text()), (OUT / "coins.md").read_text()


def test_records_alone_rebuild_the_same_report(project):
    write_study(project, 0.8)
    project.run("bench", "coins.py")
    before, _ = written(), project.calls()
    shutil.rmtree(".claimbench")
    (OUT / "coins.json").unlink()
    assert project.run("report", "coins.py").status == 0
    assert written() == before
    assert not project.calls()


def test_findings_and_explanations_follow_the_verdict(project):
    write_study(project, 0.8)
    project.run("bench", "coins.py")
    report, page = written()
    assert report["findings"] == ["90.0% is 20.0 points up."]
    assert "not that high" not in page
    assert "````python\nfit(x)  # ```\n````" in page
    write_study(project, 0.99)
    project.run("report", "coins.py")
    report, page = written()
    assert report["findings"] == []
    assert "It is not that high." in page


def test_an_unavailable_cell_is_not_run_and_no_error(project):
    write_study(project, 0.8)
    assert project.run("bench", "coins.py").status == 0
    claim = written()[0]["claims"][1]
    assert claim["verdict"] == "not-run"
    assert "Fetch the weights first." in claim["reason"]


def test_an_unavailable_cell_fails_its_gate(project):
    project.suite(STUDY.replace("BAR", "0") + '    suite.gate(main.at(level=None), "accuracy")')
    assert project.run("gate", "coins.py", "--update").status == 2


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.unlink(), "no records"),
        (lambda path: path.write_bytes(path.read_bytes()[:-30]), "damaged"),
        (lambda _: Path("coins.py").write_text(renamed()), "no longer has"),
    ],
)
def test_unusable_records_leave_the_report_alone(project, harm, message):
    write_study(project, 0.8)
    project.run("bench", "coins.py")
    before = written()
    harm(OUT / "records/coins.json.xz")
    finished = project.run("report", "coins.py")
    assert (finished.status, written()) == (2, before)
    assert message in finished.err


@pytest.mark.parametrize(("old", "new"), [("0.7", "0.6"), ("accuracy", "top1"), ("numbers", "n")])
def test_a_table_that_the_suite_has_outgrown_is_shown_whole_and_judges_nothing(project, old, new):
    write_study(project, 0.8)
    project.run("bench", "coins.py")
    before = project.tables()["main"]
    Path("coins.py").write_text(Path("coins.py").read_text().replace(old, new))
    assert project.run("report", "coins.py").status == 0
    after = project.tables()["main"]
    assert [(row["params"], row["metrics"]) for row in after] == [
        (row["params"], row["metrics"]) for row in before
    ]
    report, page = written()
    assert {claim["verdict"] for claim in report["claims"]} == {"not-run"}
    assert "shown as it was recorded" in page


def test_a_figure_that_older_runs_cannot_fill_is_left_out_with_a_note(project):
    write_study(project, 0.8)
    project.run("bench", "coins.py")
    figure = """
    @main.figure
    def losses(figure, details):
        figure.subplots().plot(details[main.cells[0]][0]["losses"])
    """
    project.suite(STUDY.replace("BAR", "0.8") + figure)
    assert project.run("report", "coins.py").status == 0
    assert "main-losses is not drawn" in written()[1]
    assert project.run("bench", "coins.py").status == 2


def renamed():
    return Path("coins.py").read_text().replace("main", "other")


@pytest.mark.parametrize("finding", ['"{x}", when={}', '"a", when={"high": "true"}'])
def test_a_misspelt_finding_is_refused_before_the_run(project, finding):
    project.suite(STUDY.replace("BAR", "0") + f"    suite.finding({finding})")
    finished = project.run("bench", "coins.py")
    assert finished.status == 2
    assert "coins.py, line" in finished.err
    assert not project.calls()
