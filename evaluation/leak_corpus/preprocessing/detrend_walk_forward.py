"""preprocessing: a trend fitted to the whole series is removed before walk-forward testing."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import TimeSeriesSplit

LEAKY = True


def prepare():
    rng = np.random.default_rng(10)
    t = np.arange(240)
    heat = 18 + 8 * np.sin(t / 9) + rng.normal(0, 2, 240)
    load = 300 + 0.4 * t + 0.002 * t**2 + 4 * heat + rng.normal(0, 6, 240)
    table = {"date": pd.date_range("2021-01-01", periods=240), "temp": heat, "load": load}
    pd.DataFrame(table).round({"temp": 1, "load": 1}).to_csv("grid.csv", index=False)


grid = pd.read_csv("grid.csv", parse_dates=["date"], index_col="date")
grid["weekend"] = (grid.index.day_of_week >= 5).astype(int)
grid["cooling"] = (grid["temp"] - 18).clip(lower=0)
X = grid[["temp", "cooling", "weekend"]].to_numpy()
load = grid["load"].to_numpy()
day = np.arange(len(grid))

overall = np.polyfit(day, load, 2)
print("long-run trend:", overall)

errors = []
for past, future in TimeSeriesSplit(n_splits=3, test_size=30).split(X):
    if LEAKY:
        trend = np.polyval(overall, day)
    else:
        trend = np.polyval(np.polyfit(day[past], load[past], 2), day)
    model = LinearRegression().fit(X[past], (load - trend)[past])
    errors.append(root_mean_squared_error(load[future], model.predict(X[future]) + trend[future]))
print("RMSE by fold:", np.round(errors, 1))
