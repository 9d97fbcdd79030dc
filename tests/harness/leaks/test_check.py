"""`claimbench leaks` as a user meets it."""

import json
import os
import sqlite3
import sys
from pathlib import Path
from unittest import mock

import pytest

from claimbench import find_leaks
from claimbench.leaks.check import make_job
from claimbench.leaks.supervisor import supervise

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


def test_json_is_all_that_is_printed_and_arguments_reach_the_script(project):
    project.write("train.py", f"{START}import sys\nif sys.argv[1:] == ['--all']: {LEAK}{END}")
    finished = project.run("leaks", "train.py", "--json", "--", "--all")
    answer = json.loads(finished.out)
    assert (finished.status, answer["verdict"]) == (1, "leak")
    assert answer["findings"][0].keys() == {"kind", "file", "line", "message", "cell"}
    assert (answer["findings"][0]["cell"], answer["notes"]) == (None, [])
    assert answer["findings"][0]["line"] == 7
    finished = project.run("leaks", "train.py")
    assert finished.status == 0
    assert "45 test rows" in finished.out


def test_a_leak_in_the_users_module_is_placed_there(project):
    project.write("prep.py", "def centre(X):\n    return X - X.mean(axis=0)\n")
    finding = check(project, f"{START}import prep\nX = prep.centre(X)\n{END}").findings[0]
    assert (finding.file, finding.line) == (str(Path("prep.py").resolve()), 2)


def test_a_notebook_is_placed_by_cell(project):
    sources = [f"%matplotlib inline\nfiles = !ls\n{START}X?", f"\n%%time\n{LEAK}display(X)", END]
    cells = [{"cell_type": "markdown", "source": "# Wine"}]
    cells += [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    project.write("wine.ipynb", json.dumps({"cells": cells}))
    (finding,) = find_leaks("wine.ipynb").findings
    assert (finding.cell, finding.line) == (3, 3)


def test_a_folder_gives_one_table_and_a_module_is_checked_with_its_script(project):
    project.write("class/ann/prep.py", "def centre(X):\n    return X - X.mean(axis=0)\n")
    project.write("class/ann/train.py", f"{START}import prep\nX = prep.centre(X)\n{END}")
    project.write("class/b|b.py", START + END)
    project.write("class/cy.ipynb", "not JSON")
    finished = project.run("leaks", "class")
    rows = [[cell.strip() for cell in row.split(" | ")] for row in finished.out.splitlines()[2:]]
    assert [row[:2] for row in rows] == [
        ["| ann/train.py", "leak"],
        ["| b\\|b.py", "clean"],
        ["| cy.ipynb", "undecided"],
    ]
    assert (rows[0][2], finished.status) == ("preprocessing at prep.py, line 2", 1)


def test_each_run_starts_afresh_on_macos(project):
    project.write("train.py", START + LEAK + END)
    with mock.patch.object(sys, "platform", "darwin"):
        job = make_job("train.py")
    assert job.start_method == "spawn"
    assert [finding.line for finding in supervise(job, Path.cwd()).findings] == [6]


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
    for name in ["table.csv", *(f"work/{name}" for name in ["model.bin", "old/deep/notes"])]:
        project.write(name, "precious")
    for name in ["weights.pt", "plot.png"]:
        project.write(f"work/out/{name}", "precious")
    Path("work/linked.csv").symlink_to(tmp_path / "table.csv")
    sqlite3.connect("work/runs.db").close()
    project.write("work/train.py", START + LEAK + WRITER + END)
    before = snapshot(tmp_path)
    assert find_leaks("work/train.py", [str(tmp_path)], cwd="work").verdict == "leak"
    assert snapshot(tmp_path) == before


def test_a_data_file_is_altered_only_in_the_mirror(check_script, tmp_path):
    rows = "".join(f"{n % 7 + n / 50},{n % 2}\n" for n in range(60))
    (tmp_path / "real.csv").write_text(rows)
    (tmp_path / "data.csv").symlink_to(tmp_path / "real.csv")
    read = (
        f"X = np.loadtxt({str(tmp_path / 'data.csv')!r}, delimiter=','); X, y = X[:, :1], X[:, 1]\n"
    )
    (tmp_path / "train.py").write_text(START + read + LEAK + END)
    before = snapshot(tmp_path)
    assert check_script(tmp_path / "train.py").verdict == "leak"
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
