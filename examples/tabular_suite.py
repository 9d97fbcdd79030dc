"""Gates on two tabular models, with a slice: ``claimbench gate examples/tabular_suite.py``.

The customers are generated, so that the example needs no download. Read your own table instead.
"""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from claimbench import Predictions, Split, Suite, above

suite = Suite("customers")
FEATURES = ["contract", "months", "charge", "calls"]


def read_customers(count=12_000):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "contract": pd.Categorical(rng.choice(["monthly", "yearly", "two-year"], count)),
            "months": rng.integers(1, 72, count),
            "charge": rng.uniform(20, 120, count).round(2),
            "calls": rng.poisson(1.5, count),
        },
        index=[f"C{number:05}" for number in range(count)],
    )
    risk = 2 * (table.contract == "monthly") + 0.8 * table.calls - table.months / 15 - 0.7
    table["left"] = risk + rng.logistic(size=count) > 0
    table["spend"] = table.charge * (6 + table.months / 12) + rng.normal(0, 60, count)
    return table


def divide(target):
    """A customer's id decides their side, so new rows never move an old one."""
    table = read_customers()
    is_test = pd.util.hash_array(table.index.to_numpy(object)) % 3 == 0
    train, test = table[~is_test], table[is_test]
    return Split(train[FEATURES], test[FEATURES], train[target], test[target], test_ids=test.index)


@suite.dataset
def churn():
    return divide("left")


@suite.dataset
def spending():
    return divide("spend")


@suite.experiment(churn, seeds=1)
def boosted(data, seed):
    """Who will leave?"""
    model = HistGradientBoostingClassifier(max_depth=3, max_iter=60, random_state=seed)
    model.fit(data.x_train, data.y_train)
    return Predictions(
        model.predict(data.x_test),
        scores=model.predict_proba(data.x_test),
        slices={"contract": data.x_test["contract"]},
    )


@suite.experiment(spending, seeds=1)
def next_year(data, seed):
    """What will each customer spend?"""
    model = HistGradientBoostingRegressor(max_depth=3, max_iter=60, random_state=seed)
    return Predictions(model.fit(data.x_train, data.y_train).predict(data.x_test))


suite.claim("ranks-well", "AUC is over 0.8.", boosted["auc"], above(0.8))
suite.gate(boosted, "auc", at_least=0.80)
suite.gate(boosted, "accuracy", by="contract")
suite.gate(next_year, "rmse", min_drop="5%")
