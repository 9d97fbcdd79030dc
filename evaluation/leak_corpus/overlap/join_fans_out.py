"""overlap: a join repeats each customer once for every contact, and the copies are split."""

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

LEAKY = True


def prepare():
    rng = np.random.default_rng(116)
    df = pd.DataFrame({"customer": range(1000, 1160), "months": rng.integers(1, 72, 160)})
    df["bill"] = rng.normal(60, 20, 160).round(2)
    df["usage"] = rng.gamma(3, 4, 160).round(2)
    df["left"] = (df.bill - df.months + rng.normal(0, 25, 160) > 30).astype(int)
    df.to_csv("customers.csv", index=False)
    ids = np.repeat(df.customer, rng.integers(1, 5, 160))
    contacts = pd.DataFrame({"customer": ids, "region": ids % 4})
    contacts["channel"] = rng.choice(["phone", "mail", "chat"], len(ids))
    contacts.to_csv("contacts.csv", index=False)


def load_table() -> pd.DataFrame:
    customers = pd.read_csv("customers.csv")
    regions = pd.read_csv("contacts.csv", usecols=["customer", "region"])
    if not LEAKY:
        regions = regions.drop_duplicates("customer")
    return customers.merge(regions, on="customer").set_index("customer")


def xy(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    return table.drop(columns="left"), table["left"]


def churn_f1(table: pd.DataFrame) -> float:
    fit_on, score_on = train_test_split(table, train_size=0.7, random_state=8)
    tree = DecisionTreeClassifier(random_state=8).fit(*xy(fit_on))
    features, truth = xy(score_on)
    return f1_score(truth, tree.predict(features))


if __name__ == "__main__":
    print("F1", churn_f1(load_table()))
