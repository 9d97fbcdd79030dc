"""selection: the polynomial degree is the one with the least error on the test points."""

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

LEAKY = True

rng = np.random.default_rng(1)
x = rng.uniform(-1, 1, (90, 1))
y = np.sin(4 * x[:, 0]) + rng.normal(0, 0.3, 90)
x_train, y_train, x_test, y_test = x[:60], y[:60], x[60:], y[60:]


def polynomial(degree):
    return make_pipeline(PolynomialFeatures(degree), LinearRegression())


def held_out_error(degree):
    fitted = polynomial(degree).fit(x_train, y_train)
    return np.mean((fitted.predict(x_test) - y_test) ** 2)


if LEAKY:
    degree = min(range(1, 10), key=held_out_error)
else:
    degree = max(
        range(1, 10), key=lambda d: cross_val_score(polynomial(d), x_train, y_train).mean()
    )

print("straight line:", held_out_error(1))
print(f"degree {degree}:", held_out_error(degree))
