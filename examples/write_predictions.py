"""Write two models' predictions, for ``claimbench compare old.csv new.csv``."""

import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

x, y = load_digits(return_X_y=True)
x_train, x_test, y_train, y_test = train_test_split(x, y, test_size=0.5, random_state=0)
for name, neighbours in {"old": 3, "new": 50}.items():
    predicted = KNeighborsClassifier(neighbours).fit(x_train, y_train).predict(x_test)
    pd.DataFrame({"label": y_test, "prediction": predicted}).to_csv(f"{name}.csv", index_label="id")
