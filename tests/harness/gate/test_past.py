import subprocess
import sys
from pathlib import Path

import pytest

SUITE = """
import numpy as np
from claimbench import Predictions, Split, Suite
from model import predict

suite = Suite("past")

@suite.dataset
def rows():
    x = np.loadtxt("data.txt")
    return Split([], x * {scale}, [], x > 0, test_ids=np.arange(len(x)))

@suite.experiment(rows, seeds=1)
def rule(data):
    open("scratch/ran.txt", "a").write("ran ")
    return Predictions(predict(data.x_test))

suite.gate(rule, "accuracy")
"""
MODEL = """
def predict(x):
    return x > float(open("threshold.txt").read())
"""


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], text=True)


@pytest.fixture
def repository(project, monkeypatch):
    """A committed src/ project, whose data has since been replaced."""
    project.write("suite.py", SUITE.format(scale=1))
    project.write("src/model.py", MODEL)
    project.write("threshold.txt", "0")
    project.write("data.txt", "1\n-1\n")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Start")
    project.write("data.txt", "\n".join(map(str, range(-500, 500))))
    project.write("scratch/ran.txt", "")
    monkeypatch.syspath_prepend("src")
    monkeypatch.delitem(sys.modules, "model", raising=False)
    return project


def test_a_commit_is_run_on_today_s_data_and_the_tree_is_left_alone(repository):
    before = git("status", "--porcelain", "--untracked-files=no"), git("worktree", "list")
    finished = repository.run("gate", "suite.py", "--against", "HEAD")
    assert (finished.status, "identical" in finished.out) == (0, True)
    assert (git("status", "--porcelain", "--untracked-files=no"), git("worktree", "list")) == before
    assert Path("scratch/ran.txt").read_text() == "ran "
    assert not Path("golden").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("src/model.py", MODEL.replace("x >", "x - 100 >")),
        ("threshold.txt", "100"),
        ("suite.py", SUITE.format(scale="np.where(x > 399, -1, 1)")),
    ],
    ids=["package", "setting", "data set function"],
)
def test_a_harmful_edit_fails_against_the_commit(repository, name, text):
    repository.write(name, text)
    finished = repository.run("gate", "suite.py", "--against", "HEAD")
    assert finished.status == 1
    assert "-10.00 points" in finished.out


def test_test_examples_that_only_today_s_code_gives_are_handed_to_the_commit(repository):
    repository.write(
        "suite.py", Path("suite.py").read_text().replace('"data.txt")', '"data.txt")[9:]')
    )
    finished = repository.run("gate", "suite.py", "--against", "HEAD")
    assert (finished.status, "identical" in finished.out) == (0, True)
    assert "Both sides ran on today's splits" in finished.out


def test_an_unknown_commit_is_named(repository):
    finished = repository.run("gate", "suite.py", "--against", "nowhere")
    assert finished.status == 2
    assert "--against nowhere needs a git repository that has that commit" in finished.err
