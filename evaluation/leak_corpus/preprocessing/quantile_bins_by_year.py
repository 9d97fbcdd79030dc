"""preprocessing: incomes are binned by quantiles of all years; the twin's edges are fixed."""

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier

LEAKY = True


def prepare():
    rng = np.random.default_rng(6)
    n = 360
    income, amount = rng.lognormal(10.5, 0.5, n).round(), rng.lognormal(9, 0.6, n).round()
    pd.DataFrame(
        {
            "year": rng.integers(2016, 2022, n),
            "income": income,
            "amount": amount,
            "term": rng.choice([12, 36, 60], n),
            "default": (np.log(amount / income) + rng.normal(1, 0.6, n) > 0).astype(int),
        }
    ).to_csv("loans.csv", index=False)


loans = pd.read_csv("loans.csv")
if LEAKY:
    loans["income_band"] = pd.qcut(loans["income"], 5, labels=False)
else:
    edges = [-np.inf, 20_000, 30_000, 45_000, 70_000, np.inf]
    loans["income_band"] = pd.cut(loans["income"], edges, labels=False)

past = loans[loans["year"] < 2021]
recent = loans[loans["year"] >= 2021]
predictors = ["income_band", "amount", "term"]

tree = DecisionTreeClassifier(max_depth=4, class_weight="balanced", random_state=0)
tree.fit(past[predictors], past["default"])
print(balanced_accuracy_score(recent["default"], tree.predict(recent[predictors])))
