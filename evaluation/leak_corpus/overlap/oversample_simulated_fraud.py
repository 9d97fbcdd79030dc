"""overlap: simulated fraud rows are drawn again with replacement before the split."""

import numpy as np
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

LEAKY = True


def oversample(X, y):
    rare = np.flatnonzero(y == 1)
    extra = np.random.choice(rare, size=(y == 0).sum() - len(rare))
    return np.vstack([X, X[extra]]), np.concatenate([y, y[extra]])


honest = np.random.normal(0, 1, size=(360, 5))
fraud = np.random.normal(0.7, 1.2, size=(40, 5))
X = np.tanh(np.vstack([honest, fraud]) / 3)
y = np.array([0] * 360 + [1] * 40)
print("class balance:", np.bincount(y) / len(y))

if LEAKY:
    X, y = oversample(X, y)
X_tr, X_te, y_tr, y_te = train_test_split(X, y, test_size=0.3, stratify=y)
if not LEAKY:
    X_tr, y_tr = oversample(X_tr, y_tr)

tree = DecisionTreeClassifier().fit(X_tr, y_tr)
print(precision_recall_fscore_support(y_te, tree.predict(X_te), average="binary")[:3])
