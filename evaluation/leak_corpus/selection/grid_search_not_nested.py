"""selection: a grid search over all rows picks what is then cross-validated; the twin nests it."""

from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.svm import SVC

LEAKY = True

iris = load_iris()
grid = {"C": [0.1, 1, 30], "gamma": [0.01, 0.5]}
folds = KFold(n_splits=3, shuffle=True, random_state=2)
search = GridSearchCV(SVC(), grid, cv=folds)

if LEAKY:
    search.fit(iris.data, iris.target)
    print("best parameters:", search.best_params_)
    scores = cross_val_score(SVC(**search.best_params_), iris.data, iris.target, cv=folds)
else:
    scores = cross_val_score(search, iris.data, iris.target, cv=folds)

print("generalisation accuracy:", scores.mean())
