import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from claimbench import Detail, Split, digest
from claimbench.running.store import Run, Store
from claimbench.suite.metrics import read_outputs
from claimbench.support.environment import current_environment

BENCH = [sys.executable, "-m", "claimbench", "bench", "coins.py"]


def tables(out="reports/latest"):
    return [table["rows"] for table in json.loads(Path(out, "coins.json").read_text())["tables"]]


def value():
    return tables()[0][0]["metrics"]["value"]["mean"]


def experiment_returning(expression, preamble=""):
    return f"""
import importlib, subprocess, sys
from pathlib import Path
{preamble}

@suite.experiment(numbers, seeds=2)
def main(data):
    log("ran")
    return {{"value": Exact(float({expression}))}}
"""


STAGED = "@stage()\ndef shared():\n    return Path('level.txt').read_text()"


@pytest.mark.parametrize(
    ("expression", "preamble", "edited", "template"),
    [
        ("helper.LEVEL", "import helper", "helper.py", "LEVEL = {}"),
        ("outer.LEVEL", "import outer", "package/inner.py", "LEVEL = {}"),
        (
            "lazy()",
            "def lazy():\n    import helper\n    return helper.LEVEL",
            "helper.py",
            "LEVEL = {}",
        ),
        ("importlib.import_module('hel' + 'per').LEVEL", "", "helper.py", "LEVEL = {}"),
        ("Path('level.txt').read_text()", "", "level.txt", "{}"),
        ("LEVELS[0]", "LEVELS = [Path('level.txt').read_text()]", "level.txt", "{}"),
        ("shared()", STAGED, "level.txt", "{}"),
        (
            "subprocess.check_output([sys.executable, '-B', 'script.py'])",
            "",
            "helper.py",
            "LEVEL = {}",
        ),
    ],
    ids=["import", "nested", "lazy", "computed", "file", "file at load", "stage", "command"],
)
def test_editing_what_an_experiment_uses_reruns_it(project, expression, preamble, edited, template):
    project.write("outer.py", "from package import LEVEL")
    project.write("package/__init__.py", "from .inner import LEVEL")
    project.write("script.py", "import helper; print(helper.LEVEL)")
    project.suite(experiment_returning(expression, preamble))
    for level in (1, 2):
        project.write(edited, template.format(level))
        assert project.run("bench", "coins.py").status == 0
        assert (value(), project.calls()) == (level, ["ran", "ran"])
    project.run("bench", "coins.py")
    assert (value(), project.calls()) == (2, [])


def test_comments_and_unrelated_files_rerun_nothing(project):
    project.suite(experiment_returning("1"))
    project.run("bench", "coins.py")
    project.calls()
    project.suite(experiment_returning("1") + "# a comment")
    project.write("unrelated.py", "x = 1")
    project.run("bench", "coins.py")
    assert project.calls() == []
    project.run("bench", "coins.py", "--no-cache")
    assert project.calls() == ["ran", "ran"]


def test_changed_data_reruns(project, monkeypatch):
    project.suite("""
        import os

        @suite.dataset
        def outside():
            return Split([1], [float(os.environ["ROW"])], [0], [0])

        @suite.experiment(outside, seeds=1)
        def main(data):
            return {"value": Exact(data.x_test[0])}
    """)
    for row in (1.0, 1.0 + 1e-12):
        monkeypatch.setenv("ROW", repr(row))
        project.run("bench", "coins.py")
        assert value() == row


def test_a_stage_runs_once_for_each_content_and_never_inside_a_timing(project):
    project.suite("""
        @stage()
        def shared(x):
            log("stage")
            return x.copy()

        @suite.experiment(numbers, grid={"cell": [1, 2]}, seeds=2)
        def main(data, cell):
            mine = shared(data.x_train)
            total = mine.sum() + data.x_train.sum()
            mine += 1
            data.x_train[:] = 0
            return {"value": Exact(total)}

        @suite.experiment(numbers, seeds={"standard": 1})
        def clock(data):
            return {"seconds": timed(lambda: shared(data.x_train), repeats=2, warmup=1)}
    """)
    project.run("bench", "coins.py")
    assert project.calls() == ["stage"]
    assert {row["metrics"]["value"]["mean"] for row in tables()[0]} == {2 * sum(range(200))}
    project.run("bench", "coins.py", "--profile", "standard")
    assert project.calls() == ["stage"] * 3


