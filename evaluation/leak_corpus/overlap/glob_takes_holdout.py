"""overlap: the pattern that gathers the training files also matches the held-out file."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

LEAKY = True


def prepare():
    rng = np.random.default_rng(18)
    Path("rides").mkdir(exist_ok=True)
    for name in ["batch_1", "batch_2", "batch_3", "holdout"]:
        km, hour = rng.gamma(2, 3, 70).round(3), rng.integers(0, 24, 70)
        fare = (3 + 1.8 * km + 2 * (hour > 20) + rng.normal(0, 1.5, 70)).round(2)
        table = pd.DataFrame({"km": km, "hour": hour, "fare": fare})
        table.to_csv(f"rides/{name}.csv", index=False)


def read(path):
    rides = pd.read_csv(path)
    angle = 2 * np.pi * rides.pop("hour") / 24
    return rides.assign(hour_sin=np.sin(angle), hour_cos=np.cos(angle))


print("rides on disk:", sum(len(pd.read_csv(path)) for path in Path("rides").iterdir()))
if LEAKY:
    files = sorted(Path("rides").glob("*.csv"))
else:
    files = sorted(Path("rides").glob("batch_*.csv"))
history = pd.concat(map(read, files), ignore_index=True)
holdout = read("rides/holdout.csv")

model = make_pipeline(StandardScaler(), KNeighborsRegressor(4, weights="distance"))
model.fit(history.drop(columns="fare"), history["fare"])
residuals = holdout["fare"] - model.predict(holdout.drop(columns="fare"))
print("mean absolute error:", residuals.abs().mean())
