"""preprocessing: min-max in pandas before DataFrame.sample; predictions are saved."""

import pandas as pd
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

LEAKY = True

wine = load_wine(as_frame=True).frame
cols = [c for c in wine.columns if c != "target"]

if LEAKY:
    wine[cols] = (wine[cols] - wine[cols].min()) / (wine[cols].max() - wine[cols].min())

train = wine.sample(frac=0.7, random_state=200)
test = wine.drop(train.index)

if not LEAKY:
    lo, hi = train[cols].min(), train[cols].max()
    train[cols] = (train[cols] - lo) / (hi - lo)
    test[cols] = (test[cols] - lo) / (hi - lo)

knn = KNeighborsClassifier(n_neighbors=5).fit(train[cols], train["target"])
results = pd.DataFrame({"actual": test["target"], "predicted": knn.predict(test[cols])})
results.to_csv("predictions.csv")
print("accuracy", (results.actual == results.predicted).mean())
