"""`claimbench verify`, claims in pytest, and `init --from`."""

from pathlib import Path

import pytest

SVM = """
    @suite.experiment(numbers, grid={"C": [0.1, 1]}, seeds=3)
    def svm(data, seed, C):
        log(C)
        return {
            "accuracy": hits(0.912 if C < 1 else 0.987),
            "score": 0.5,
            "percent": 91.2,
            "wer": 0.8 if C < 1 else 5.2,
            "size": Exact(1_234_567 * C),
            "seconds": Measured(0.010 + 0.002 * seed),
        }
"""
TABLE = """
    suite.table("README.md", svm, under="Results", rows="C", columns={"Accuracy": "accuracy"})
"""


def readme(weak="91.2%", strong="98.7%", header="Accuracy"):
    text = f"## Results\n\n| C | {header} |\n|---|---|\n| 0.1 | {weak} |\n| 1 | {strong} |\n"
    Path("README.md").write_text(text, encoding="utf-8")


def test_a_true_table_passes_and_a_wrong_last_digit_fails(project):
    project.suite(SVM + TABLE)
    readme()
    assert project.run("verify", "coins.py").status == 0
    readme(strong="98.8%")
    finished = project.run("verify", "coins.py")
    assert finished.status == 1
    assert "refuted      README.md, line 6: 1: Accuracy is 98.8%" in finished.out
    assert "The runs give 98.7%" in finished.out


@pytest.mark.parametrize(
    ("metric", "header", "cell", "status"),
    [
        ("accuracy", "Value", "0.912", 0),
        ("accuracy", "Value", "91", 0),
        ("accuracy", "Value", "0.912%", 1),
        ("percent", "Value (%)", "91.2", 0),
        ("score", "Value", "50%", 0),
        ("score", "Value", "50.0", 2),
        ("size", "Value", "123.5k", 0),
        ("size", "Value (M)", "0.13", 1),
        ("seconds", "Value (ms)", "13.0", 0),
        ("absent", "Value", "1", 2),
    ],
)
def test_a_figure_is_compared_in_its_unit(project, metric, header, cell, status):
    project.suite(f'{SVM}\n    suite.table("README.md", svm, columns={{"Value": "{metric}"}})')
    readme(cell, "-", header)
    finished = project.run("verify", "coins.py")
    assert finished.status == status, finished.out
    assert "README.md, line 5" in finished.out
    assert set(project.calls()) == {"0.1"}  # a cell that nothing claims is not run


def test_a_small_figure_is_in_percent_if_its_neighbours_are(project):
    project.suite(f'{SVM}\n    suite.table("README.md", svm, columns={{"WER": "wer"}})')
    readme("0.8%", "5.2%", "WER")
    assert project.run("verify", "coins.py").status == 0


@pytest.mark.parametrize(
    ("claims", "status"),
    [
        (["above(0.9)"], 0),
        (["above(0.9)", "above(0.986)"], 2),
        (["above(0.986)", "below(0.9)"], 1),
        (["below(0.9), expect='refuted'"], 0),
        (["above(0.9), expect='refuted'"], 1),
        (["above(0.986), expect='refuted'"], 2),
        (["above(0.9), needs=[Need('gpu', 'a GPU')]"], 2),
        ([], 2),
    ],
)
def test_the_status_follows_the_verdicts(project, claims, status):
    lines = [
        f'    suite.claim("c{n}", "", svm.at(C=1)["accuracy"], {claim})\n'
        for n, claim in enumerate(claims)
    ]
    project.suite(SVM + "".join(lines))
    assert project.run("verify", "coins.py").status == status


def test_stand_in_data_neither_refutes_nor_rewrites_a_table(project):
    stand_in = """
    @suite.dataset
    def drawn():
        return Split([], range(1000), [], None, origin=Origin("drawn", stand_in=True))
    """
    project.suite(stand_in + SVM.replace("numbers", "drawn") + TABLE)
    readme(strong="50.0%")
    assert project.run("verify", "coins.py", "--update").status == 2
    assert "50.0%" in Path("README.md").read_text()


