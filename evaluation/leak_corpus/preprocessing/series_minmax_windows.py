"""preprocessing: a whole time series is min-max scaled before its last part is held out."""

import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

LEAKY = True


def prepare():
    days = np.arange(300)
    noise = np.random.default_rng(4).normal(0, 4, 300)
    demand = 200 + 0.15 * days + 20 * np.sin(2 * np.pi * days / 7) + noise
    table = pd.DataFrame(
        {"date": pd.date_range("2022-01-01", periods=300), "demand": demand.round(2)}
    )
    table.to_csv("demand.csv", index=False)


def make_windows(series, look_back=7):
    xs, ys = [], []
    for i in range(len(series) - look_back):
        xs.append(series[i : i + look_back, 0])
        ys.append(series[i + look_back, 0])
    return np.array(xs), np.array(ys)


frame = pd.read_csv("demand.csv", parse_dates=["date"], index_col="date")
dataset = frame[["demand"]].values
train_size = int(len(dataset) * 0.75)

scaler = MinMaxScaler(feature_range=(0, 1))
if LEAKY:
    dataset = scaler.fit_transform(dataset)
else:
    dataset = scaler.fit(dataset[:train_size]).transform(dataset)

trainX, trainY = make_windows(dataset[:train_size])
testX, testY = make_windows(dataset[train_size:])

model = SVR(kernel="linear", epsilon=0.02).fit(trainX, trainY)
forecast = scaler.inverse_transform(model.predict(testX).reshape(-1, 1))
actual = scaler.inverse_transform(testY.reshape(-1, 1))
print("Test MAE:", mean_absolute_error(actual, forecast))
