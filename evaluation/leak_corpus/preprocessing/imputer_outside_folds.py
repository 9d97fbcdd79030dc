"""preprocessing: SimpleImputer is fitted outside the folds; the twin refits on all only to save."""

import pickle

import numpy as np
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB

LEAKY = True


def prepare():
    x, y = load_iris(return_X_y=True)
    x[np.random.default_rng(0).random(x.shape) < 0.12] = np.nan
    np.savetxt(
        "flowers.csv", np.column_stack([x, y]), delimiter=",", fmt="%g", header="a,b,c,d,kind"
    )


raw = np.genfromtxt("flowers.csv", delimiter=",", skip_header=1)
X, y = raw[:, :4], raw[:, 4].astype(int)

imputer = SimpleImputer(strategy="median")
X_filled = imputer.fit_transform(X)

accs = []
for train_index, test_index in StratifiedKFold(n_splits=5, shuffle=True).split(X, y):
    if LEAKY:
        X_train, X_test = X_filled[train_index], X_filled[test_index]
    else:
        fold_imputer = SimpleImputer(strategy="median")
        X_train = fold_imputer.fit_transform(X[train_index])
        X_test = fold_imputer.transform(X[test_index])
    accs.append(GaussianNB().fit(X_train, y[train_index]).score(X_test, y[test_index]))
print("CV accuracy", np.mean(accs))

# the model we ship is trained on everything
with open("flowers.pkl", "wb") as out:
    pickle.dump((imputer, GaussianNB().fit(X_filled, y)), out)
