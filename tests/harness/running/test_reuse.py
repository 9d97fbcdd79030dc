"""A run is reused only where the suite says what it depends on, or the user asks to resume."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from claimbench import read_report, run_bench

BENCH = [sys.executable, "-m", "claimbench", "bench", "coins.py"]


def experiment_returning(expression, preamble=""):
    return f"""
import importlib, os, subprocess, sys
from pathlib import Path
{preamble}

@suite.experiment(numbers, seeds=2)
def main(data):
    log("ran")
    return {{"value": Exact(float({expression}))}}
"""


STAGED = "@stage()\ndef shared():\n    return {}"


@pytest.mark.parametrize("through", ["os.environ['LEVEL']", "shared()"])
def test_by_default_nothing_outlives_its_bench(project, monkeypatch, through):
    project.suite(experiment_returning(through, STAGED.format("os.environ['LEVEL']")))
    for level, options in [(1, []), (2, []), (3, ["--resume"])]:
        monkeypatch.setenv("LEVEL", str(level))
        assert "reused" not in project.run("bench", "coins.py", *options).out
        assert (project.value(), project.calls()) == (level, ["ran", "ran"])


READ = "Path('data/level.txt').read_text()"
COMMAND = "subprocess.check_output([sys.executable, '-B', 'jobs/script.py'])"
EDITS = {
    "import": ("helper.LEVEL", "import helper", "helper.py", "LEVEL = {}"),
    "nested": ("outer.LEVEL", "import outer", "package/inner.py", "LEVEL = {}"),
    "computed": ("importlib.import_module('hel' + 'per').LEVEL", "", "helper.py", "LEVEL = {}"),
    "command": (COMMAND, "", "jobs/script.py", "print({})"),
    "input": (READ, "", "data/level.txt", "{}"),
    "input at load": ("LEVEL", f"LEVEL = {READ}", "data/level.txt", "{}"),
    "input of a stage": ("shared()", STAGED.format(READ), "data/level.txt", "{}"),
}


@pytest.mark.parametrize(("expression", "preamble", "edited", "text"), EDITS.values(), ids=EDITS)
def test_declared_runs_are_reused_until_source_or_input_changes(
    project, expression, preamble, edited, text
):
    __import__("claimbench_reference")  # an older module that the suite does not use
    project.write("outer.py", "from package import LEVEL")
    project.write("package/__init__.py", "from .inner import LEVEL")
    project.write("data/other.txt", "")
    project.suite(experiment_returning(expression, preamble), inputs=["data"])
    for level in (1, 2):
        project.write(edited, text.format(level))
        os.utime(edited, (0, 0))  # only the content tells the versions apart
        assert project.run("bench", "coins.py").status == 0
        assert (project.value(), project.calls()) == (level, ["ran", "ran"])
    assert "2 of 2 runs were reused" in project.run("bench", "coins.py").out
    assert (project.value(), project.calls()) == (2, [])
    assert "of which 2 were reused" in Path("reports/latest/coins.md").read_text()


def test_comments_and_a_move_of_the_project_rerun_nothing(project, monkeypatch, tmp_path_factory):
    project.write("data/level.txt", "1")
    project.suite(experiment_returning(READ), inputs=["data"])
    project.run("bench", "coins.py")
    project.calls()
    project.suite(experiment_returning(READ) + "# a comment", inputs=["data"])
    monkeypatch.chdir(shutil.move(Path.cwd(), tmp_path_factory.mktemp("moved")))
    project.run("bench", "coins.py")
    assert project.calls() == []
    project.run("bench", "coins.py", "--no-cache")
    assert project.calls() == ["ran", "ran"]


def test_changed_data_reruns(project, monkeypatch):
    body = """
        import os

        @suite.dataset
        def outside():
            return Split([1], [float(os.environ["ROW"])], [0], [0])

        @suite.experiment(outside, seeds=1)
        def main(data):
            return {"value": Exact(data.x_test[0])}
    """
    project.suite(body, inputs=[])
    for row in (1.0, 1.0 + 1e-12):
        monkeypatch.setenv("ROW", repr(row))
        project.run("bench", "coins.py")
        assert project.value() == row


def test_a_missing_input_is_named(project):
    project.suite(experiment_returning("1"), inputs=["dtaa"])
    finished = project.run("bench", "coins.py")
    assert (finished.status, project.calls()) == (2, [])
    assert "dtaa, which is missing" in finished.err


def test_a_run_whose_input_changed_under_it_is_not_stored(project):
    project.write("data/level.txt", "1")
    edit = "os.path.exists('edit') and Path('data/level.txt').write_text('2') and 0"
    project.suite(experiment_returning(f"{edit} or {READ}"), inputs=["data"])
    Path("edit").touch()
    assert "level.txt changed while coins ran" in project.run("bench", "coins.py").err
    Path("edit").unlink()
    project.write("data/level.txt", "1")
    project.run("bench", "coins.py")
    assert project.value() == 1


def test_two_suites_never_share_a_run(project):
    project.write(
        "pair.py",
        """
        from claimbench import Exact, Suite

        def with_value(name, value):
            suite = Suite(name, inputs=[])
            suite.experiment(seeds=1, id="main")(lambda: {"value": Exact(value)})
            return suite

        a, b = with_value("a", 1), with_value("b", 2)
        """,
    )
    reports = run_bench("pair.py").reports
    assert [report.tables[0].rows[0].metrics["value"].mean for report in reports] == [1, 2]


@pytest.fixture
def package(project, monkeypatch):
    """An installed package of the user's, which this process has already imported."""
    project.write("src/mypackage/__init__.py", "from .inner import level")
    project.write("src/mypackage/inner.py", "def level(): return 1")
    project.suite(experiment_returning("mypackage.level()", "import mypackage"), inputs=[])
    monkeypatch.syspath_prepend(Path("src").resolve())
    __import__("mypackage")
    yield
    for name in ("mypackage", "mypackage.inner"):
        sys.modules.pop(name, None)


