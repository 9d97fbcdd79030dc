"""preprocessing: scikit-learn's TargetEncoder is fitted on the prices of all cars."""

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import TargetEncoder

LEAKY = True


def prepare():
    rng = np.random.default_rng(6)
    model = rng.integers(0, 40, 300)
    year = rng.integers(2005, 2024, 300)
    miles = rng.integers(3000, 180000, 300)
    price = rng.uniform(9, 10.5, 40)[model] + 0.06 * (year - 2024) + rng.normal(0, 0.1, 300)
    cars = {"model": [f"m{m}" for m in model], "year": year, "miles": miles}
    pd.DataFrame(cars).assign(price=np.exp(price).round()).to_csv("cars.csv", index=False)


def load(path):
    cars = pd.read_csv(path).dropna().query("price > 500")
    cars["age"] = 2024 - cars["year"]
    return cars[["model", "age", "miles"]].copy(), np.log(cars["price"])


def main():
    X, y = load("cars.csv")
    encoder = TargetEncoder(target_type="continuous")
    if LEAKY:
        X["model"] = encoder.fit(X[["model"]], y).transform(X[["model"]]).ravel()
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=1)
    if not LEAKY:
        X_train = X_train.assign(model=encoder.fit_transform(X_train[["model"]], y_train).ravel())
        X_test = X_test.assign(model=encoder.transform(X_test[["model"]]).ravel())
    forest = ExtraTreesRegressor(n_estimators=20, min_samples_leaf=2).fit(X_train, y_train)
    print(f"R2 train {forest.score(X_train, y_train):.3f} test {forest.score(X_test, y_test):.3f}")


if __name__ == "__main__":
    main()
