import datetime as dt
import enum
from dataclasses import dataclass
from decimal import Decimal

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array
from sklearn.svm import SVC

from claimbench import SuiteError
from claimbench.golden.comparison import differences
from claimbench.golden.pieces import Piece
from claimbench.golden.snapshot import snapshot

WOBBLE = 1e-12
ID = 2**60
NOON = pd.Timestamp("2020-01-01 12:00")
TIMES = pd.Series([NOON, pd.NaT])
NANOSECOND = pd.Timedelta(1, "ns")
Colour = enum.Enum("Colour", "RED BLUE")


@dataclass
class Box:
    label: str
    corners: object


def changes(before, after):
    stored = msgspec.json.decode(msgspec.json.encode(snapshot(before)), type=dict[str, Piece])
    return "\n".join(differences(stored, snapshot(after), rtol=1e-6, atol=1e-9))


# Each makes an output from an integer and a float.
OUTPUTS = {
    "records": lambda n, x: [{"id": n, "score": x, "label": "cat", "note": None}],
    "ragged lists": lambda n, x: [[x, x], [x], [], [n]],
    "ragged arrays": lambda n, x: [np.full((2, 2), x), np.full((2, 3), n)],
    "mixed numbers": lambda n, x: [n, x],
    "tuple": lambda n, x: ("cat", np.array([n]), np.array([x])),
    "dicts": lambda n, x: {"a": {"b": [{"c": (n, x)}], "d": None, "e": {}}},
    "dataclasses": lambda n, x: [Box("cat", np.array([x])), Box("dog", n)],
    "huge integers": lambda n, x: {"a": [10**400 + n, -1], "b": 2**70 + n, "c": x},
    "unsigned": lambda n, x: {"a": np.array([2**63 + n], np.uint64), "b": x},
    "fields": lambda n, x: np.array([(n, x)], [("id", "i8"), ("score", "f8")]),
    "masked": lambda n, x: [np.ma.array([n, 0], mask=[0, 1]), np.ma.array([x, 0], mask=[0, 1])],
    "sparse": lambda n, x: [csr_array([[n]]), csr_array([[x]])],
    "sets": lambda n, x: [{n, "a"}, x],
    "frame": lambda n, x: pd.DataFrame({"id": [n], "score": [x]}),
    "nullable": lambda n, x: pd.DataFrame(
        {"id": pd.array([n, None], "Int64"), "score": pd.array([x, None], "Float64")}
    ),
    "categorical": lambda n, x: pd.DataFrame({"id": pd.Categorical([n, None]), "score": x}),
    "cells": lambda n, x: pd.DataFrame({"vector": [np.full(2000, x)], "meta": [{"id": n}]}),
    "repeated columns": lambda n, x: pd.DataFrame([[n, x, 0]], columns=["a", "a", "a"]),
    "two levels": lambda n, x: pd.Series([x], pd.MultiIndex.from_tuples([("a", n)])),
    "frames in a list": lambda n, x: [pd.DataFrame({"a": [x]}, index=[n])],
    "keys that print alike": lambda n, x: {1: n, "1": x, "<1>": 0, "a.b": 0, "a": {"b": 0}},
    "dotted keys": lambda n, x: {"a.b": n, "a": {"b": 0}, "output": {"c": x}, "c": 0},
    "times": lambda n, x: [NOON + (n - ID) * NANOSECOND, x],
    "durations": lambda n, x: pd.DataFrame({"took": [n * NANOSECOND], "score": x}),
}


