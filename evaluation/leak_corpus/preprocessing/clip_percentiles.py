"""preprocessing: outliers are clipped at percentiles of all rows; the twin clips at constants."""

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

LEAKY = True

bunch = load_diabetes(scaled=False)
X = bunch.data.copy()

# winsorise body mass index, blood pressure and cholesterol
if LEAKY:
    for j in (2, 3, 4):
        low, high = np.percentile(X[:, j], [2, 98])
        X[:, j] = np.clip(X[:, j], low, high)
else:
    for j, (low, high) in {2: (18.5, 40), 3: (70, 125), 4: (120, 270)}.items():
        X[:, j] = np.clip(X[:, j], low, high)

X_tr, X_te, y_tr, y_te = train_test_split(X, bunch.target, test_size=100, random_state=3)
lasso = Lasso(alpha=0.5, max_iter=5000).fit(X_tr, y_tr)
print(dict(zip(bunch.feature_names, lasso.coef_.round(2))))
print("MSE", mean_squared_error(y_te, lasso.predict(X_te)))
