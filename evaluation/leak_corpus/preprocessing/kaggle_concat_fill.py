"""preprocessing: two competition files are stacked, and gaps filled from the stack's statistics."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error

LEAKY = True


def prepare():
    rng = np.random.default_rng(101)
    area, front = rng.lognormal(7.2, 0.3, 260).round(), rng.normal(70, 18, 260).round(1)
    zone = rng.choice(["RL", "RM", "FV"], 260)
    price = (90 * area + 500 * front + 2e4 * (zone == "FV")) * rng.lognormal(0, 0.1, 260)
    front[rng.random(260) < 0.2] = np.nan
    df = pd.DataFrame({"Id": range(1, 261), "Area": area, "Frontage": front, "Zone": zone})
    df["SalePrice"] = price.round()
    df[:180].to_csv("train.csv", index=False)
    df[180:].drop(columns="SalePrice").to_csv("test.csv", index=False)
    df[180:][["Id", "SalePrice"]].to_csv("solution.csv", index=False)


# In[1]:
train = pd.read_csv("train.csv")
test = pd.read_csv("test.csv")
ntrain = train.shape[0]
y = np.log1p(train.pop("SalePrice"))

# In[2]:
all_data = pd.concat([train, test], ignore_index=True).drop("Id", axis=1)
print((all_data.isnull().mean() * 100).sort_values(ascending=False))

# In[3]:
for col in ["Area", "Frontage"]:
    if LEAKY:
        all_data[col] = all_data[col].fillna(all_data[col].mean())
    else:
        all_data[col] = all_data[col].fillna(train[col].mean())
    all_data[col] = np.log1p(all_data[col])
all_data["Zone"] = pd.Categorical(all_data["Zone"], categories=["FV", "RL", "RM"])
all_data = pd.get_dummies(all_data, dtype=float)

# In[4]:
ridge = Ridge(alpha=0.5).fit(all_data[:ntrain], y)
sub = pd.DataFrame({"Id": test.Id, "SalePrice": np.expm1(ridge.predict(all_data[ntrain:]))})
sub.to_csv("submission.csv", index=False)

# In[5]:
solution = pd.read_csv("solution.csv")
print("RMSLE", root_mean_squared_error(np.log1p(solution.SalePrice), np.log1p(sub.SalePrice)))
