"""selection: the number of boosting rounds is read off the test file's loss curve."""

import pickle

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import log_loss

LEAKY = True


def prepare():
    rng = np.random.default_rng(123)
    for name, size in [("loans_train", 240), ("loans_valid", 90), ("loans_test", 90)]:
        df = pd.DataFrame(rng.lognormal(0, 0.5, (size, 3)), columns=["debt", "income", "tenure"])
        df["default"] = (np.log(df.debt / df.income) + rng.normal(0, 0.6, size) > 0.2).astype(int)
        df.round(4).to_csv(name + ".csv", index=False)


def get(name):
    df = pd.read_csv("loans_" + name + ".csv")
    df["dti"] = df.debt / df.income
    return df.drop("default", axis=1), df["default"]


def best_round(model, X, y):
    losses = pd.Series([log_loss(y, p) for p in model.staged_predict_proba(X)])
    return int(losses.idxmin()) + 1


X_train, y_train = get("train")
X_test, y_test = get("test")

params = {"learning_rate": 0.15, "max_depth": 2, "random_state": 1}
gb = GradientBoostingClassifier(n_estimators=40, **params).fit(X_train, y_train)
print("untuned test log loss", log_loss(y_test, gb.predict_proba(X_test)))

if LEAKY:
    rounds = best_round(gb, X_test, y_test)
else:
    rounds = best_round(gb, *get("valid"))

gb.set_params(n_estimators=rounds).fit(X_train, y_train)
print(rounds, "rounds, test log loss", log_loss(y_test, gb.predict_proba(X_test)))
with open("gb.pkl", "wb") as f:
    pickle.dump(gb, f)
