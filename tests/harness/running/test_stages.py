import subprocess
import sys

import pytest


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
    assert {row["metrics"]["value"]["mean"] for row in project.tables()["main"]} == {
        2 * sum(range(200))
    }
    project.run("bench", "coins.py", "--profile", "standard")
    assert project.calls() == ["stage"] * 4


def test_stages_that_only_look_alike_share_no_value(project):
    project.suite("""
        import pandas as pd

        @stage()
        def month(frame):
            return int(frame.index.month[0])

        def adding(amount):
            return stage()(lambda x: x + amount)

        def frame(start):
            return pd.DataFrame({"a": [1.0]}, index=pd.date_range(start, periods=1))

        @suite.experiment(seeds=1)
        def main():
            months = 100 * month(frame("2020-01-01")) + 10 * month(frame("2020-07-01"))
            return {"value": Exact(months + adding(1)(0) + adding(2)(0))}
    """)
    project.run("bench", "coins.py")
    assert project.value() == 173


def test_a_value_that_cannot_be_stored_is_still_returned(project):
    project.suite("""
        @stage()
        def doubler():
            return lambda x: 2 * x

        @suite.experiment(seeds=2)
        def main():
            return {"value": Exact(doubler()(2))}
    """)
    assert project.run("bench", "coins.py").status == 0
    assert project.value() == 4


@pytest.mark.skipif(sys.platform == "win32", reason="no limit on open files to lower")
def test_hundreds_of_stages_hold_no_file_descriptors(project):
    project.suite("""
        import resource

        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

        @stage()
        def features(index):
            return np.full(2000, index, float)

        @suite.experiment(seeds=2)
        def main():
            kept = [features(index) for index in range(200)]
            log("ran")
            return {"value": Exact(sum(array[0] for array in kept))}
    """)
    subprocess.run([sys.executable, "-m", "claimbench", "bench", "coins.py"], check=True)
    assert project.value() == sum(range(200))
