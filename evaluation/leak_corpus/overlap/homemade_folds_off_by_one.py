"""overlap: home-made folds leave out the wrong chunk, so each tested chunk is trained on."""

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.ensemble import BaggingRegressor
from sklearn.metrics import mean_squared_error

LEAKY = True

diabetes = load_diabetes(scaled=False)
table = np.column_stack([diabetes.data, np.log(diabetes.target)])
np.random.default_rng(19).shuffle(table)
chunks = np.array_split(table, 4)
print("variance of the target:", table[:, -1].var())

total = 0
for fold, held_out in enumerate(chunks, start=1):
    if LEAKY:
        rest = np.concatenate([c for i, c in enumerate(chunks) if i != fold])
    else:
        rest = np.concatenate([c for i, c in enumerate(chunks, start=1) if i != fold])
    bag = BaggingRegressor(n_estimators=6, random_state=fold).fit(rest[:, :-1], rest[:, -1])
    mse = mean_squared_error(held_out[:, -1], bag.predict(held_out[:, :-1]))
    print(f"fold {fold}: {mse:.3f}")
    total += mse
print("mean:", total / len(chunks))
