import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import distributed
import pytest

SUITE = """
    import os, time

    @suite.experiment(numbers, grid={"level": [0.6, 0.8]}, seeds=6)
    def noisy(data, seed, level):
        log(f"{os.getpid()}:{os.environ.get('OMP_NUM_THREADS')}")
        if seed == 2 and os.path.exists("kill"):
            os.remove("kill")
            os.kill(os.getpid(), 9)
        return {"accuracy": np.random.random(1000) < level}

    @suite.experiment(seeds=2)
    def timing():
        return {"seconds": timed(lambda: log(f"timed:{os.getpid()}"), repeats=1, warmup=0)}
"""


def rows(out="reports/latest"):
    return json.loads(Path(out, "coins.json").read_text())["tables"][0]["rows"]


def test_jobs_give_the_serial_numbers_and_leave_timings_to_the_bench(project):
    project.suite(SUITE)
    project.run("bench", "coins.py", "--no-cache", "--out", "serial")
    (own_timing,) = {call for call in project.calls() if call.startswith("timed")}
    assert project.run("bench", "coins.py", "--jobs", 2).status == 0
    calls = project.calls()
    assert rows() == rows("serial")
    assert calls[12:] == [own_timing] * 2
    assert not any(call.startswith(own_timing.removeprefix("timed:")) for call in calls)
    assert not any(call.endswith(":None") for call in calls[:12])
    project.run("bench", "coins.py")
    assert project.calls() == []


def test_a_failure_in_a_worker_costs_only_its_row(project):
    project.suite(SUITE.replace("< level}", "< level + 0 / (level - 0.8)}"))
    finished = project.run("bench", "coins.py", "--jobs", 2, "--only", "noisy")
    assert finished.status == 2
    assert "ZeroDivisionError" in finished.err
    assert [row["seeds"] for row in rows()] == [6, 0]


@pytest.fixture
def cluster(project):
    """A scheduler and two workers, in a folder apart from the bench's."""
    Path("remote").mkdir()
    dask, shared = [sys.executable, "-m", "dask"], ["--scheduler-file", "address.json"]
    shared += ["--host", "127.0.0.1", "--no-dashboard"]
    commands = [["scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"]]
    commands += [["worker", "--nthreads", "1", "--no-nanny"]] * 2
    processes = [
        subprocess.Popen([*dask, *one, *shared], cwd="remote", stderr=subprocess.DEVNULL)
        for one in commands
    ]
    try:
        with distributed.Client(scheduler_file="remote/address.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_loses_no_run_and_counts_none_twice(project, cluster):
    address, workers = cluster
    project.suite(SUITE)
    project.run("bench", "coins.py", "--no-cache", "--out", "serial")
    project.calls()
    Path("remote/kill").touch()
    assert project.run("bench", "coins.py", "--scheduler", address).status == 0
    assert Counter(worker.poll() for worker in workers) == {None: 1, -9: 1}
    assert rows() == rows("serial")
    assert all(call.startswith("timed") for call in project.calls())
    assert len(list(Path(".claimbench/runs").iterdir())) == 14
    assert not Path("remote/.claimbench").exists()
