"""preprocessing: a forest fitted on everything picks the columns for home-made folds."""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB

LEAKY = True


def importances(data, target):
    forest = RandomForestClassifier(8, max_features=0.5, random_state=2)
    return forest.fit(data, target).feature_importances_


def folds(n, k):
    chunks = np.array_split(np.random.default_rng(2).permutation(n), k)
    for i in range(k):
        yield np.concatenate(chunks[:i] + chunks[i + 1 :]), chunks[i]


cancer = load_breast_cancer()
D, t = np.sqrt(cancer["data"]), cancer["target"]

if LEAKY:
    keep = np.argsort(importances(D, t))[-6:]

errors = []
for inside, outside in folds(len(t), 3):
    if not LEAKY:
        keep = np.argsort(importances(D[inside], t[inside]))[-6:]
    nb = GaussianNB().fit(D[np.ix_(inside, keep)], t[inside])
    errors.append(1 - nb.score(D[np.ix_(outside, keep)], t[outside]))
    print(cancer["feature_names"][keep], round(errors[-1], 4))

print("error %.4f +/- %.4f" % (np.mean(errors), np.std(errors)))
