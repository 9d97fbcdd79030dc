import json
from pathlib import Path

import pytest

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
        ("pd.DataFrame({'x': ['a']})", "pd.DataFrame({'x': ['b']})", 1, 'got "b"'),
        ("[1_700_000_000]", "[1_700_000_001]", 1, "expected 1700000000, got 1700000001"),
        ("[{'score': 0.99}]", "[{'score': 0.991}]", 0, "matches"),
        ("1", "{}", 2, "nothing to compare"),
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


def write_format_1(kind, lines, shape=()):
    FILE.parent.mkdir(parents=True)
    piece = {"kind": kind, "lines": lines, "shape": shape}
    FILE.write_text(json.dumps({"pieces": {"output": piece}, "format": 1}))


@pytest.mark.parametrize(
    ("piece", "unchanged", "changed"),
    [
        (("text", ["\"{'score': 0.5}\""]), "[{'score': 0.5}]", "[{'score': 0.6}]"),
        (("text", ['"1"', '"a"']), "[1, 'a']", "[[1], 'a']"),
        (("floats", ["1.0", "0.5"], [2]), "[1, 0.5]", "[2, 0.5]"),
        (("integers", ["-1"], [1]), "np.array([2**64 - 1], 'u8')", "np.array([2**64 - 2], 'u8')"),
        (
            ("text", ['"2020-01-01T00:00:00.000000000"']),
            "np.array(['2020-01-01'], 'M8[us]')",
            "np.array(['2020-01-02'], 'M8[us]')",
        ),
    ],
)
def test_a_format_1_file_keeps_its_meaning_until_it_is_upgraded(project, piece, unchanged, changed):
    write_format_1(*piece)
    project.suite(pinned(changed))
    assert project.run("golden", "coins.py").status == 1
    project.suite(pinned(unchanged))
    finished = project.run("golden", "coins.py")
    assert (finished.status, "format 1" in finished.out) == (0, True)
    project.run("golden", "coins.py", "--update")
    assert project.run("golden", "coins.py").out.split() == ["matches", "coins/output"]


def test_a_format_1_file_may_hold_any_object_as_text(project):
    write_format_1("text", ['"slice(None, 1, None)"'])
    for expression, status in [("slice(1)", 0), ("slice(2)", 2)]:
        project.suite(pinned(expression))
        assert project.run("golden", "coins.py").status == status


@pytest.mark.parametrize("kind", ["integers", "floats", "values"])
def test_a_damaged_file_is_named(project, kind):
    write_format_1(kind, ["1", "<<<<<<< HEAD"], [2])
    project.suite(pinned("[1, 2]"))
    finished = project.run("golden", "coins.py")
    assert (finished.status, "is damaged" in finished.out) == (2, True)
