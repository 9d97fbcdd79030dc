import json
import subprocess
import sys
from pathlib import Path

import pytest

OUT = Path("reports/latest")
TWO_TABLES = """
    @suite.experiment(numbers, grid={"level": [0.7, 0.9]}, seeds=3)
    def main(data, seed, level):
        return {"accuracy": hits(level, seed)}

    @suite.experiment(numbers, seeds={"standard": 2})
    def side(data):
        return {"accuracy": hits(0.5)}

    suite.claim("high", "It is high.", main.at(level=0.9)["accuracy"], about(0.9, within=0.05))
    suite.claim("side", "So is this.", side["accuracy"], above(0.9))
"""


def report(name="coins"):
    return json.loads((OUT / f"{name}.json").read_text())


def verdicts():
    return {claim["id"]: claim["verdict"] for claim in report()["claims"]}


def test_a_report_has_the_documented_fields(project):
    project.suite(TWO_TABLES)
    assert project.run("bench", "coins.py").status == 0
    written = report()
    assert written["format"] == 2
    assert written["datasets"][0].items() >= {"name": "numbers", "stand_in": False}.items()
    row = written["tables"][0]["rows"][1]
    assert (row["params"], row["seeds"]) == ({"level": 0.9}, 3)
    accuracy = row["metrics"]["accuracy"]
    assert accuracy["low"] < accuracy["mean"] == 0.9 < accuracy["high"]
    page = (OUT / "coins.md").read_text()
    for expected in (
        "accuracy, article",
        "90.0% (",
        "claimbench bench coins.py",
        "Hardware",
        "numpy",
    ):
        assert expected in page
    assert (OUT / written["tables"][0]["figures"][0]["path"]).read_bytes().startswith(b"\x89PNG")


def test_a_claim_outside_the_profile_names_the_command_that_runs_it(project):
    project.suite(TWO_TABLES)
    project.run("bench", "coins.py")
    claim = report()["claims"][1]
    assert claim["verdict"] == "not-run"
    finished = project.run(*claim["reason"].split("Run: claimbench ")[1].split())
    assert finished.status == 0  # a refutation is a finding, not a failure
    assert verdicts() == {"high": "not-run", "side": "refuted"}


def test_seeds_overrides_every_table(project):
    project.suite(TWO_TABLES)
    project.run("bench", "coins.py", "--seeds", 1)
    assert report()["tables"][0]["rows"][0]["seeds"] == 1
    assert verdicts()["high"] == "inconclusive"


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        ("raise RuntimeError('out of cheese')", "out of cheese (coins.py, line"),
        ("raise SystemExit(3)", "SystemExit"),
        ("return {'accuracy': float('nan')}", "NaN"),
        ("return {'accuracy': [True, False]}", "each of the 1000 test examples"),
        ("return {'other': 1.0}", "Only some seeds"),
        ("return 0.9", "returns a dict"),
    ],
)
def test_a_failing_cell_costs_only_its_own_row(project, failure, message):
    project.suite(f"""
        @suite.experiment(numbers, grid={{"bad": [True, False]}}, seeds=3)
        def main(data, seed, bad):
            if bad and seed == 1:
                {failure}
            return {{"accuracy": hits(0.9)}}

        suite.claim("bad", "", main.at(bad=True)["accuracy"], above(0.5))
        suite.claim("good", "", main.at(bad=False)["accuracy"], above(0.5))
    """)
    finished = project.run("bench", "coins.py")
    assert finished.status == 2
    assert message in finished.err
    assert [row["seeds"] for row in report()["tables"][0]["rows"]] == [0, 3]
    assert verdicts() == {"bad": "not-run", "good": "supported"}


