"""preprocessing: gaps get column means of all patients, ahead of an otherwise sound pipeline."""

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

LEAKY = True


def prepare():
    rng = np.random.default_rng(13)
    x = rng.normal([120, 70, 30, 45], [25, 10, 5, 9], (200, 4))
    sick = x[:, 0] + 4 * x[:, 2] + rng.normal(0, 20, 200) > 250
    x[:, :3][rng.random((200, 3)) < 0.15] = 0
    header = "glucose,pressure,bmi,age,sick"
    np.savetxt("clinic.csv", np.c_[x, sick], "%.1f", ",", header=header, comments="")


raw = np.genfromtxt("clinic.csv", delimiter=",", skip_header=1)
X, y = raw[:, :-1], raw[:, -1].astype(int)
X[X == 0] = np.nan  # a zero means that nothing was measured
print("column means:", np.nanmean(X, axis=0).round(1))

steps = [("scale", StandardScaler()), ("model", LogisticRegression())]
if LEAKY:
    for j in range(X.shape[1]):
        X[np.isnan(X[:, j]), j] = np.nanmean(X[:, j])
else:
    steps.insert(0, ("fill", SimpleImputer()))

cv = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=1)
scores = cross_validate(Pipeline(steps), X, y, cv=cv, scoring=["accuracy", "roc_auc"])
print(scores["test_accuracy"].mean(), scores["test_roc_auc"].mean())
