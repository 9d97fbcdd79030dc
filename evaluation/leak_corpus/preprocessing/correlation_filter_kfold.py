"""preprocessing: columns are ranked by correlation with the target outside a KFold loop."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold

LEAKY = True

values, response = make_regression(
    n_samples=120, n_features=40, n_informative=5, noise=60, random_state=4
)
X = pd.DataFrame(values).add_prefix("sensor_")
y = pd.Series(response, name="yield")

ranking = X.corrwith(y).abs().sort_values(ascending=False)
print(ranking.head(8))

fold_scores = []
for fold, (tr, te) in enumerate(KFold(n_splits=4, shuffle=True, random_state=0).split(X), 1):
    if LEAKY:
        keep = ranking.index[:8]
    else:
        keep = X.iloc[tr].corrwith(y.iloc[tr]).abs().nlargest(8).index
    lm = LinearRegression().fit(X.iloc[tr][keep], y.iloc[tr])
    fold_scores.append(r2_score(y.iloc[te], lm.predict(X.iloc[te][keep])))
    print(f"fold {fold}: R2 = {fold_scores[-1]:.3f}")

print("mean R2:", np.mean(fold_scores))
