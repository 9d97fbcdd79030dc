"""selection: the decision threshold maximises test F1; the twin uses out-of-fold predictions."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict, train_test_split

LEAKY = True


def best_threshold(truth, probabilities):
    candidates = np.linspace(0.1, 0.9, 17)
    scores = [f1_score(truth, probabilities >= t) for t in candidates]
    return candidates[np.argmax(scores)]


X, y = make_classification(n_samples=500, weights=[0.8], flip_y=0.1, random_state=12)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=12)

clf = LogisticRegression().fit(X_train, y_train)
proba = clf.predict_proba(X_test)[:, 1]

if LEAKY:
    threshold = best_threshold(y_test, proba)
else:
    oof = cross_val_predict(LogisticRegression(), X_train, y_train, cv=3, method="predict_proba")
    threshold = best_threshold(y_train, oof[:, 1])

print(f"threshold {threshold:.2f}: F1 {f1_score(y_test, proba >= threshold):.3f}")
