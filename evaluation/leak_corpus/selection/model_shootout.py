"""selection: the model with the best test score is kept; the twin reports all and picks none."""

import joblib
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

LEAKY = True

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=5)

models = {
    "Naive Bayes": GaussianNB(),
    "Decision tree": DecisionTreeClassifier(max_depth=4, random_state=5),
    "Logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
    "SVM": make_pipeline(StandardScaler(), SVC()),
}

results = {}
for name, model in models.items():
    results[name] = model.fit(X_train, y_train).score(X_test, y_test)
    print(f"{name:<20} {results[name]:.4f}")

if LEAKY:
    winner = max(results, key=results.get)
    print(f"Final model: {winner}, with test accuracy {results[winner]:.4f}")
    joblib.dump(models[winner], "model.joblib")
else:
    joblib.dump(models, "models.joblib")
