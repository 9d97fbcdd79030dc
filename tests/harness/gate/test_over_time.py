import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

BASELINE = Path("golden/coins/baselines/quick/numbers.json")
TWO_GATES = """
@suite.experiment(numbers, seeds=1)
def main(data):
    log("trained")
    return {{"accuracy": np.arange(1000) < {}, "recall": np.arange(1000) < {}}}

suite.gate(main, "accuracy", at_least=0.88)
suite.gate(main, "recall")
"""
SLICED = """
@suite.experiment(numbers, seeds=1)
def main(data):
    rows = np.arange(1000)
    wrong = {}
    size = np.where(rows < 5, "tiny", rows // 200)
    return Predictions((data.y_test + wrong) % 3, slices={{"size": size}})

suite.gate(main, "accuracy", by="{}")
"""


def gate(project, accuracy, recall, *options):
    project.suite(TWO_GATES.format(accuracy, recall))
    return project.run("gate", "coins.py", *options)


def test_accepted_drops_cannot_pass_a_fixed_limit(project):
    assert [gate(project, right, 900, "--update").status for right in (900, 890, 881)] == [0, 0, 0]
    recorded = BASELINE.read_bytes()
    for options in ([], ["--update"]):
        finished = gate(project, 879, 900, *options)
        assert finished.status == 1
        assert "under at_least=0.88" in finished.out.replace("\\", "")
        assert "accept it" not in finished.out
    assert BASELINE.read_bytes() == recorded


def test_only_checks_or_updates_one_gate(project):
    gate(project, 900, 900, "--update")
    assert gate(project, 900, 800, "--only", "accuracy").status == 0
    assert "--update --only recall" in gate(project, 900, 800, "--only", "recall").out
    updated = gate(project, 950, 800, "--only", "main recall", "--update")
    assert "| 90.00%     | 80.00% |" in updated.out
    assert json.loads(BASELINE.read_text())["means"] == {"main accuracy": 0.9, "main recall": 0.8}
    assert "matches no gate" in gate(project, 900, 900, "--only", "f1").err


def test_a_baseline_opens_with_its_means_and_does_not_change_without_cause(project):
    gate(project, 900, 800, "--update")
    recorded = BASELINE.read_text()
    assert '"main accuracy": 0.9' in recorded[:80]
    gate(project, 900, 800, "--update")
    assert BASELINE.read_text() == recorded


def test_a_real_gain_suggests_recording_it(project):
    gate(project, 900, 900, "--update")
    assert "--update" in gate(project, 915, 900).out
    assert "--update" not in gate(project, 902, 900).out


def test_history_lists_and_plots_what_was_accepted(project):
    for accuracy in (900, 900, 930, 910):
        gate(project, accuracy, 800, "--update")
    finished = project.run("history", "coins.py", "--only", "accuracy")
    rows = [line.split("|")[2:5] for line in finished.out.splitlines() if line.startswith("| 2")]
    assert [[cell.strip() for cell in row] for row in rows] == [
        ["0.9", "", ""],
        ["0.93", "+0.03", "+0.03"],
        ["0.91", "-0.02", "+0.01"],
    ]
    assert Image.open("reports/latest/history.png").width > 100


def test_a_format_1_baseline_catches_a_drop_and_starts_the_history(project):
    shutil.copytree(Path(__file__).parents[1] / "format_1", ".", dirs_exist_ok=True)
    project.write("worse.py", Path("stored_suite.py").read_text().replace("< 36", "< 16"))
    finished = project.run("gate", "worse.py")
    assert finished.status == 1
    assert "`row 16`" in finished.out
    project.run("gate", "worse.py", "--update")
    assert "| undated    | 0.9 " in project.run("history", "worse.py").out


@pytest.mark.parametrize(
    ("wrong", "by", "status", "shown"),
    [
        ("rows == 0", "size", 0, "size=tiny | too small"),
        ("(rows >= 200) & (rows < 220)", "size", 1, "size=1    | regression"),
        ("(rows < 60) & (data.y_test == 2)", "label", 1, "label=2 | regression"),
    ],
)
def test_slices_catch_a_drop_and_a_small_one_does_not_block(project, wrong, by, status, shown):
    project.suite(SLICED.format("rows < 0", by))
    project.run("gate", "coins.py", "--update")
    project.suite(SLICED.format(wrong, by))
    finished = project.run("gate", "coins.py")
    assert finished.status == status
    assert shown in finished.out


def test_gates_on_one_experiment_train_once_under_pytest(project):
    gate(project, 900, 900, "--update")
    project.calls()
    command = [sys.executable, "-m", "pytest", "coins.py", "-m", "gate"]
    assert "3 passed, 1 deselected" in subprocess.check_output(command, text=True)
    assert project.calls() == ["trained"]


def test_the_starter_job_uses_this_python_and_passes_without_goldens(project):
    project.run("init")
    job = Path(".github/workflows/claimbench.yml").read_text()
    assert f'python-version: "{sys.version_info.major}.{sys.version_info.minor}"' in job
    subprocess.run(["sh", "-ec", job.rpartition("run: |")[2]], check=True, capture_output=True)