def test_a_claim_on_a_misspelt_metric_is_an_error(project):
    project.suite(
        TWO_TABLES + '\n    suite.claim("typo", "", main.at(level=0.7)["acuracy"], above(0))'
    )
    finished = project.run("bench", "coins.py")
    assert finished.status == 2
    assert "returns accuracy, but no acuracy" in finished.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "There is no suite 'nothing'"),
        (["nothing.py"], "There is no file"),
        (["coins.py", "--only", "typo"], "No table matches 'typo'"),
        (["coins.py", "--profile", "huge"], "The profile is one of"),
        (["coins.py", "--seeds", "0"], "at least 1"),
        (["coins.py", "--data", "."], "has no effect"),
        (["bovw", "--data", "nowhere"], "nowhere, which is missing"),
        (["bovw", "--data", "."], "at least two class folders"),
        (["--data", "."], "holds no known data set"),
    ],
)
def test_bad_arguments_get_a_line_and_no_report(project, arguments, message):
    project.suite(TWO_TABLES)
    finished = project.run("bench", *arguments)
    assert finished.status == 2
    assert message in finished.err
    assert "Traceback" not in finished.err
    assert not OUT.exists()


def test_a_users_own_readme_is_never_overwritten(project):
    project.suite(TWO_TABLES)
    project.write("README.md", "mine")
    assert project.run("bench", "coins.py", "--out", ".").status == 2
    assert Path("README.md").read_text() == "mine"


def test_the_index_keeps_reports_from_earlier_commands(project):
    project.suite(TWO_TABLES)
    project.suite(TWO_TABLES + '\n    suite.name = "second"', "second.py")
    project.run("bench", "coins.py")
    project.run("bench", "second.py")
    index = (OUT / "README.md").read_text()
    assert "(coins.md)" in index
    assert "(second.md)" in index


def test_users_text_stays_text(project):
    project.suite("""
        @suite.experiment(grid={"name": ["a|b $\\\\bad{$"]}, seeds=2)
        def main(name):
            return {"<b>x</b>": 1.0}

        suite.claim("c", "<script>alert(1)</script> [a](b)\\n# head", main["<b>x</b>"], above(0))
    """)
    assert project.run("bench", "coins.py").status == 0
    page = (OUT / "coins.md").read_text()
    for raw in ("<script>", "<b>", "[a](b)", "a|b", "\n# head"):
        assert raw not in page
    assert r"\<script\>" in page


def test_help_imports_no_numeric_library():
    imports = "import sys, claimbench.cli.app, claimbench.cli.pytest_plugin"
    code = f"{imports}; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_harness_needs_neither_torch_nor_opencv():
    code = (
        "import sys; from claimbench import *; sys.exit(bool({'torch', 'cv2'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_plot_is_drawn_again_only_when_its_rows_change(project):
    plot = OUT / "figures/coins/main.png"
    project.suite(TWO_TABLES)
    project.run("bench", "coins.py")
    first, written_at = plot.read_bytes(), plot.stat().st_mtime_ns
    project.run("bench", "coins.py")
    assert plot.stat().st_mtime_ns == written_at
    project.suite(TWO_TABLES.replace("hits(level,", "hits(level - 0.1,"))
    project.run("bench", "coins.py")
    assert plot.read_bytes() != first


def test_a_metric_never_overwrites_a_column_of_the_grid(project):
    project.suite("""
        @suite.experiment(numbers, grid={"accuracy": ["high"], "Seeds": [7]}, seeds=2)
        def main(data, accuracy, Seeds):
            return {"accuracy": hits(0.5)}
    """)
    project.run("bench", "coins.py")
    page = Path("reports/latest/coins.md").read_text()
    (row,) = (line for line in page.splitlines() if "| high" in line)
    assert [cell.split()[0] for cell in row.split("|")[1:5]] == ["high", "7", "50.0%", "2"]


def test_a_subtable_takes_its_metrics_out_of_the_main_grid(project):
    project.suite("""
        @suite.experiment(numbers, grid={"size": [1, 2]}, seeds=2)
        def main(data, size):
            return {"accuracy": hits(0.5), "flops": Exact(size)}

        main.subtable("Costs of a larger model", ["flops"])
    """)
    project.run("bench", "coins.py")
    main, costs = Path("reports/latest/coins.md").read_text().split("**Costs of a larger model**")
    assert ("flops" in main, "accuracy" in main) == (False, True)
    assert ("flops" in costs, "accuracy" in costs) == (True, False)
