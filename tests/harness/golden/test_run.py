from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from claimbench.golden.snapshot import snapshot

FILE = Path("golden/coins/outputs/output.json")


def pinned(expression):
    return (
        f"import pandas as pd\n@suite.golden(rtol=0, atol=0.01)\ndef output(): return {expression}"
    )


@pytest.mark.parametrize(
    ("before", "after", "status", "message"),
    [
        ("np.eye(3)", "np.eye(3) + 0.005", 0, "matches"),
        ("[np.nan, np.inf]", "[np.nan, np.inf]", 0, "matches"),
        ("np.eye(3)", "np.diag([1, 1, 1.5])", 1, "at [2, 2]: expected 1.0, got 1.5"),
        ("[1.0, 2.0]", "[1.0, np.nan]", 1, "at [1]: expected 2.0, got nan"),
        ("np.zeros((2, 3))", "np.zeros((3, 2))", 1, "was floats [2, 3], is floats [3, 2]"),
        ("[1 + 1j]", "[1 + 2j]", 1, "imaginary"),
        ("'one\\ntwo'", "'one\\nthree'", 1, "+three"),
        ("{'a': 1, 'b': 2}", "{'a': 1}", 1, "b: no longer returned"),
        ("pd.DataFrame({'x': [1.0, 2]})", "pd.DataFrame({'x': [1.0, 3]})", 1, "column x: 1 of 2"),
        ("pd.DataFrame({'x': ['a']})", "pd.DataFrame({'x': ['b']})", 1, '+"b"'),
        ("1", "1 / 0", 2, "ZeroDivisionError"),
        ("1", "None", 2, "is None"),
        ("1", "np.zeros(2_000_000)", 2, "at most 1,000,000"),
    ],
)
def test_a_golden_shows_where_it_differs(project, before, after, status, message):
    project.suite(pinned(before))
    assert project.run("golden", "coins.py", "--update").status == 0
    recorded = FILE.read_bytes()
    project.suite(pinned(after))
    finished = project.run("golden", "coins.py")
    assert (finished.status, FILE.read_bytes()) == (status, recorded)
    assert message in finished.out


def test_a_missing_file_or_function_fails_until_accepted(project):
    for body in (pinned("1"), pinned("1").replace("output", "renamed")):
        project.suite(body)
        finished = project.run("golden", "coins.py")
        assert finished.status == 2
        assert "To accept: claimbench golden coins.py --update" in finished.out
        project.run("golden", "coins.py", "--update")
        assert project.run("golden", "coins.py").status == 0
    assert not FILE.exists()


@given(arrays(st.sampled_from(["f4", "f8", "i8", "u1", "?"]), array_shapes(min_dims=0, min_side=0)))
def test_a_snapshot_loses_nothing(array):
    restored = snapshot(array)["output"].array().astype(array.dtype)
    assert np.array_equal(restored, array, equal_nan=True)
