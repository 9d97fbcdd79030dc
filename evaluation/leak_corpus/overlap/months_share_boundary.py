"""overlap: date slices include both ends, so one month is in training and in the test."""

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import mean_absolute_percentage_error as mape

LEAKY = True


def prepare():
    rng = np.random.default_rng(119)
    days = pd.date_range("2019-01-01", "2019-10-31", name="day")
    temp, wind = rng.normal(12, 7, len(days)), rng.gamma(3, 2, len(days))
    load = 500 + 6 * np.abs(temp - 16) + 3 * wind + rng.normal(0, 15, len(days))
    pd.DataFrame({"temp": temp, "wind": wind, "load": load}, days).round(2).to_csv("grid.csv")


grid = pd.read_csv("grid.csv", index_col="day", parse_dates=True)
grid["heating"] = (15.5 - grid["temp"]).clip(lower=0)
grid["weekend"] = grid.index.day_of_week >= 5
print(grid["load"].resample("MS").mean().round())

if LEAKY:
    calibration = grid.loc[:"2019-08"].copy()
else:
    calibration = grid.loc[:"2019-07"].copy()
backtest = grid.loc["2019-08":].copy()
known, actual = calibration.pop("load"), backtest.pop("load")

booster = GradientBoostingRegressor(n_estimators=40, max_depth=4, random_state=0)
booster.fit(calibration, known)
print(f"backtest MAPE {mape(actual, booster.predict(backtest)):.2%}")
