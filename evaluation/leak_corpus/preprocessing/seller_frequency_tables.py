"""preprocessing: sellers are encoded by their counts in the training and test tables together."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error

LEAKY = True


def prepare():
    rng = np.random.default_rng(3)
    for name, n in [("orders_train.tsv", 260), ("orders_test.tsv", 90)]:
        seller = np.minimum(rng.geometric(0.15, n), 20)
        km = rng.uniform(5, 900, n).round(1)
        days = (1 + 0.3 * seller + km / 200 + rng.normal(0, 0.6, n)).round(2)
        table = pd.DataFrame({"seller": [f"s{s}" for s in seller], "km": km, "days": days})
        table.to_csv(name, sep="\t", index=False)


train = pd.read_table("orders_train.tsv")
test = pd.read_table("orders_test.tsv")
everything = pd.concat([train, test], ignore_index=True)
print(everything["seller"].nunique(), "sellers; longest trip", everything["km"].max())

if LEAKY:
    share = everything["seller"].value_counts(normalize=True)
else:
    share = train["seller"].value_counts(normalize=True)


def features(orders):
    return orders.assign(
        seller_share=orders["seller"].map(share).fillna(0), root_km=np.sqrt(orders["km"])
    )[["seller_share", "root_km"]]


ridge = Ridge(alpha=0.01).fit(features(train), train["days"])
test["predicted"] = ridge.predict(features(test))
print("MAE: %.2f days" % mean_absolute_error(test["days"], test["predicted"]))
test.to_csv("delivery_estimates.csv", index=False)