PAGE = (
    "\ufeff# Caf\udce9\r\n\r\n> The best is\r\n> **{}%**, at 50.0 euros.\r\n\r\n## Results\r\n"
    "C|Note|Accuracy|Size|Time\r\n-|-|-|-|-\r\n"
    "0.1|a \\| 0.50|[**{}**](runs/0.50)|`{}`|{} ± {} ms\r\n"
    '1|<b title="5">5</b>| <i title="5">{}</i>% |—|-\r\n\r\nThe end, without a newline'
)


def test_update_rewrites_the_numbers_and_no_other_byte(project):
    project.suite(f"""{SVM}
    columns = {{"Accuracy": "accuracy", "Size": "size", "Time": "seconds"}}
    suite.table("README.md", svm, rows="C", columns=columns)
    suite.sentence("README.md", "The best is {{}}, at", svm.at(C=1)["accuracy"])
    """)
    page = Path("README.md")
    old, new = ("50.0", "0.50", "1,000", "9.0", ".5", 5), (98.7, 0.91, "123,457", 12.0, 2.0, 99)
    page.write_bytes(PAGE.format(*old).encode("utf-8", "surrogateescape"))
    page.chmod(0o640)
    assert 'README.md, line 4: "The best is 50.0%' in project.run("verify", "coins.py").out
    assert project.run("verify", "coins.py", "--update").status == 0
    assert page.read_bytes() == PAGE.format(*new).encode("utf-8", "surrogateescape")
    assert page.stat().st_mode & 0o777 == 0o640
    assert project.run("verify", "coins.py").status == 0


@pytest.mark.parametrize(
    "trouble", ["assert C < 1", "open('README.md', 'a').write('Typed meanwhile.')"]
)
def test_update_writes_nothing_after_a_failed_run_or_an_edit(project, trouble):
    project.suite(SVM.replace("log(C)", trouble) + TABLE)
    readme("10.0%", "20.0%")
    assert project.run("verify", "coins.py", "--update").status != 0
    assert "10.0%" in Path("README.md").read_text()


@pytest.mark.parametrize(("words", "count"), [("is {}", 2), ("was {}", 0)])
def test_a_sentence_must_be_found_once(project, words, count):
    project.write("README.md", "One is 0.9.\n\nThe other is 0.8.\n\n    It was 0.7.\n")
    project.suite(f'{SVM}\n    suite.sentence("README.md", "{words}", svm.at(C=1)["accuracy"])')
    assert f"{count} times" in project.run("verify", "coins.py").err


def test_pytest_collects_claims_and_runs_each_cell_once(project, pytester):
    pinned = '    suite.claim("hype", "", svm.at(C=1)["accuracy"], below(0.5), expect="refuted")'
    project.suite(SVM + TABLE + pinned)
    readme(weak="91.3%")
    result = pytester.runpytest_subprocess("coins.py", "-m", "claim")
    result.assert_outcomes(passed=2, failed=1, deselected=2)
    result.stdout.fnmatch_lines(["*README.md, line 5*", "FAILED*claim?svm-0.1-Accuracy?*"])
    assert len(project.calls()) == 6


def test_init_drafts_a_suite_for_the_table_of_results(project):
    text = """
        # Settings
        | Name | Default |
        |---|---|
        | epochs | 10 |
        # How it does
        | Model "name" | C | Top-1 accuracy (%) | Weights |
        |---|---|---|---|
        | svm | 0.1 | 91.0 | [link](a) |
        | svm | 1 | **92.0** | [link](b) |
    """
    project.write("README.md", text)
    assert project.run("init", "checks", "--from", "README.md").status == 0
    finished = project.run("verify", "checks/model_suite.py")
    assert (finished.status, "Load your data" in finished.out) == (2, True)

    suite = Path("checks/model_suite.py")
    data, model = (line for line in suite.read_text().splitlines() if "NotImplemented" in line)
    split = "    from claimbench import Split; return Split([], range(100), [], None)"
    score = "    return {'top_1_accuracy': [n < 91 + int(C) for n in data.x_test]}"
    suite.write_text(suite.read_text().replace(data, split).replace(model, score))
    assert "2 supported" in project.run("verify", suite).out
    assert project.run("init", "checks", "--from", "README.md").status == 2
    assert score in suite.read_text()


def test_init_says_so_if_there_is_no_table(project):
    project.write("README.md", "# Results\nGood ones.")
    assert "has no table" in project.run("init", "--from", "README.md").err
    assert not Path("model_suite.py").exists()
