import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from claimbench import Detail, Split
from claimbench.running.store import Run, Store
from claimbench.suite.metrics import read_outputs
from claimbench.support.environment import current_environment

finite = st.floats(-1e100, 1e100)


@given(
    st.integers(1, 70).flatmap(lambda n: arrays(bool, n) | arrays(float, n, elements=finite)),
    finite,
    st.text(),
)
def test_the_store_returns_what_it_was_given(tmp_path_factory, examples, number, text):
    returned = {"examples": examples, "number": number, "text": text, "detail": Detail(examples)}
    outputs = read_outputs(returned, Split([], examples, None, None))
    run = Run("e", {"p": text}, 0, "data", current_environment(), 1.0, outputs, format=1)
    folder = tmp_path_factory.mktemp("store")
    Store(folder).save_run("key", run)
    loaded = Store(folder).load_run("key")
    assert loaded == run
    assert np.array_equal(loaded.outputs.metrics["examples"].examples(), examples)


def test_a_stored_stage_keeps_its_large_arrays_and_their_flags(tmp_path):
    frozen, by_column = np.arange(3001.0), np.asfortranarray(np.arange(6006).reshape(3, -1))
    frozen.flags.writeable = False
    store = Store(tmp_path)
    store.save_stage("key", [frozen, by_column, np.ones(2)])
    first, second, small = store.load_stage("key")
    assert (first.tolist(), second.tolist()) == (frozen.tolist(), by_column.tolist())
    assert (first.flags.writeable, second.flags.f_contiguous, small.sum()) == (False, True, 2)
    second[...] = 0
    assert store.load_stage("key")[1].any()
