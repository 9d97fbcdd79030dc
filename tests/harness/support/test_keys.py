import collections
import functools
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.svm import SVC

from claimbench import DataError, Origin, Split
from claimbench.support.keys import cache_key


@dataclass
class Settings:
    note: str = field(compare=False)


def scaled_by(factor):
    return lambda x: x * factor


def constant_class(constant):
    class Constant:
        value = constant

    return Constant


def noted(value, note):
    value.attrs["note"] = note
    return value


def split(**extras):
    return Split([1], [2], [0], [1], **extras)


def assert_keys_follow_values(make):
    assert cache_key(make()[0]) == cache_key(make()[0])
    assert len({cache_key(value) for value in make()}) == len(make())


# Each makes values that are alike, and that code can tell apart.
LOOKALIKES = {
    "scalars": lambda: [1, 1.0, True, "1", b"1", np.int64(1), np.int32(1), np.array(1), Path("1")],
    "zeros": lambda: [0.0, -0.0, None, "None"],
    "containers": lambda: [[1], (1,), {1}, frozenset([1]), collections.deque([1]), range(1, 2)],
    "nesting": lambda: [[[1], 2], [1, [2]], [[1, 2]], ["1, 2"], [1, 2]],
    "dicts": lambda: [
        {"a": 1, "b": 2},
        {"b": 2, "a": 1},
        collections.OrderedDict(a=1, b=2),
        collections.Counter(a=1, b=2),
        collections.defaultdict(int, a=1, b=2),
        collections.defaultdict(list, a=1, b=2),
    ],
    "arrays": lambda: [
        np.zeros((2, 2)),
        np.zeros(4),
        np.zeros((2, 2), order="F"),
        np.zeros((2, 2), np.int64),
        np.zeros((2, 2), "M8[s]"),
        np.zeros((2, 2), "M8[D]"),
        np.zeros((2, 2), object),
        np.zeros((2, 2), [("a", "f8")]),
        np.zeros((2, 2), [("b", "f8")]),
        np.zeros((2, 2), [("b", "f8")]).view(np.recarray),
    ],
    "masks": lambda: [np.ma.array([1, 2], mask=mask) for mask in ([0, 1], [1, 0], [0, 0])],
    "sparse": lambda: [form(np.eye(2)) for form in (sparse.csr_array, sparse.csr_matrix)],
    "frames": lambda: [
        pd.DataFrame({"a": [1, 2]}),
        pd.DataFrame({"b": [1, 2]}),
        pd.DataFrame({"a": [1, 2]}, dtype="Int64"),
        pd.DataFrame({"a": [1, 2]}).rename_axis("row"),
        noted(pd.DataFrame({"a": [1, 2]}), "metres"),
        pd.DataFrame({"a": [1, 2]}, index=pd.date_range("2020-01", periods=2)),
        pd.DataFrame({"a": [1, 2]}, index=pd.date_range("2020-07", periods=2)),
        pd.DataFrame({"a": [1, 2]}, index=pd.date_range("2020-07", periods=2, tz="UTC")),
    ],
    "series": lambda: [
        pd.Series(["a"]),
        pd.Series(["b"]),
        pd.Series(["a"], name="x"),
        pd.Series(["a"], index=[1]),
        pd.Series(pd.Categorical(["a"], ["a", "b"])),
        pd.Series(pd.Categorical(["a"], ["b", "a"])),
        pd.Series(pd.Categorical(["a"], ["b", "a"], ordered=True)),
    ],
    "uncompared fields": lambda: [Settings("a"), Settings("b")],
    "splits": lambda: [split(), split(test_ids=["a"]), split(origin=Origin("a"))],
    "functions": lambda: [
        lambda x: x + 1,
        lambda x: x + 2,
        lambda x: x - 1,
        lambda x, by=1: x + by,
        lambda x, by=2: x + by,
        scaled_by(1),
        scaled_by(2),
        functools.partial(scaled_by, 1),
        functools.partial(scaled_by, 2),
        eval("lambda: limit", {"limit": 1}),
        eval("lambda: limit", {"limit": 2}),
        "a".join,
        "b".join,
        np.sin,
        np.cos,
        np.mean,
        np.median,
    ],
    "estimators": lambda: [SVC(), SVC(C=2), SVC().fit([[0], [1]], [0, 1]), SVC().fit, SVC(C=2).fit],
    "generators": lambda: [np.random.default_rng(0), np.random.default_rng(1)],
}


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_values_that_code_can_tell_apart_have_different_keys(kind):
    assert_keys_follow_values(LOOKALIKES[kind])


@pytest.mark.parametrize(("library", "table"), [("polars", "DataFrame"), ("pyarrow", "table")])
def test_other_tables_count_by_names_types_and_values(library, table):
    make = getattr(pytest.importorskip(library), table)
    contents = [{"a": [1, 2]}, {"b": [1, 2]}, {"a": [1.0, 2.0]}, {"a": [1, None]}, {"a": [2, 1]}]
    assert_keys_follow_values(lambda: [*map(make, contents), make(contents[0]).slice(1)])


def test_tensors_count_by_type_and_gradient():
    torch = pytest.importorskip("torch")

    def tensors():
        trained = torch.ones(2, requires_grad=True)
        trained.sum().backward()
        typed = [torch.ones(2, dtype=dtype) for dtype in (torch.float32, torch.bfloat16)]
        others = torch.ones(2, requires_grad=True), torch.tensor(1.0), torch.ones(2).to_sparse()
        return [*typed, trained, *others, torch.nn.ReLU(), torch.nn.ReLU().eval(), torch.ones(0)]

    assert_keys_follow_values(tensors)


def test_local_classes_of_one_name_have_different_keys():
    first, second = constant_class(1), constant_class(2)
    assert cache_key(first()) == cache_key(first()) != cache_key(second())


def test_a_read_only_view_follows_its_base():
    base = np.zeros(3)
    view = base[:]
    view.flags.writeable = False
    before = cache_key(view)
    base[0] = 1
    assert cache_key(view) != before


def test_a_value_may_hold_itself():
    first, second = [1], [2]
    first.append(first)
    second.append(second)
    assert cache_key(first) != cache_key(second)


def test_a_value_that_hides_its_state_is_refused():
    with pytest.raises(DataError, match="Cannot fingerprint a generator"):
        cache_key([(number for number in range(3))])


def test_a_key_is_the_same_in_every_process():
    program = (
        "import numpy as np; from claimbench.support.keys import cache_key;"
        "print(cache_key({'a', 'b', 'c'}, np.array(['a'], object), lambda x: x in {'d', 'e'}))"
    )
    keys = {
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(keys) == 1
