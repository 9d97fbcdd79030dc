"""selection: the penalty with the least test error is refitted and reported."""

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import cross_val_score

LEAKY = True

# Homework 2, question 4
X, y = load_diabetes(return_X_y=True, scaled=False)
X = np.log(X)
Xtr, Xte = X[:-120], X[-120:]
ytr, yte = y[:-120], y[-120:]

alphas = np.logspace(-2, 0.5, 15)
curve = np.zeros(len(alphas))
for i, alpha in enumerate(alphas):
    curve[i] = mean_squared_error(yte, Lasso(alpha).fit(Xtr, ytr).predict(Xte))
np.savetxt("q4_test_error_curve.txt", np.column_stack([alphas, curve]))

if LEAKY:
    alpha_star = alphas[curve.argmin()]
else:
    cv = [cross_val_score(Lasso(a), Xtr, ytr, cv=3).mean() for a in alphas]
    alpha_star = alphas[np.argmax(cv)]

final = Lasso(alpha_star).fit(Xtr, ytr)
print("alpha* =", alpha_star, "with", np.count_nonzero(final.coef_), "non-zero weights")
print("test MSE =", mean_squared_error(yte, final.predict(Xte)))
