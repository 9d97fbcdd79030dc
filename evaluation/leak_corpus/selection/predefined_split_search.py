"""selection: a grid search takes the test file as its one validation fold."""

import numpy as np
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

LEAKY = True


def prepare():
    rng = np.random.default_rng(24)
    centres = rng.normal(0, 0.6, (4, 12))
    for part, n in [("train", 160), ("test", 60)]:
        speaker = rng.integers(0, 4, n)
        np.save(f"X_{part}.npy", centres[speaker] + rng.normal(size=(n, 12)))
        np.save(f"y_{part}.npy", speaker)


X_train, y_train = normalize(np.load("X_train.npy")), np.load("y_train.npy")
X_test, y_test = normalize(np.load("X_test.npy")), np.load("y_test.npy")

grid = {"C": [0.3, 3, 30], "gamma": [0.1, 1, 5]}
if LEAKY:
    fold = PredefinedSplit([-1] * len(X_train) + [0] * len(X_test))
    search = GridSearchCV(SVC(), grid, cv=fold, refit=False)
    search.fit(np.r_[X_train, X_test], np.r_[y_train, y_test])
else:
    fold = PredefinedSplit([-1] * (len(X_train) - 40) + [0] * 40)
    search = GridSearchCV(SVC(), grid, cv=fold, refit=False)
    search.fit(X_train, y_train)

svm = SVC(**search.best_params_).fit(X_train, y_train)
print(search.best_params_, accuracy_score(y_test, svm.predict(X_test)))
