import numpy as np
import pandas as pd
import pytest

from claimbench import PerExample, Predictions, Split, Suite, run_gates
from claimbench.gate.summary import summarise

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.integers(1000, size=(3000, 3)), columns=list("abc"))
LABELS = (TABLE.a + RNG.normal(0, 100, 3000) > 500).astype(int)


def gate(folder, train=range(2000, 2900), test=range(1000), edit=None, **options):
    """Record a rule on the plain table, then check it on other rows or an edited table."""
    suite, harm, ids = Suite("rows"), options.get("harm", 0), options.get("ids", True)
    state = {"train": range(2000, 2900), "test": range(1000), "table": TABLE, "harm": 0}

    @suite.dataset
    def table():
        x, train, test = state["table"], list(state["train"]), list(state["test"])
        names = [f"c{row}" for row in test] if ids else None
        return Split(x.loc[train], x.loc[test], LABELS[train], LABELS[test], test_ids=names)

    @suite.experiment(table, seeds=1)
    def rule(data):
        predicted = (data.x_test.a > 500.5) ^ (data.x_test.index < state["harm"])
        right, low = predicted == data.y_test, data.x_test.b < 500
        own = {"val_acc": right.mean(), "test_acc": PerExample(right[low], of=data.x_test[low])}
        return {"model": Predictions(predicted, scores=data.x_test.a), **own}

    suite.gate(rule, options.get("metric", "accuracy"))
    assert run_gates(suite, golden=folder, update=True).status == 0
    state.update(train=train, test=test, table=edit(TABLE) if edit else TABLE, harm=harm)
    result = run_gates(suite, golden=folder)
    return result.status, summarise(result)


CHANGES = {
    "training rows": {"train": range(2000, 2950)},
    "column order": {"edit": lambda x: x[list("cba")]},
    "dtype": {"edit": lambda x: x.astype("float32")},
    "feature": {"edit": lambda x: x.assign(d=x.a * x.c)},
    "float noise": {"edit": lambda x: x * (1 + 3e-7)},
    "row order": {"test": range(999, -1, -1)},
}


@pytest.mark.parametrize("ids", [True, False], ids=["ids", "no ids"])
@pytest.mark.parametrize("metric", ["accuracy", "val_acc", "test_acc"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_gate_still_works_after_a_change_of(tmp_path, change, metric, ids):
    options = {"metric": metric, "ids": ids, **CHANGES[change]}
    assert gate(tmp_path, **options)[0] == 0
    assert gate(tmp_path, harm=200, **options)[0] == 1


@pytest.mark.parametrize("ids", [True, False], ids=["ids", "no ids"])
@pytest.mark.parametrize("metric", ["accuracy", "auc", "test_acc"])
def test_a_test_set_that_moves_is_compared_on_the_shared_examples(tmp_path, metric, ids):
    status, summary = gate(tmp_path, test=range(100, 1300), harm=100, metric=metric, ids=ids)
    assert status == 0
    assert "identical" in summary
    assert "300 examples came and 100 went" in summary


def test_float_noise_in_a_regression_s_labels_is_no_change(tmp_path):
    suite, target = Suite("noise"), RNG.normal(size=500)

    @suite.dataset
    def amounts():
        return Split([], np.arange(500), [], target)

    @suite.experiment(amounts, seeds=1)
    def model(data):
        return Predictions(np.zeros(500) + 0.5)

    suite.gate(model, "rmse", min_drop="5%")
    run_gates(suite, golden=tmp_path, update=True)
    target *= 1 + 2e-7
    assert run_gates(suite, golden=tmp_path).status == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": range(900, 1900)}, "too few"),
        ({"test": range(1000, 2000), "ids": False}, "too few"),
        ({"test": range(1100), "metric": "val_acc"}, "a plain number cannot be narrowed"),
    ],
)
def test_what_cannot_be_compared_is_undecided(tmp_path, options, message):
    status, summary = gate(tmp_path, **options)
    assert status == 2
    assert message in summary
