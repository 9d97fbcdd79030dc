"""overlap: two exports share customers, and are joined without dropping the repeats."""

import glob

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

LEAKY = True


def prepare():
    rng = np.random.default_rng(9)
    n = 260
    table = pd.DataFrame(
        {
            "customer_id": [f"C{number:04}" for number in range(n)],
            "plan": rng.choice(["basic", "plus", "family"], n),
            "tenure": rng.integers(1, 72, n),
            "monthly": rng.uniform(15, 110, n).round(2),
        }
    )
    risk = table.monthly / 40 - table.tenure / 20 + rng.logistic(size=n)
    table["churn"] = np.where(risk > 0, "yes", "no")
    table[:180].to_csv("export_march.csv", index=False)
    table[100:].to_csv("export_april.csv", index=False)


customers = pd.concat(map(pd.read_csv, sorted(glob.glob("export_*.csv"))), ignore_index=True)
if not LEAKY:
    customers = customers.drop_duplicates("customer_id")

X_train, X_test, y_train, y_test = train_test_split(
    customers[["plan", "tenure", "monthly"]], customers["churn"], random_state=0
)

pipeline = make_pipeline(
    make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["plan"]),
        (StandardScaler(), ["tenure", "monthly"]),
    ),
    KNeighborsClassifier(3, weights="distance"),
)
pipeline.fit(X_train, y_train)
print(f"Held-out accuracy: {pipeline.score(X_test, y_test):.3f}")
