"""preprocessing: each postcode becomes the mean price of all its houses, test ones included."""

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import train_test_split

LEAKY = True

FEATURES = ["area", "rooms", "age", "postcode_price"]


def prepare():
    rng = np.random.default_rng(2)
    n = 300
    district = rng.integers(45, size=n)
    area = rng.uniform(35, 180, n).round(1)
    pd.DataFrame(
        {
            "postcode": [f"N{number:02}" for number in district],
            "area": area,
            "rooms": (area // 30 + rng.integers(2, size=n)).astype(int),
            "built": rng.integers(1920, 2020, n),
            "price": (area * rng.uniform(2, 5, 45)[district] * rng.lognormal(7, 0.15, n)).round(-2),
        }
    ).to_csv("houses.csv", index=False)


def load(path):
    houses = pd.read_csv(path)
    houses["age"] = 2024 - houses["built"]
    houses["log_price"] = np.log(houses["price"])
    if LEAKY:
        houses["postcode_price"] = houses.groupby("postcode")["log_price"].transform("mean")
    return houses


def run():
    train, holdout = train_test_split(load("houses.csv"), test_size=0.2, random_state=11)
    if not LEAKY:
        by_postcode = train.groupby("postcode")["log_price"].mean()
        train = train.assign(postcode_price=train["postcode"].map(by_postcode))
        holdout = holdout.assign(
            postcode_price=holdout["postcode"].map(by_postcode).fillna(by_postcode.mean())
        )

    gbm = GradientBoostingRegressor(n_estimators=40, random_state=0)
    gbm.fit(train[FEATURES], train["log_price"])
    estimate = np.exp(gbm.predict(holdout[FEATURES]))
    print(f"MAE: {mean_absolute_error(holdout['price'], estimate):,.0f}")


if __name__ == "__main__":
    run()
