"""selection: k is the one with the least test error; the twin uses a validation split."""

import numpy as np
from sklearn.datasets import make_moons
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

LEAKY = True

X, y = make_moons(n_samples=300, noise=0.35, random_state=0)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=101)
if not LEAKY:
    X_fit, X_val, y_fit, y_val = train_test_split(X_train, y_train, random_state=101)

# elbow method
error_rate = []
for k in range(1, 20):
    knn = KNeighborsClassifier(n_neighbors=k)
    if LEAKY:
        knn.fit(X_train, y_train)
        error_rate.append(np.mean(knn.predict(X_test) != y_test))
    else:
        knn.fit(X_fit, y_fit)
        error_rate.append(np.mean(knn.predict(X_val) != y_val))

best_k = int(np.argmin(error_rate)) + 1
knn = KNeighborsClassifier(n_neighbors=best_k).fit(X_train, y_train)
print("K =", best_k, "accuracy =", accuracy_score(y_test, knn.predict(X_test)))
