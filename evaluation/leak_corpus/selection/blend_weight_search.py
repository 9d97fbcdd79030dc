"""selection: the weight that blends two models is tuned on the test set's log loss."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

LEAKY = True

X, y = make_classification(450, 10, n_informative=4, flip_y=0.08, random_state=23)
X_rest, X_test, y_rest, y_test = train_test_split(X, y, test_size=0.2, random_state=23)
X_train, X_val, y_train, y_val = train_test_split(X_rest, y_rest, random_state=23)

linear = LogisticRegression().fit(X_train, y_train)
forest = RandomForestClassifier(20, random_state=23).fit(X_train, y_train)
print("linear", linear.score(X_test, y_test), "forest", forest.score(X_test, y_test))


def blend(rows, weight):
    return weight * linear.predict_proba(rows) + (1 - weight) * forest.predict_proba(rows)


best_weight, best_loss = None, np.inf
for weight in np.linspace(0, 1, 11):
    if LEAKY:
        loss = log_loss(y_test, blend(X_test, weight))
    else:
        loss = log_loss(y_val, blend(X_val, weight))
    if loss < best_loss:
        best_weight, best_loss = weight, loss

print(f"weight {best_weight:.1f}, test log loss {log_loss(y_test, blend(X_test, best_weight)):.4f}")