NOISY = """
    import os, signal

    @suite.experiment(numbers, grid={"level": [0.7, 0.8]}, seeds=3)
    def main(data, seed, level, workdir):
        if (seed, level) == (1, 0.8) and os.path.exists("kill"):
            os.remove("kill")
            (workdir / "checkpoint").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        log("resumed" if (workdir / "checkpoint").exists() else "ran")
        return {"accuracy": np.random.random(1000) < level}
"""


def test_a_killed_bench_resumes_with_the_same_numbers(project):
    project.suite(NOISY)
    Path("kill").touch()
    assert subprocess.run(BENCH).returncode == -signal.SIGKILL
    assert project.calls() == ["ran"] * 3
    project.run("bench", "coins.py")
    assert project.calls() == ["resumed", "ran", "ran"]
    project.run("bench", "coins.py", "--no-cache", "--out", "whole")
    assert tables() == tables("whole")


def test_two_benches_at_once_agree(project):
    project.suite(NOISY)
    benches = [subprocess.Popen([*BENCH, "--out", out]) for out in ("a", "b")]
    assert [bench.wait() for bench in benches] == [0, 0]
    assert tables("a") == tables("b")


def test_a_damaged_run_is_recomputed(project):
    project.suite(experiment_returning("1"))
    project.run("bench", "coins.py")
    project.calls()
    next(Path(".claimbench/runs").iterdir()).write_text('{"format": 1, "exp')
    assert project.run("bench", "coins.py").status == 0
    assert project.calls() == ["ran"]


finite = st.floats(-1e100, 1e100)


@given(
    st.integers(1, 70).flatmap(lambda n: arrays(bool, n) | arrays(float, n, elements=finite)),
    finite,
    st.text(),
)
def test_the_store_returns_what_it_was_given(tmp_path_factory, examples, number, text):
    returned = {"examples": examples, "number": number, "text": text, "detail": Detail(examples)}
    outputs = read_outputs(returned, Split([], examples, None, None))
    run = Run("e", {"p": text}, 0, "data", "code", current_environment(), 1.0, outputs, format=1)
    folder = tmp_path_factory.mktemp("store")
    Store(folder).save_run("key", run)
    loaded = Store(folder).load_run("key")
    assert loaded == run
    assert np.array_equal(loaded.outputs.metrics["examples"].examples(), examples)


@pytest.mark.parametrize(
    "form", [np.array, pd.DataFrame, csr_array, np.ndarray.tolist, np.asfortranarray]
)
def test_a_fingerprint_follows_content(form):
    values = np.arange(6.0).reshape(2, 3)
    assert digest(form(values)) == digest(form(values.copy()))
    assert digest(form(values)) != digest(form(values.reshape(3, 2)))
    assert digest(form(values)) != digest(form(values * (1 + 1e-15)))
    assert digest(form(values), portable=True) == digest(form(values * (1 + 1e-15)), portable=True)


def test_a_stored_stage_keeps_its_large_arrays_and_their_flags(tmp_path):
    frozen, by_column = np.arange(3001.0), np.asfortranarray(np.arange(6006).reshape(3, -1))
    frozen.flags.writeable = False
    store = Store(tmp_path)
    store.save_stage("key", [frozen, by_column, np.ones(2)])
    first, second, small = store.load_stage("key")
    assert (first.tolist(), second.tolist()) == (frozen.tolist(), by_column.tolist())
    assert (first.flags.writeable, second.flags.f_contiguous, small.sum()) == (False, True, 2)
    second[...] = 0
    assert store.load_stage("key")[1].any()
