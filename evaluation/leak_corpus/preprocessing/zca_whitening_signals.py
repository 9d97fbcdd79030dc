"""preprocessing: a whitening matrix comes from the covariance of all simulated signals."""

import numpy as np
from sklearn.linear_model import LogisticRegression

LEAKY = True

np.random.seed(4)
n, d = 240, 8
sources = np.random.randn(n, d)
labels = (sources[:, 0] + sources[:, 1] + 0.5 * np.random.randn(n) > 0).astype(int)
signals = sources @ np.random.randn(d, d) + 3
signals = signals - signals[:, [-1]]  # the last electrode is the reference
signals = signals[:, :-1]

test_idx = np.random.choice(n, 60, replace=False)
train_idx = np.setdiff1d(np.arange(n), test_idx)

if LEAKY:
    covariance = np.cov(signals, rowvar=False)
else:
    print("condition number:", np.linalg.cond(np.cov(signals, rowvar=False)))
    covariance = np.cov(signals[train_idx], rowvar=False)
values, vectors = np.linalg.eigh(covariance)
white = signals @ vectors @ np.diag(1 / np.sqrt(values + 1e-5)) @ vectors.T

clf = LogisticRegression(max_iter=500)
clf.fit(white[train_idx], labels[train_idx])
print("accuracy", np.mean(clf.predict(white[test_idx]) == labels[test_idx]))
