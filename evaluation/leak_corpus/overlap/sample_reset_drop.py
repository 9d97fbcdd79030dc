"""overlap: the sample's index is reset before it is used to drop the training rows."""

from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor

LEAKY = True

df = load_diabetes(as_frame=True, scaled=False).frame
df["bmi_bp"] = df["bmi"] * df["bp"]
print(df.corr()["target"].sort_values().tail(4))

if LEAKY:
    training_set = df.sample(frac=0.75, random_state=25).reset_index(drop=True)
    testing_set = df.drop(training_set.index)
else:
    training_set = df.sample(frac=0.75, random_state=25)
    testing_set = df.drop(training_set.index).reset_index(drop=True)
    training_set = training_set.reset_index(drop=True)

print("No. of training examples:", len(training_set))
print("No. of testing examples:", len(testing_set))

predictors = [c for c in df.columns if c != "target"]
rf = RandomForestRegressor(n_estimators=15, random_state=25)
rf.fit(training_set[predictors], training_set["target"])
print("Train R^2:", rf.score(training_set[predictors], training_set["target"]))
print("Test R^2:", rf.score(testing_set[predictors], testing_set["target"]))
