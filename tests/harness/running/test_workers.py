import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import distributed
import psutil
import pytest

SUITE = """
    import os, time

    @suite.experiment(numbers, grid={"level": [0.6, 0.8]}, seeds=6)
    def noisy(data, seed, level):
        log(f"{os.getpid()}:{os.environ.get('OMP_NUM_THREADS')}")
        if seed == 2 and os.path.exists("kill"):
            os.remove("kill")
            os.kill(os.getppid(), 9)  # Dask's worker, as if its machine were lost
            time.sleep(60)
        return {"accuracy": np.random.random(1000) < level}

    @suite.experiment(seeds=2)
    def timing():
        return {"seconds": timed(lambda: log(f"timed:{os.getpid()}"), repeats=1, warmup=0)}
"""


def rows(out="reports/latest"):
    return json.loads(Path(out, "coins.json").read_text())["tables"][0]["rows"]


def test_jobs_give_the_serial_numbers_and_take_timings_last_and_alone(project):
    project.suite(SUITE, inputs=[])
    project.run("bench", "coins.py", "--no-cache", "--out", "serial")
    project.calls()
    assert project.run("bench", "coins.py", "--jobs", 2).status == 0
    calls = project.calls()
    assert rows() == rows("serial")
    assert [call.startswith("timed") for call in calls] == [False] * 12 + [True] * 2
    assert not any(call.endswith(":None") for call in calls[:12])
    project.run("bench", "coins.py")
    assert project.calls() == []


FAULTY = """
    import ctypes, os, subprocess, sys, time

    @suite.experiment(grid={"fault": ["none", "killed", "segfault", "hang", "after"]}, seeds=2)
    def main(fault, workdir):
        if fault == "killed":
            os.kill(os.getpid(), 9)
        if fault == "segfault":
            ctypes.string_at(0)
        if fault == "hang":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            log(f"{os.getpid()} {child.pid}")
            child.wait()
        return {"value": Exact(1)}
"""


def have_ended(pids):
    def is_running(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return wait_for(lambda: not any(map(is_running, pids)))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.skipif(sys.platform == "win32", reason="uses signals")
def test_a_run_that_crashes_or_hangs_costs_only_its_row(project):
    project.suite(FAULTY)
    finished = project.run("bench", "coins.py", "--timeout", 3)
    assert finished.status == 2
    assert [row["seeds"] for row in rows()] == [2, 0, 0, 0, 2]
    for fault, cause in {"killed": "SIGKILL", "segfault": "SIGSEGV", "hang": "--timeout 3"}.items():
        assert re.search(f"fault={fault}: seed 0 .*{cause}", finished.err)
    assert have_ended(project.calls())


@pytest.mark.skipif(sys.platform == "win32", reason="uses signals")
@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_workers_end_with_their_bench(project, ending):
    project.suite(FAULTY.replace('"none", "killed", "segfault", ', ""))
    command = [sys.executable, "-m", "claimbench", "bench", "coins.py", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bench:
        assert wait_for(lambda: Path("calls.log").exists() and Path("calls.log").read_text())
        getattr(bench, ending)()
        assert have_ended(project.calls())
        assert ("--jobs 2 --resume" in bench.stderr.read()) == (ending == "terminate")


def test_a_failure_in_a_worker_costs_only_its_row(project):
    project.suite(SUITE.replace("< level}", "< level + 0 / (level - 0.8)}"))
    finished = project.run("bench", "coins.py", "--jobs", 2, "--only", "noisy")
    assert finished.status == 2
    assert "ZeroDivisionError" in finished.err
    assert [row["seeds"] for row in rows()] == [6, 0]


@pytest.fixture
def cluster(project, request):
    """A scheduler and some workers, in a folder apart from the bench's."""
    Path("remote").mkdir()
    dask, shared = [sys.executable, "-m", "dask"], ["--scheduler-file", "address.json"]
    shared += ["--host", "127.0.0.1", "--no-dashboard"]
    commands = [["scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"]]
    commands += [["worker", "--nthreads", "1", nanny] for nanny in request.param]
    processes = [
        subprocess.Popen([*dask, *one, *shared], cwd="remote", stderr=subprocess.DEVNULL)
        for one in commands
    ]
    try:
        with distributed.Client(scheduler_file="remote/address.json", timeout=120) as client:
            client.wait_for_workers(len(request.param), timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("cluster", [["--no-nanny"] * 2], indirect=True)
def test_a_cluster_that_loses_a_worker_loses_no_run_and_counts_none_twice(project, cluster):
    address, workers = cluster
    project.suite(SUITE, inputs=[])
    project.run("bench", "coins.py", "--no-cache", "--out", "serial")
    project.calls()
    Path("kill").touch()
    assert project.run("bench", "coins.py", "--scheduler", address).status == 0
    assert Counter(worker.poll() for worker in workers) == {None: 1, -9: 1}
    assert rows() == rows("serial")
    assert len(list(Path(".claimbench/runs").iterdir())) == 14
    assert not Path("remote/.claimbench").exists()


@pytest.mark.parametrize("cluster", [["--nanny"]], indirect=True)
def test_a_cluster_runs_todays_code_and_settings_and_gets_no_other_secret(
    project, cluster, monkeypatch
):
    project.suite("""
        import os
        import helper

        SETTING = int(open("setting.txt").read())

        @suite.experiment(seeds=1)
        def main():
            assert "TOK" + "EN" not in os.environ
            return {"value": Exact(helper.LEVEL + SETTING + int(os.environ["RATE"]))}
    """)
    monkeypatch.setenv("TOKEN", "secret")
    for level in (1, 2):
        project.write("helper.py", f"LEVEL = {100 * level}")
        project.write("setting.txt", str(10 * level))
        monkeypatch.setenv("RATE", str(level))
        assert project.run("bench", "coins.py", "--scheduler", cluster[0]).status == 0
        assert project.value() == 111 * level
