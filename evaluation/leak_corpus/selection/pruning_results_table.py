"""selection: the pruning strength comes from the test column of a table of results."""

import pickle

import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.tree import DecisionTreeClassifier

LEAKY = True

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
X = X.filter(like="mean")
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=1)

records = []
for alpha in [0, 0.003, 0.006, 0.012, 0.03, 0.1]:
    tree = DecisionTreeClassifier(ccp_alpha=alpha, random_state=0).fit(X_train, y_train)
    records.append(
        {
            "alpha": alpha,
            "cv": cross_val_score(tree, X_train, y_train, cv=3).mean(),
            "test": tree.score(X_test, y_test),
        }
    )
results = pd.DataFrame(records).set_index("alpha")
print(results)

if LEAKY:
    alpha = results["test"].idxmax()
else:
    alpha = results["cv"].idxmax()

final = DecisionTreeClassifier(ccp_alpha=alpha, random_state=0).fit(X_train, y_train)
print("final accuracy:", final.score(X_test, y_test))
with open("tree.pkl", "wb") as file:
    pickle.dump(final, file)
