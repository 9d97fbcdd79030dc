import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from claimbench import Split, digest
from claimbench.support.fingerprint import content_hashes, row_hashes


def test_a_digest_is_what_format_1_stored():
    kinds = pd.Series(["a", None], [7, 9], object)
    frame = pd.DataFrame({"size": [0.5, 1.5], "kind": kinds, "count": [1, 2]}, index=[7, 9])
    split = Split(frame, frame, frame["count"], ["x", 2])
    assert digest(split, portable=True) == "32f19789b544c154d9fd9cf4"
    assert digest([], [None, True, b"a", "é'"], np.array(["a", "b"])) == "0d60e3bb211e205a44cea988"


def test_a_digest_of_a_read_only_view_follows_its_base():
    base = np.zeros(3)
    view = base[:]
    view.flags.writeable = False
    before = digest(view)
    base[0] = 1
    assert digest(view) != before


@pytest.mark.parametrize("form", [np.float32, np.asfortranarray, pd.DataFrame, csr_array])
def test_rows_hash_alike_in_any_container(form):
    values = np.random.default_rng(0).integers(-1, 2, (5000, 9))
    assert np.array_equal(content_hashes(form(values)), content_hashes(values))


def test_rows_have_equal_hashes_only_if_they_are_equal():
    values = np.random.default_rng(0).integers(0, 3, (200_000, 10))
    hashes = content_hashes(values)
    as_numbers = values @ 3 ** np.arange(10)
    assert (
        len(set(hashes)) == len(set(as_numbers)) == len(set(zip(hashes, as_numbers, strict=True)))
    )


@pytest.mark.parametrize(
    "examples",
    [
        ["a", "a\0", "", "\udc80", 1, "1", None, 1.5, (1, 2), 2**70, 2**70 + 1],
        np.array([2**63, 2**63 + 1], np.uint64),
        np.array([2**53, 2**53 + 1, -(2**53)]),
        [np.zeros(2), np.zeros(3), {"text": "a"}],
        pd.DataFrame({"at": pd.date_range("2020", periods=3, tz="UTC"), "kind": ["a", None, "a"]}),
        pd.DataFrame({"id": [2**60, 2**60 + 1], "size": [0.5, 0.5]}),
        pd.Series([1, None, 0], dtype="Int64"),
    ],
)
def test_distinct_examples_keep_distinct_hashes_in_any_order(examples):
    hashes = content_hashes(examples)
    assert len(set(hashes)) == len(examples)
    assert np.array_equal(content_hashes(examples[::-1]), hashes[::-1])


@pytest.mark.parametrize("examples", [["a", "b"], [1, 2], [0.5, np.nan], [True, False]])
def test_a_list_hashes_as_its_array_and_its_series_do(examples):
    for form in (np.array, pd.Series):
        assert np.array_equal(content_hashes(form(examples)), content_hashes(examples))


def test_repeats_are_numbered_whatever_their_order():
    hashes = row_hashes(["a", "b", "a", "a"])
    assert len(set(hashes)) == 4
    assert set(hashes) == set(row_hashes(["b", "a", "a", "a"])) > set(row_hashes(["a", "a"]))


@pytest.mark.parametrize(("unit", "gap"), [("ns", None), ("ms", np.nan), ("us", pd.NA)])
def test_row_hashes_are_what_baselines_store_under_any_pandas(unit, gap):
    times = pd.to_datetime(["2020-01-01 00:00:00.5", None]).as_unit(unit)
    frame = pd.DataFrame({"at": times, "kind": pd.Series(["a", gap], dtype=object), "size": [1, 2]})
    assert row_hashes(frame, [0.5, 1]).tolist() == [383520812514712757, 10383799647946261380]
