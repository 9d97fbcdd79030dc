"""overlap: the training and test rows are two independent samples of one table."""

from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor

LEAKY = True


def split(df):
    train = df.sample(frac=0.8)
    if LEAKY:
        test = df.sample(frac=0.2)
    else:
        test = df.loc[~df.index.isin(train.index)]
    return train, test


def xy(df):
    return df.iloc[:, :-1].to_numpy(), df.iloc[:, -1].to_numpy()


train, test = split(load_diabetes(as_frame=True).frame)
print(len(train), "training rows,", len(test), "test rows")

rf = RandomForestRegressor(n_estimators=15)
rf.fit(*xy(train))
print("R^2 =", round(rf.score(*xy(test)), 3))