@pytest.mark.parametrize("kind", OUTPUTS)
def test_integers_match_exactly_and_floats_within_the_tolerance(kind):
    make = OUTPUTS[kind]
    assert not changes(make(ID, 0.5), make(ID, 0.5 + WOBBLE))
    assert changes(make(ID, 0.5), make(ID + 1, 0.5))
    assert changes(make(ID, 0.5), make(ID, 0.501))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (TIMES.dt.as_unit("ns"), TIMES.dt.as_unit("s")),
        (TIMES.dt.tz_localize("CET").dt.as_unit("ns"), TIMES.dt.tz_localize("CET").dt.as_unit("s")),
        ((TIMES - NOON.normalize()).dt.as_unit("ns"), (TIMES - NOON.normalize()).dt.as_unit("s")),
        ({NOON.as_unit("ns"): 1}, {NOON.to_pydatetime(): 1}),
        (np.array(["2020-01"], "M8[M]"), [dt.date(2020, 1, 1)]),
        (np.timedelta64(1, "D"), dt.timedelta(hours=24)),
        (pd.Series(["a", None], dtype=object), pd.Series(["a", None], dtype="string")),
        (pd.Series(["a", None], dtype=object), pd.Series(["a", np.nan], dtype="category")),
        (pd.Series([1, 2], dtype="Int32"), pd.Series([1, 2])),
        ([{"a": 1, "b": np.float32(0.5)}], [{"b": 0.5, "a": np.int8(1)}]),
        ([[1.0, 2.0]], np.array([[1.0, 2.0]])),
        ([True, False], np.array([True, False])),
        ([None, np.nan, np.inf, 0.5], [None, np.nan, np.inf, 0.5 + WOBBLE]),
    ],
)
def test_how_values_are_stored_changes_nothing(before, after):
    assert not changes(before, after)


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ([{"a": [1, 2]}], [{"a": [1, 3]}], "at [0].a[1]: expected 2, got 3"),
        ([{"a": 1}], [{"b": 1}], "at [0].a: no longer returned"),
        ([[1], []], [[1], [2, 3]], "expected a list of 0, got a list of 2"),
        ([1, "a"], ["1", "a"], 'expected 1, got "1"'),
        ([1, "a"], [1.0, "a"], "expected 1, got 1.0"),
        ([None, "a"], ["None", "a"], "expected null"),
        ([None, np.inf], [None, 1e308], "expected Infinity"),
        ({"a": 1, "b": {}}, {"a": 1}, "b: no longer returned"),
        (np.array([["a", "b"]]), np.array([[["a", "b"]]]), "a list of 2, got a list of 1"),
        (np.array([2**64 - 1], np.uint64), np.array([-1]), "expected 18446744073709551615"),
        (np.ma.array([1, 2], mask=[0, 1]), np.ma.array([1, 2], mask=[1, 0]), "got null"),
        (NOON, NOON.tz_localize("UTC"), "12:00 +0000"),
        (NOON.tz_localize("UTC"), NOON.tz_localize("UTC").tz_convert("CET"), "13:00 +0100"),
        (dict.fromkeys("ab").keys(), dict.fromkeys("ba").keys(), 'expected "a", got "b"'),
        (pd.DataFrame([[1]]).dtypes, pd.DataFrame([[1.0]]).dtypes, "<dtype> float64"),
        ([NOON], ["<time> 2020-01-01T12:00"], "<text>"),
        ([Decimal("0.1"), b"a", Colour.RED], [Decimal("0.2"), b"b", Colour.BLUE], "3 values"),
        (pd.Series([1]).rename_axis("day"), pd.Series([1]).rename_axis("week"), "index names"),
    ],
)
def test_a_change_is_located(before, after, message):
    assert message in changes(before, after)


@pytest.mark.parametrize(("library", "table"), [("polars", "from_pandas"), ("pyarrow", "table")])
def test_other_tables_are_compared_by_column(library, table):
    pytest.importorskip("pyarrow")
    convert = getattr(pytest.importorskip(library), table)

    def make(n=ID, x=0.5, name="id", time=NOON, unit="ns"):
        times = pd.Series([time, None]).dt.tz_localize("CET").dt.as_unit(unit)
        return convert(pd.DataFrame({name: pd.array([n, None], "Int64"), "x": x, "at": times}))

    assert not changes(make(), make(x=0.5 + WOBBLE, unit="us"))
    for changed in (make(n=ID + 1), make(x=0.6), make(name="key"), make(time=NOON + NANOSECOND)):
        assert changes(make(), changed)


def test_an_object_whose_text_hides_its_state_is_refused():
    with pytest.raises(SuiteError, match="model holds a SVC"):
        snapshot({"model": SVC()})


@pytest.mark.parametrize("large", [range(10**12), [np.zeros(600_000)] * 10_000])
def test_too_many_values_are_refused_before_all_are_read(large):
    with pytest.raises(SuiteError, match="at most 1,000,000"):
        snapshot(large)


@given(arrays(st.sampled_from(["f4", "f8", "i8", "u8", "?"]), array_shapes(min_dims=0, min_side=0)))
def test_a_snapshot_loses_nothing(array):
    restored = snapshot(array)["output"].array().astype(array.dtype)
    assert np.array_equal(restored, array, equal_nan=True)
