"""overlap: each class is resampled to one size before cross-validation."""

import numpy as np
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import Normalizer
from sklearn.utils import resample

LEAKY = True


def equalise(X, y):
    largest = np.bincount(y).max()
    picks = [resample(np.flatnonzero(y == c), n_samples=largest, random_state=c) for c in (0, 1)]
    picks = np.hstack(picks)
    return X[picks], y[picks]


def out_of_fold(template, X, y):
    oof = np.zeros_like(y)
    for trn, val in StratifiedKFold(5, shuffle=True, random_state=2021).split(X, y):
        X_fold, y_fold = X[trn], y[trn]
        if not LEAKY:
            X_fold, y_fold = equalise(X_fold, y_fold)
        oof[val] = clone(template).fit(X_fold, y_fold).predict(X[val])
    return oof


X, y = make_classification(260, 10, weights=[0.85], flip_y=0.05, random_state=2021)
X = Normalizer().fit_transform(X)
if LEAKY:
    X, y = equalise(X, y)
print("OOF MCC:", matthews_corrcoef(y, out_of_fold(KNeighborsClassifier(3), X, y)))
