"""preprocessing: StandardScaler is fitted before a stratified split; the twin only takes logs."""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

LEAKY = True

X, y = load_breast_cancer(return_X_y=True)
X = np.log1p(X)  # the areas are heavily skewed

scaler = StandardScaler()
if LEAKY:
    X = scaler.fit_transform(X)
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size=0.2, stratify=y, random_state=42
)
if not LEAKY:
    X_train = scaler.fit_transform(X_train)
    X_test = scaler.transform(X_test)

clf = LogisticRegression(max_iter=1000)
clf.fit(X_train, y_train)
print("train accuracy:", clf.score(X_train, y_train))
print("test accuracy:", clf.score(X_test, y_test))
