import subprocess
import sys
import time
from pathlib import Path

import pytest

SUITE = """
    import time

    def spend(name, minutes):
        log(name)
        time.clock_for_tests[0] += 60 * minutes

    @suite.experiment(seeds=2, priority=1)
    def side():
        spend("side", 1)
        return {"value": Exact(1)}

    @suite.experiment(seeds=3)
    def main(seed):
        spend(f"main{seed}", 4)
        return {"value": Exact(seed)}
"""


@pytest.fixture
def clock(monkeypatch):
    """Time passes only when an experiment spends it."""
    now = [0.0]
    monkeypatch.setattr(time, "clock_for_tests", now, raising=False)
    for name in ("monotonic", "perf_counter"):
        monkeypatch.setattr(time, name, lambda: now[0])


def test_no_run_is_started_that_would_overrun_and_resume_does_the_rest(project, clock):
    project.suite(SUITE)
    finished = project.run("bench", "coins.py", "--minutes", 10)
    assert (finished.status, project.calls()) == (0, ["main0", "main1"])
    assert "3 of 5 runs did not fit" in finished.err
    assert project.tables()["main"][0]["seeds"] == 2
    assert "not fit" not in project.run("bench", "coins.py", "--minutes", 10, "--resume").err
    assert project.calls() == ["main2", "side", "side"]


def test_the_last_reports_durations_are_known_from_the_start(project, clock):
    project.suite(SUITE)
    project.run("bench", "coins.py")
    project.calls()
    project.run("bench", "coins.py", "--minutes", 3)
    assert project.calls() == ["side", "side"]


@pytest.mark.skipif(sys.platform == "win32", reason="uses signals")
def test_records_are_there_even_if_the_bench_is_killed(project):
    project.suite("""
        import os

        @suite.experiment(seeds=3)
        def main(seed):
            if seed == 1:
                os.kill(os.getpid(), 9)
            return {"value": Exact(7)}
    """)
    subprocess.run([sys.executable, "-m", "claimbench", "bench", "coins.py", "--minutes", "9"])
    assert not Path("reports/latest/coins.json").exists()
    assert project.run("report", "coins.py").status == 0
    assert project.value() == 7
