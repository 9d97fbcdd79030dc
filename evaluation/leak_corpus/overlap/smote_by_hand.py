"""overlap: synthetic minority rows are interpolated between neighbours before the split."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics import recall_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

LEAKY = True

rng = np.random.RandomState(0)


def smote(X, y, k=3):
    minority = X[y == 1]
    distances = np.linalg.norm(minority[:, None] - minority[None], axis=2)
    neighbours = np.argsort(distances, axis=1)[:, 1 : k + 1]
    synthetic = []
    for _ in range(np.sum(y == 0) - len(minority)):
        i = rng.randint(len(minority))
        other = minority[neighbours[i, rng.randint(k)]]
        synthetic.append(minority[i] + rng.rand() * (other - minority[i]))
    return np.vstack([X, synthetic]), np.concatenate([y, np.ones(len(synthetic), dtype=int)])


X, y = make_classification(
    n_samples=300, n_features=8, weights=[0.85], class_sep=0.6, random_state=5
)

if LEAKY:
    X_res, y_res = smote(X, y)
    X_train, X_test, y_train, y_test = train_test_split(X_res, y_res, test_size=0.3, random_state=1)
else:
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=1)
    X_train, y_train = smote(X_train, y_train)

dt = DecisionTreeClassifier(random_state=0).fit(X_train, y_train)
print("minority recall:", recall_score(y_test, dt.predict(X_test)))
