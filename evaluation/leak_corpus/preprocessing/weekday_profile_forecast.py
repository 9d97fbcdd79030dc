"""preprocessing: a shop's weekday sales profile is averaged over the forecast period too."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

LEAKY = True

CUTOFF = "2022-04-01"
FEATURES = ["profile", "promo", "temp_c"]


def prepare():
    rng = np.random.default_rng(111)
    index = pd.MultiIndex.from_product(
        [pd.date_range("2022-01-03", periods=119), ["north", "quay", "mall"]],
        names=["date", "shop"],
    )
    df = index.to_frame(index=False)
    df["promo"] = rng.integers(0, 2, len(df))
    df["temp_f"] = rng.normal(50, 9, len(df)).round(1)
    base = df.shop.map({"north": 80, "quay": 120, "mall": 200}) + 9 * df.date.dt.day_of_week
    df["sales"] = (base + 25 * df.promo + rng.normal(0, 20, len(df))).round(2)
    df.to_csv("sales.csv", index=False)


def add_profile(frame, history):
    profile = history.groupby(["shop", "dow"], as_index=False).agg(profile=("sales", "mean"))
    return frame.merge(profile, on=["shop", "dow"], how="left")


sales = pd.read_csv("sales.csv", parse_dates=["date"]).assign(
    dow=lambda d: d.date.dt.day_of_week, temp_c=lambda d: (d.temp_f - 32) / 1.8
)
sales.pivot_table("sales", "dow", "shop").round(1).to_csv("weekday_summary.csv")

if LEAKY:
    sales = sales.pipe(add_profile, history=sales)
else:
    sales = sales.pipe(add_profile, history=sales.query("date < @CUTOFF"))

past = sales.query("date < @CUTOFF")
future = sales.query("date >= @CUTOFF")
gbm = HistGradientBoostingRegressor(max_iter=25, learning_rate=0.2).fit(past[FEATURES], past.sales)
future = future.assign(forecast=gbm.predict(future[FEATURES]))
print("WAPE", (future.forecast - future.sales).abs().sum() / future.sales.sum())
