"""`claimbench leaks` as a user meets it. evaluation/score_leaks.py runs the whole corpus."""

import json
import os
import sqlite3
import sys
from pathlib import Path

import pytest

from claimbench import find_leaks
from claimbench_studies.leakage.twins import Pair

CORPUS = Path(__file__).parents[3] / "evaluation/leak_corpus"
START = """\
import numpy as np
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
X, y = load_wine(return_X_y=True)
"""
LEAK = "X = X - np.median(X, axis=0)\n"
END = """\
a, b, c, d = train_test_split(X, y, stratify=y)
print(GaussianNB().fit(a, c).score(b, d))
"""


def check(project, text, *arguments, **options):
    project.write("train.py", text)
    return find_leaks("train.py", arguments, **options)


@pytest.mark.parametrize(
    ("name", "culprit"),
    [
        ("codebook_pillow", "KMeans("),
        ("median_fill_passengers", ".median()"),
        ("tfidf_two_files", "tfidf.fit("),
        ("upsample_minority", "resample("),
        ("threshold_on_test", "argmax("),
        ("torch_dataset_random_split", "inputs.mean()"),
    ],
)
def test_a_leak_is_found_at_its_line_and_its_twin_is_clean(tmp_path, name, culprit):
    pair = Pair.read(next(CORPUS.glob(f"*/{name}.py")))
    script = pair.write(True, tmp_path / "leaky")
    finding = find_leaks(script, cwd=script.parent).findings[0]
    assert finding.kind == pair.kind
    assert culprit in script.read_text().splitlines()[finding.line - 1]
    twin = find_leaks(pair.write(False, tmp_path / "clean"), cwd=tmp_path / "clean")
    assert (twin.verdict, twin.runs) == ("clean", 2)
    assert twin.checked


def test_json_is_all_that_is_printed_and_arguments_reach_the_script(project):
    project.write("train.py", f"{START}import sys\nif sys.argv[1:] == ['--all']: {LEAK}{END}")
    finished = project.run("leaks", "train.py", "--json", "--", "--all")
    answer = json.loads(finished.out)
    assert (finished.status, answer["verdict"]) == (1, "leak")
    assert answer["findings"][0].keys() == {"kind", "file", "line", "message"}
    assert answer["findings"][0]["line"] == 7
    finished = project.run("leaks", "train.py")
    assert finished.status == 0
    assert "45 test rows" in finished.out


def test_a_leak_in_the_users_module_is_placed_there(project):
    project.write("prep.py", "def centre(X):\n    return X - X.mean(axis=0)\n")
    finding = check(project, f"{START}import prep\nX = prep.centre(X)\n{END}").findings[0]
    assert (finding.file, finding.line) == (str(Path("prep.py").resolve()), 2)


def test_a_notebook_is_placed_by_cell(project):
    sources = [f"%matplotlib inline\n!pip install x\n{START}", f"%%time\n{LEAK}display(X)", END]
    cells = [{"cell_type": "markdown", "source": "# Wine"}]
    cells += [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    project.write("wine.ipynb", json.dumps({"cells": cells}))
    (finding,) = find_leaks("wine.ipynb").findings
    assert (finding.cell, finding.line) == (3, 2)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (START + "1 / 0\n" + END, "train.py:6: ZeroDivisionError"),
        ("def broken(:\n", "SyntaxError"),
        (START + "print(GaussianNB().fit(X, y).score(X, y))", "No split was seen"),
        (START + "import time\nX = X + time.time() % 1\n" + END, "differ by themselves"),
        (START + "import os\nos.system('touch made')\n" + END, "start another program"),
    ],
    ids=["crash", "syntax", "no split", "unrepeatable", "subprocess"],
)
def test_what_cannot_be_told_is_undecided_with_its_reason(project, text, reason):
    report = check(project, text)
    assert (report.verdict, report.status) == ("undecided", 2)
    assert reason in report.reason
    assert not Path("made").exists()


def test_test_files_can_be_named_where_no_split_shows(project):
    for name, step in [("a.csv", 3), ("b.csv", 7)]:
        project.write(name, "\n".join(f"{n * step % 11 + n / 50},{n % 2}" for n in range(40)))
    text = START + (
        "a, b = (np.loadtxt(name, delimiter=',') for name in ('a.csv', 'b.csv'))\n"
        "GaussianNB().fit(a[:, :1] / np.vstack([a, b])[:, 0].max(), a[:, 1])\n"
    )
    assert check(project, text).verdict == "undecided"
    assert check(project, text, test="b.*").findings[0].line == 7
    assert "No table or image" in check(project, text, test="c.csv").reason


WRITER = """
import os, shutil, sqlite3, sys
from pathlib import Path
import cv2, joblib, pandas as pd, torch
outside = Path(sys.argv[1])
joblib.dump(X, "model.bin")
assert (joblib.load("model.bin") == X).all()
torch.save(1, "out/weights.pt")
assert cv2.imwrite("out/plot.png", np.zeros((2, 2), np.uint8))
np.save(Path(__file__).resolve().parent / "new.npy", X)
pd.DataFrame(X).to_csv(outside / "table.csv")
open("../table.csv", "a").write("more")
os.replace("linked.csv", "moved.csv")
shutil.rmtree("old")
os.makedirs("old/deep")
with sqlite3.connect("runs.db") as runs:
    runs.execute("create table runs (score)")
"""


def test_no_run_changes_the_users_files(project, tmp_path):
    for name in ["table.csv", *(f"work/{one}" for one in ["model.bin", "old/deep/notes"])]:
        project.write(name, "precious")
    for name in ["weights.pt", "plot.png"]:
        project.write(f"work/out/{name}", "precious")
    Path("work/linked.csv").symlink_to(tmp_path / "table.csv")
    sqlite3.connect("work/runs.db").close()
    project.write("work/train.py", START + LEAK + WRITER + END)
    before = snapshot(tmp_path)
    assert find_leaks("work/train.py", [str(tmp_path)], cwd="work").verdict == "leak"
    assert snapshot(tmp_path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")
def test_the_kernel_stops_compiled_code_that_the_sandbox_cannot_see(project):
    import ctypes

    if ctypes.CDLL(None).syscall(444, None, 0, 1) < 1:
        pytest.skip("this kernel has no Landlock")
    project.write("data.txt", "precious")
    check(project, "import ctypes\nctypes.CDLL(None).creat(b'data.txt', 0)\n" + START + END)
    assert Path("data.txt").read_text() == "precious"


def snapshot(folder):
    paths = [Path(parent, name) for parent, *kinds in os.walk(folder) for k in kinds for name in k]
    return {path: path.is_file() and path.read_bytes() for path in paths}
