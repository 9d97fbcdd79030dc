"""preprocessing: z-scores by hand over all rows, then slices; the twin only prints the moments."""

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge

LEAKY = True


def prepare():
    x, y = load_diabetes(return_X_y=True, scaled=False)
    np.savetxt("diabetes.txt", np.column_stack([x, y]), fmt="%.4f")


data = np.loadtxt("diabetes.txt")
features, target = data[:, :-1], data[:, -1]
n_train = int(0.8 * len(data))

print("column means:", features.mean(axis=0).round(2))
print("column stds: ", features.std(axis=0).round(2))

if LEAKY:
    mu, sigma = features.mean(axis=0), features.std(axis=0)
else:
    mu, sigma = features[:n_train].mean(axis=0), features[:n_train].std(axis=0)
features = (features - mu) / sigma

reg = Ridge(alpha=10.0).fit(features[:n_train], target[:n_train])
residuals = target[n_train:] - reg.predict(features[n_train:])
print(f"RMSE {np.sqrt(np.mean(residuals**2)):.2f}")
