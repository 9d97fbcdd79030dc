"""overlap: the minority class is resampled with replacement before the split."""

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.utils import resample

LEAKY = True


def prepare():
    x, y = make_classification(400, 6, weights=[0.9], flip_y=0.05, random_state=2)
    table = pd.DataFrame(x.round(4)).add_prefix("V").assign(Class=y)
    table.to_csv("transactions.csv", index=False)


def balance(frame):
    normal = frame[frame.Class == 0]
    fraud = frame[frame.Class == 1]
    fraud_upsampled = resample(fraud, replace=True, n_samples=len(normal), random_state=27)
    return pd.concat([normal, fraud_upsampled])


data = pd.read_csv("transactions.csv")
print(data.Class.value_counts())

if LEAKY:
    data = balance(data)
train, test = train_test_split(data, test_size=0.25, stratify=data.Class, random_state=27)
if not LEAKY:
    train = balance(train)

rfc = RandomForestClassifier(n_estimators=20, random_state=0)
rfc.fit(train.drop("Class", axis=1), train.Class)
print("F1:", f1_score(test.Class, rfc.predict(test.drop("Class", axis=1))))
