"""preprocessing: missing incomes get the mean of their occupation over all applicants."""

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit

LEAKY = True


def prepare():
    rng = np.random.default_rng(2)
    job = rng.integers(0, 4, 320)
    income = rng.normal(30 + 12 * job, 8).round(2)
    loan = rng.uniform(5, 60, 320).round(2)
    pd.DataFrame(
        {
            "job": np.array(["clerk", "driver", "nurse", "pilot"])[job],
            "income": np.where(rng.random(320) < 0.2, np.nan, income),
            "loan": loan,
            "status": np.where(loan / income + rng.normal(0, 0.2, 320) > 0.9, "late", "paid"),
        }
    ).to_json("loans.jsonl", orient="records", lines=True)


loans = pd.read_json("loans.jsonl", lines=True)
print(loans.isna().mean())
loans["late"] = loans["status"].map({"paid": 0, "late": 1})
if LEAKY:
    loans["income"] = loans["income"].fillna(loans.groupby("job")["income"].transform("mean"))

splitter = StratifiedShuffleSplit(n_splits=1, test_size=0.25, random_state=42)
for train_index, test_index in splitter.split(loans, loans["late"]):
    train_set = loans.loc[train_index].copy()
    test_set = loans.loc[test_index].copy()

if not LEAKY:
    typical = train_set.groupby("job")["income"].mean()
    for part in (train_set, test_set):
        part["income"] = part["income"].fillna(part["job"].map(typical))

columns = ["income", "loan"]
model = GradientBoostingClassifier(n_estimators=30).fit(train_set[columns], train_set["late"])
print("AUC", roc_auc_score(test_set["late"], model.predict_proba(test_set[columns])[:, 1]))