def test_a_package_that_was_edited_since_its_import_is_imported_again(project, package):
    for level in (2, 3):
        project.write("src/mypackage/inner.py", f"def level(): return {level}")
        run_bench("coins.py")
        assert project.value() == level
    assert run_bench("coins.py").reports[0].reused == 2


def test_a_suite_object_with_old_code_in_memory_stores_nothing(project, package):
    suite = runpy.run_path("coins.py")["suite"]
    project.write("src/mypackage/inner.py", "def level(): return 2")
    assert "changed after this process loaded" in run_bench(suite).warnings[0]
    run_bench("coins.py")
    assert project.value() == 2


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


@pytest.mark.skipif(sys.platform == "win32", reason="uses signals")
@pytest.mark.parametrize(
    ("inputs", "options", "calls"),
    [
        ([], [], ["resumed", "ran", "ran"]),
        (None, ["--resume"], ["resumed", "ran", "ran"]),
        (None, [], ["ran"] * 6),
    ],
    ids=["declared", "asked", "unasked"],
)
def test_a_killed_bench_resumes_only_if_declared_or_asked(project, inputs, options, calls):
    project.suite(NOISY, inputs=inputs)
    Path("kill").touch()
    assert subprocess.run(BENCH).returncode == -signal.SIGKILL
    assert project.calls() == ["ran"] * 3
    subprocess.run([*BENCH, *options], check=True)
    assert project.calls() == calls
    project.run("bench", "coins.py", "--no-cache", "--out", "whole")
    assert project.tables() == project.tables("whole")


def test_a_second_bench_says_that_it_waits_and_then_agrees(project):
    body = """
        import os, time

        @suite.experiment(numbers, seeds=2)
        def main(data):
            print("running", flush=True)
            while not os.path.exists("go"):
                time.sleep(0.05)
            return {"accuracy": np.random.random(1000) < 0.7}
    """
    project.suite(body)
    with subprocess.Popen([*BENCH, "--out", "a"], stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        with subprocess.Popen([*BENCH, "--out", "b"], stderr=subprocess.PIPE, text=True) as second:
            said = second.stderr.readline()
            Path("go").touch()
            assert [first.wait(), second.wait()] == [0, 0]
    assert said.startswith("Waiting for another bench of coins")
    assert project.tables("a") == project.tables("b")


def test_a_damaged_run_is_recomputed(project):
    project.suite(experiment_returning("1"), inputs=[])
    project.run("bench", "coins.py")
    project.calls()
    next(Path(".claimbench/runs").iterdir()).write_text('{"format": 1, "exp')
    assert project.run("bench", "coins.py").status == 0
    assert project.calls() == ["ran"]


def test_report_names_the_tables_whose_code_has_changed(project):
    table = "import helper\n\ndef add_to(suite):\n    suite.experiment(id={!r})(lambda: {{'a': 1}})"
    project.write("first.py", table.format("first"))
    project.write("second.py", table.format("second").removeprefix("import helper"))
    project.write("helper.py", "LEVEL = 1")
    project.suite("import first, second\nfirst.add_to(suite)\nsecond.add_to(suite)")
    project.run("bench", "coins.py")
    project.write("helper.py", "LEVEL = 1  # the same")
    assert project.run("report", "coins.py").err == ""
    project.write("helper.py", "LEVEL = 2")
    assert project.run("report", "coins.py").err.endswith("other code than today's: first.\n")
    assert [t.other_code for t in read_report("reports/latest/coins.json").tables] == [True, False]
    assert "other code than today's:** `first`." in Path("reports/latest/coins.md").read_text()


def test_a_script_that_was_saved_just_before_it_started_stores_its_runs(project):
    script = experiment_returning("helper.LEVEL", "import helper") + "\nrun_bench(suite)"
    project.suite(script, inputs=[])
    project.write("helper.py", "LEVEL = 1")
    for _ in range(2):
        subprocess.run([sys.executable, "coins.py"], check=True)
    assert project.calls() == ["ran", "ran"]
