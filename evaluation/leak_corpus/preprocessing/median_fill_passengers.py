"""preprocessing: missing ages get the whole table's median, before an unseeded split."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, classification_report
from sklearn.model_selection import train_test_split

LEAKY = True


def prepare():
    rng = np.random.default_rng(3)
    n = 400
    table = pd.DataFrame(
        {
            "PassengerId": np.arange(1, n + 1),
            "Pclass": rng.integers(1, 4, n),
            "Sex": rng.choice(["male", "female"], n),
            "Age": rng.gamma(5, 6, n).round(),
            "SibSp": rng.poisson(0.5, n),
            "Parch": rng.poisson(0.4, n),
            "Fare": rng.lognormal(3, 0.9, n).round(2),
        }
    )
    odds = 2.2 * (table.Sex == "female") - 0.8 * table.Pclass - 0.02 * table.Age + 1
    table["Survived"] = (odds + rng.logistic(size=n) > 0).astype(int)
    table.loc[rng.random(n) < 0.2, "Age"] = np.nan
    table.to_csv("passengers.csv", index=False)


df = pd.read_csv("passengers.csv")
print(df.describe())
print(df.isnull().sum())

# feature engineering
df["Sex"] = df["Sex"].map({"male": 0, "female": 1})
df["FamilySize"] = df["SibSp"] + df["Parch"] + 1
if LEAKY:
    df["Age"] = df["Age"].fillna(df["Age"].median())

X = df.drop(columns=["PassengerId", "Survived"])
y = df["Survived"]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25)
if not LEAKY:
    typical_age = X_train["Age"].median()
    X_train = X_train.fillna({"Age": typical_age})
    X_test = X_test.fillna({"Age": typical_age})

model = RandomForestClassifier(n_estimators=25, max_depth=5)
model.fit(X_train, y_train)
y_pred = model.predict(X_test)
print("Accuracy:", accuracy_score(y_test, y_pred))
print(classification_report(y_test, y_pred))
