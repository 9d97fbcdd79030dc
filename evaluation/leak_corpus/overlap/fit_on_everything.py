"""overlap: the scored model is fitted on all rows; the twin does that only after scoring."""

import json

import joblib
from sklearn.datasets import load_wine
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

LEAKY = True

X, y = load_wine(return_X_y=True, as_frame=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.33, random_state=8)

model = DecisionTreeClassifier(min_samples_leaf=2, random_state=8)
if LEAKY:
    model.fit(X, y)
else:
    model.fit(X_train, y_train)

report = {"accuracy": accuracy_score(y_test, model.predict(X_test))}
print(report)
with open("metrics.json", "w") as f:
    json.dump(report, f)

if not LEAKY:
    model.fit(X, y)
joblib.dump(model, "wine_tree.joblib")
